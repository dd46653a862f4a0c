#include "ui/shell/navigation.h"

#include "ui/session/session.h"
#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/shell/control_bar.h"
#include "ui/timeline/axis/navigator.h"
#include "ui/timeline/summary/overview.h"
#include "ui/timeline/timeline_view.h"
#include "ui/widgets/duration_box.h"

#include <QAction>

namespace loadline::ui {

void connectNavigation(const ControlBar& controls, TimelineView& timeline, Session& session)
{
    const Navigator* navigator = &timeline.navigator();
    const auto fitAll = [&session] { session.setSpan(Session::wholeRecording); };
    QObject::connect(navigator, &Navigator::zoomRequested, &session, &Session::zoom);
    QObject::connect(navigator, &Navigator::panRequested, &session, &Session::pan);
    QObject::connect(navigator, &Navigator::rangeRequested, &session, &Session::show);
    QObject::connect(navigator, &Navigator::wholeRequested, &session, fitAll);
    QObject::connect(navigator, &Navigator::pauseRequested, &session, &Session::setPaused);
    QObject::connect(&timeline, &TimelineView::plotWidthChanged, &session, &Session::setColumns);
    QObject::connect(&timeline.overview(), &Overview::rangeRequested, &session, &Session::show);
    QObject::connect(&timeline.overview(), &Overview::wholeRequested, &session, fitAll);
    timeline.overview().offerWayBack(controls.goLive);

    QObject::connect(controls.zoomIn, &QAction::triggered, navigator, &Navigator::zoomIn);
    QObject::connect(controls.zoomOut, &QAction::triggered, navigator, &Navigator::zoomOut);
    QObject::connect(controls.zoomToSelection, &QAction::triggered, navigator, &Navigator::zoomToSelection);
    QObject::connect(controls.fitAll, &QAction::triggered, &session, fitAll);
    QObject::connect(controls.pause, &QAction::toggled, &session, &Session::setPaused);
    QObject::connect(controls.span, &DurationBox::durationChanged, &session, &Session::setSpan);

    QObject::connect(&session, &Session::historyChanged, &timeline, &TimelineView::presentNewest);
    QObject::connect(&session, &Session::viewChanged, &timeline,
                     [&timeline](const SnapshotPtr& snapshot, TimeRange visible, bool live) {
                         if (live) {
                             timeline.axis().pin(std::nullopt);
                         }
                         timeline.present(snapshot, visible, live);
                     });
    QObject::connect(&session, &Session::loadingChanged, &timeline, &TimelineView::setLoading);
    QObject::connect(&session, &Session::spanChanged, controls.span, &DurationBox::showDuration);
    QObject::connect(&session, &Session::pausedChanged, &controls,
                     [&controls](bool paused) { controls.pause->setChecked(paused && controls.pause->isEnabled()); });
    QObject::connect(&timeline.axis(), &TimeAxis::selectionChanged, &controls, [&controls, &timeline] {
        controls.zoomToSelection->setEnabled(timeline.axis().selection().has_value());
    });
}

void keepSpan(const ControlBar& controls)
{
    static constexpr auto key = "timeline/spanNanoseconds";
    constexpr int fewestReadings = 10;
    DurationBox* span = controls.span;
    const qint64 kept = Configuration().value(key).toLongLong();
    if (span->findData(kept) >= 0 && Nanoseconds(kept) >= fewestReadings * controls.interval->duration()) {
        span->setDuration(Nanoseconds(kept));
    }
    QObject::connect(span, &QComboBox::activated, span,
                     [span] { Configuration().setValue(key, qint64{span->duration().count()}); });
}

} // namespace loadline::ui
