#pragma once

#include <QList>

class QAction;

namespace loadline::ui {

class TimelineView;

/// The View menu's entries for markers and for clock time, whose choice is kept. `timeline` owns them.
QList<QAction*> makeTimeActions(TimelineView& timeline);

} // namespace loadline::ui
