#pragma once

#include <QList>

class QAction;

namespace loadline::ui {

class Feed;
class Presenter;
class ProcessColors;
class SidePane;
class TimelineView;

/// Adds the pages Findings and Phases to `pane`, and returns their toggles in that order.
QList<QAction*> addAnalysisPages(SidePane& pane, const Feed& feed, TimelineView& timeline, Presenter& presenter,
                                 const ProcessColors& colors);

} // namespace loadline::ui
