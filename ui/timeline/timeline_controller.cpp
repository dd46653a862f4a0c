#include "ui/timeline/timeline_controller.h"

#include "ui/feeds/source_requests.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/timeline/axis/navigator.h"
#include "ui/timeline/axis/pin_control.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/timeline/hosts/host_heading.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/summary/overview.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAction>

namespace loadline::ui {
namespace {

/// With more hosts, the lanes start folded, so that all are in sight.
constexpr std::size_t maxUnfolded = 3;
/// This many headings leave room for the first host's tracks.
constexpr std::size_t maxWithFirstUnfolded = 6;

} // namespace

TimelineController::TimelineController(Session& session, TimelineView& view)
    : QObject(&view), session_(session), view_(view), tracks_(view.tracks(), this)
{
    const std::vector<Host*> hosts = session.hosts();
    connectLane(*hosts.front(), view.currentLane());
    for (Host* host : std::span(hosts).subspan(1)) {
        addLane(*host);
    }
    for (Host* host : hosts) {
        host->setUnfolded(hosts.size() <= (host == hosts.front() ? maxWithFirstUnfolded : maxUnfolded));
    }
    nameThreads();
    connectNavigation();

    connect(&session, &Session::hostAdded, this, &TimelineController::addLane);
    connect(&session, &Session::removingHost, this, &TimelineController::removeLane);
    connect(&session, &Session::hostsChanged, this, &TimelineController::nameThreads);
    connect(&session, &Session::currentChanged, this, &TimelineController::showCurrent);
    connect(&session, &Session::seriesRequested, this, &TimelineController::revealSeries);
    connect(&session, &Session::historyChanged, &view, &TimelineView::presentNewest);
    connect(&session, &Session::loadingChanged, &view, &TimelineView::setLoading);
    connect(&session.axis(), &TimeAxis::presenting, this, [this] {
        for (const auto& [host, lane] : lanes_) {
            lane->setSnapshot(host->shown());
        }
    });
}

void TimelineController::connectNavigation() const
{
    const Actions& actions = session_.actions();
    const Navigator* navigator = &view_.navigator();
    connect(navigator, &Navigator::zoomRequested, &session_, &Session::zoom);
    connect(navigator, &Navigator::panRequested, &session_, &Session::pan);
    connect(navigator, &Navigator::rangeRequested, &session_, &Session::show);
    connect(navigator, &Navigator::pauseRequested, &session_, &Session::setPaused);
    connect(navigator, &Navigator::wholeRequested, actions.fitAll, &QAction::trigger);
    connect(&view_.overview(), &Overview::rangeRequested, &session_, &Session::show);
    connect(&view_.overview(), &Overview::wholeRequested, actions.fitAll, &QAction::trigger);
    view_.overview().setLiveAction(actions.goLive);
    connect(&view_, &TimelineView::plotWidthChanged, &session_, &Session::setColumns);
    connect(&view_, &TimelineView::sourcesRequested, actions.sources,
            [&actions] { actions.sources->setChecked(true); });

    connect(actions.zoomIn, &QAction::triggered, navigator, &Navigator::zoomIn);
    connect(actions.zoomOut, &QAction::triggered, navigator, &Navigator::zoomOut);
    connect(actions.zoomToSelection, &QAction::triggered, navigator, &Navigator::zoomToSelection);
    connect(actions.previousMarker, &QAction::triggered, &view_.navigator().pin(), &PinControl::goToPreviousMarker);
    connect(actions.nextMarker, &QAction::triggered, &view_.navigator().pin(), &PinControl::goToNextMarker);
}

void TimelineController::connectLane(Host& host, HostLane& lane)
{
    lanes_[&host] = &lane;
    HostHeading* heading = &lane.heading();
    const auto describe = [heading, &host] {
        const Feed::Link& link = host.feed().link();
        heading->setName(host.name());
        heading->setLink(link.text, link.detail, link.phase == Feed::Link::Phase::Down);
    };
    describe();
    connect(&host.feed(), &Feed::linkChanged, heading, describe);
    connect(&host.feed(), &Feed::recordingChanged, heading, describe);
    connect(&host, &Host::unfoldedChanged, heading, &HostHeading::setChecked);
    connect(heading, &HostHeading::toggled, &host, &Host::setUnfolded);
    connect(heading, &HostHeading::menuRequested, this,
            [this, &host](const QPoint& position) { emit menuRequested(host, position); });

    TrackStack* tracks = &lane.tracks();
    const auto makeCurrent = [this, &host] { session_.setCurrent(host); };
    connect(heading, &HostHeading::chosen, this, makeCurrent);
    connect(tracks, &TrackStack::sourcesRequested, this, makeCurrent);
    connect(&host, &Host::baselineChanged, tracks, [tracks, &host] { tracks->baseline().show(host.baseline()); });
    if (!session_.live()) {
        tracks->hideEmptyState();
    }
    if (host.feed().abilities().launching) {
        tracks->offerEnabling();
        connect(tracks, &TrackStack::enablingRequested, &host, [&host] { enableDram(host.feed()); });
    }
}

void TimelineController::addLane(Host& host)
{
    HostLane& lane = view_.addLane(host.colors());
    tracks_.attach(lane.tracks());
    connectLane(host, lane);
}

void TimelineController::removeLane(const Host& host)
{
    view_.removeLane(*lanes_.extract(&host).mapped());
}

void TimelineController::showCurrent()
{
    HostLane& lane = *lanes_.at(&session_.current());
    view_.setCurrentLane(lane);
    tracks_.setCurrent(lane.tracks());
    nameThreads();
}

void TimelineController::nameThreads() const
{
    view_.threads().setHostName(lanes_.size() > 1 ? session_.current().name() : QString());
}

void TimelineController::revealSeries(const std::vector<SeriesId>& ids) const
{
    session_.current().setUnfolded(true);
    if (lanes_.size() > 1) {
        view_.reveal(view_.currentLane());
    }
    const auto directory = session_.axis().snapshot()->directory();
    std::set<TaskId> threads;
    std::vector<const SeriesInfo*> charted;
    for (const SeriesId id : ids) {
        const SeriesInfo* series = directory->series(id);
        if (series != nullptr && series->subject.thread) {
            threads.insert(series->subject.thread);
        } else if (series != nullptr) {
            charted.push_back(series);
        }
    }
    if (!threads.empty()) {
        view_.threads().showThreads(threads);
    }
    view_.tracks().model().showSeries(charted);
}

} // namespace loadline::ui
