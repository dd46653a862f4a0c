#include "ui/navigation.h"

#include "ui/configuration.h"
#include "ui/panels/control_bar.h"
#include "ui/panels/duration_box.h"
#include "ui/presenter.h"
#include "ui/timeline/navigator.h"
#include "ui/timeline/overview.h"
#include "ui/timeline/time_axis.h"
#include "ui/timeline/timeline_view.h"

#include <QAction>

namespace loadline::ui {

void connectNavigation(const ControlBar& controls, TimelineView& timeline, Presenter& presenter)
{
    const Navigator* navigator = &timeline.navigator();
    const auto fitAll = [&presenter] { presenter.setSpan(Presenter::wholeRecording); };
    QObject::connect(navigator, &Navigator::zoomRequested, &presenter, &Presenter::zoom);
    QObject::connect(navigator, &Navigator::panRequested, &presenter, &Presenter::pan);
    QObject::connect(navigator, &Navigator::rangeRequested, &presenter, &Presenter::show);
    QObject::connect(navigator, &Navigator::wholeRequested, &presenter, fitAll);
    QObject::connect(navigator, &Navigator::pauseRequested, &presenter, &Presenter::setPaused);
    QObject::connect(&timeline, &TimelineView::plotWidthChanged, &presenter, &Presenter::setColumns);
    QObject::connect(&timeline.overview(), &Overview::rangeRequested, &presenter, &Presenter::show);
    QObject::connect(&timeline.overview(), &Overview::wholeRequested, &presenter, fitAll);
    timeline.overview().offerWayBack(controls.goLive);

    QObject::connect(controls.zoomIn, &QAction::triggered, navigator, &Navigator::zoomIn);
    QObject::connect(controls.zoomOut, &QAction::triggered, navigator, &Navigator::zoomOut);
    QObject::connect(controls.zoomToSelection, &QAction::triggered, navigator, &Navigator::zoomToSelection);
    QObject::connect(controls.fitAll, &QAction::triggered, &presenter, fitAll);
    QObject::connect(controls.pause, &QAction::toggled, &presenter, &Presenter::setPaused);
    QObject::connect(controls.span, &DurationBox::durationChanged, &presenter, &Presenter::setSpan);

    QObject::connect(&presenter, &Presenter::historyChanged, &timeline, &TimelineView::presentNewest);
    QObject::connect(&presenter, &Presenter::viewChanged, &timeline,
                     [&timeline](const SnapshotPtr& snapshot, TimeRange visible, bool live) {
                         if (live) {
                             timeline.axis().pin(std::nullopt);
                         }
                         timeline.present(snapshot, visible, live);
                     });
    QObject::connect(&presenter, &Presenter::loadingChanged, &timeline, &TimelineView::setLoading);
    QObject::connect(&presenter, &Presenter::spanChanged, controls.span, &DurationBox::showDuration);
    QObject::connect(&presenter, &Presenter::pausedChanged, &controls,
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
