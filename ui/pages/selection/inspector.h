#pragma once

#include "core/model/time.h"
#include "ui/models/report.h"
#include "ui/pages/page.h"
#include "ui/widgets/job_runner.h"

#include <QTimer>

#include <optional>

class QLabel;
class QLineEdit;

namespace loadline::ui {

class ReportView;
class Session;
class TimeAxis;

/// The figures of the selected range or, with none, who was using the machine at the pinned instant.
class Inspector final : public Page {
    Q_OBJECT

public:
    explicit Inspector(Session& session);

    QAction* const copy;

    Placement placement() const override;
    QSize sizeHint() const override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    std::optional<TimeRange> subject() const;
    void noteChange();
    void forgetSubject();
    void settle();
    void load(bool estimate, bool exact);
    void showSubject();
    void showReport(const ReportPtr& report, bool exact);
    void showRows();
    void copyText() const;

    const Session& session_;
    const TimeAxis& axis_;
    QLabel* hint_;
    QWidget* body_;
    QLabel* title_;
    QLabel* times_;
    QLineEdit* filter_;
    ReportView* view_;
    QLabel* status_;
    QWidget* export_ = nullptr;
    QTimer settling_;
    QTimer lateSamples_;
    std::optional<TimeRange> shown_;   ///< What the title and the newest request are about.
    std::optional<TimeRange> offered_; ///< What the page last said wanted() for, on whichever host.
    bool askedExactly_ = false;
    ReportPtr report_;
    QString progress_; ///< Why the figures are not exact; empty once they are.
    JobRunner runner_{"inspector"};
};

} // namespace loadline::ui
