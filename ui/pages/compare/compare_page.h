#pragma once

#include "core/model/time.h"

#include <QTimer>
#include <QWidget>

#include <memory>
#include <optional>

class QComboBox;
class QLabel;

namespace loadline::ui {

struct Baseline;
class BaselineOverlay;
class BaselineWorker;
struct Compared;
class ProcessColors;
class ReportView;
class TimeAxis;

/// The side pane's page for a baseline: it opens one, keeps it on the charts, and shows how the run differs from it.
class ComparePage final : public QWidget {
    Q_OBJECT

public:
    /// `colors` must outlive the page.
    ComparePage(TimeAxis& axis, BaselineOverlay& overlay, const ProcessColors& colors);
    ~ComparePage() override;

    QAction* const toggle;
    QAction* const open;
    QAction* const remove;

    /// The baseline so far stays until this one has been read.
    void openBaseline(const QString& path);
    QSize sizeHint() const override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void askForFile();
    void takeBaseline(const Baseline& baseline);
    void removeBaseline();
    void compareIfDue();
    void takeResult(const Compared& result);
    void align();
    void showState();
    void copyText() const;

    TimeAxis& axis_;
    BaselineOverlay& overlay_;
    BaselineWorker* worker_;
    QLabel* hint_;
    QLabel* progress_;
    QLabel* error_;
    QWidget* body_;
    QLabel* title_;
    QComboBox* alignment_;
    QAction* copy_;
    ReportView* view_;
    QLabel* remarks_;

    std::unique_ptr<Baseline> baseline_;
    std::unique_ptr<Compared> result_;
    std::optional<TimeRange> comparedExtent_; ///< None when a comparison is due whatever the run does.
    bool comparing_ = false;
    QTimer poll_; ///< Runs only while there is a baseline.
};

} // namespace loadline::ui
