#pragma once

namespace loadline::ui {

class ControlBar;
class Session;
class TimelineView;

/// Lets the toolbar and the timeline move the view, and keeps them showing where it is.
void connectNavigation(const ControlBar& controls, TimelineView& timeline, Session& session);

/// Starts with the span that was last chosen from the toolbar's list, and keeps later choices. For live windows only,
/// since a file opens whole.
void keepSpan(const ControlBar& controls);

} // namespace loadline::ui
