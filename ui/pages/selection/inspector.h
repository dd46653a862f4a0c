#pragma once

#include "core/model/time.h"
#include "ui/models/report.h"

#include <QTimer>
#include <QWidget>

#include <optional>

class QLabel;
class QLineEdit;

namespace loadline::ui {

class Feed;
class ProcessColors;
class ReportLoader;
class ReportView;
class TimeAxis;

/// The figures of the selected range or, with none, who was using the machine at the pinned instant.
class Inspector final : public QWidget {
    Q_OBJECT

public:
    /// All of these must outlive the inspector. Its Export button triggers `exportData`.
    Inspector(const Feed& feed, const TimeAxis& axis, const ProcessColors& colors, QAction& exportData);

    /// Checked while it is shown. It checks itself for a new selection or pin, unless the user has closed it.
    QAction* const toggle;
    QAction* const copy;

    /// The user closed the pane while `page` was in front.
    void noteClosed(const QWidget* page);
    /// While one of these is checked, a selection or a pin leaves its page in front.
    void yieldTo(const QList<QAction*>& toggles) { preferred_ += toggles; }
    QSize sizeHint() const override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut(QAction& exportData);
    std::optional<TimeRange> subject() const;
    void noteChange();
    void settle();
    void load(bool estimate, bool exact);
    void showSubject();
    void showReport(const ReportPtr& report, bool exact);
    void showRows();
    void copyText() const;

    const Feed& feed_;
    const TimeAxis& axis_;
    ReportLoader* loader_;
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
    std::optional<TimeRange> shown_; ///< What the title and the newest request are about.
    bool askedExactly_ = false;
    bool closedByUser_ = false;
    QList<QAction*> preferred_;
    ReportPtr report_;
    QString progress_; ///< Why the figures are not exact; empty once they are.
};

} // namespace loadline::ui
