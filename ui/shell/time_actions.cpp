#include "ui/shell/time_actions.h"

#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/timeline/axis/navigator.h"
#include "ui/timeline/axis/pin_control.h"
#include "ui/timeline/timeline_view.h"

#include <QAction>

namespace loadline::ui {
namespace {

constexpr auto clockTimeKey = "timeline/clockTime";

} // namespace

QList<QAction*> makeTimeActions(TimelineView& timeline)
{
    const auto make = [&timeline](const char* name, const QString& text, const QString& keys) {
        auto* action = new QAction(text, &timeline);
        action->setObjectName(name);
        action->setShortcut(keys);
        return action;
    };
    QAction* previous = make("previousMarker", TimelineView::tr("Pre&vious Marker"), TimelineView::tr("Alt+Left"));
    QAction* next = make("nextMarker", TimelineView::tr("&Next Marker"), TimelineView::tr("Alt+Right"));
    const PinControl* pin = &timeline.navigator().pin();
    QObject::connect(previous, &QAction::triggered, pin, &PinControl::goToPreviousMarker);
    QObject::connect(next, &QAction::triggered, pin, &PinControl::goToNextMarker);

    QAction* clock = make("clockTime", TimelineView::tr("Cloc&k Time"), TimelineView::tr("Ctrl+K"));
    clock->setCheckable(true);
    QObject::connect(clock, &QAction::toggled, &timeline.axis(), &TimeAxis::setClockTime);
    clock->setChecked(Configuration().value(clockTimeKey).toString() == u"true");
    QObject::connect(clock, &QAction::triggered, clock, [](bool on) { Configuration().setValue(clockTimeKey, on); });
    return {previous, next, clock};
}

} // namespace loadline::ui
