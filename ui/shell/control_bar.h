#pragma once

#include "core/model/time.h"

#include <QToolBar>

#include <utility>

namespace loadline::ui {

class DurationBox;
class LiveIndicator;

/// The toolbar, and the actions that the menus share with it.
class ControlBar final : public QToolBar {
    Q_OBJECT

public:
    explicit ControlBar(Nanoseconds initialInterval, QWidget* parent = nullptr);

    /// Leaves what makes sense for a stored recording.
    void hideLiveControls();

    QAction* const watch;
    QAction* const sources;
    QAction* const pause;
    QAction* const goLive;
    QAction* const zoomIn;
    QAction* const zoomOut;
    QAction* const zoomToSelection;
    QAction* const fitAll;
    QAction* const exportData;
    QAction* const exportPicture;
    DurationBox* const span;
    DurationBox* const interval;
    LiveIndicator* const indicator;

protected:
    bool event(QEvent* event) override;

private:
    void describeActions() const;
    void addLabelled(const QString& text, QWidget* widget);
    /// Widens the span if it would hold only a few readings.
    void fitSpanTo(Nanoseconds period) const;
    /// Gives each action the icon of its object name, and drops as many labels as the width demands.
    void fitButtons();

    std::pair<int, int> fittedFor_; ///< The width that it had, and the width that it needed.
};

} // namespace loadline::ui
