#pragma once

#include "core/model/time.h"

#include <QToolBar>

#include <utility>

namespace loadline::ui {

class DurationBox;
class LiveIndicator;
class Session;

/// The toolbar.
class ControlBar final : public QToolBar {
    Q_OBJECT

public:
    /// `session` must be there for as long as the user can reach the toolbar.
    explicit ControlBar(Session& session);

    /// Leaves what makes sense for a stored recording. Call it once all actions have been added.
    void hideLiveControls();
    LiveIndicator& indicator() const { return *indicator_; }

protected:
    bool event(QEvent* event) override;

private:
    void keepSpan();
    void showStatus();
    void addLabelled(const QString& text, QWidget* widget);
    /// Widens the span if it would hold only a few readings.
    void fitSpanTo(Nanoseconds period) const;
    /// Gives each action the icon of its object name, and drops as many labels as the width demands.
    void fitButtons();

    const Session& session_;
    DurationBox* span_;
    DurationBox* interval_;
    LiveIndicator* indicator_;
    std::pair<int, int> fittedFor_; ///< The width that it had, and the width that it needed.
};

} // namespace loadline::ui
