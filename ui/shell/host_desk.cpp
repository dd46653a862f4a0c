#include "ui/shell/host_desk.h"

#include "ui/dialogs/alerts/alert_control.h"
#include "ui/pages/selection/inspector.h"
#include "ui/pages/side_pane.h"
#include "ui/pages/sources/sources_view.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/timeline/hosts/host_heading.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/timeline_view.h"

#include <QMenu>
#include <QSplitter>
#include <QToolBar>

#include <algorithm>

namespace loadline::ui {
namespace {

/// With more, the groups start folded, so that all hosts are in sight.
constexpr std::size_t maxUnfolded = 3;
/// This many headings leave room for the first host's tracks.
constexpr std::size_t maxWithFirstUnfolded = 6;

} // namespace

HostDesk::HostDesk(Session& session, const Places& places, const HostPanes::Shared& shared)
    : session_(session), places_(places), shared_(shared)
{
    for (Host* host : session.hosts()) {
        seat(*host, seats_.empty() ? places.timeline.currentLane() : places.timeline.addLane(host->colors()));
    }
    current_ = &seats_.front();
    current_->panes.lendTo(places.window);
    setAllUnfolded(seats_.size() <= maxUnfolded);
    setUnfolded(current_->host, seats_.size() <= maxWithFirstUnfolded);

    connect(&session, &Session::hostAdded, this,
            [this](Host& host) { seat(host, places_.timeline.addLane(host.colors())); });
    connect(&session, &Session::removingHost, this, &HostDesk::unseat);
    connect(&session, &Session::currentChanged, this, &HostDesk::switchHost);
    connect(&session, &Session::viewAboutToChange, this, &HostDesk::passSnapshots);
    connect(&session, &Session::historyChanged, this,
            [this](const SnapshotPtr& newest) { current_->panes.present(newest); });
    connect(&places.timeline, &TimelineView::laneChosen, this, [this](const HostLane& lane) {
        session_.setCurrent(std::ranges::find(seats_, &lane, [](const Seat& each) { return &each.lane; })->host);
    });
    connect(&places.side, &SidePane::closed, this, [this](const QWidget* page) {
        for (const Seat& each : seats_) {
            each.panes.inspector->noteClosed(page == panes().inspector ? each.panes.inspector : page);
        }
    });
}

HostDesk::Seat& HostDesk::seatOf(const Host& host)
{
    return *std::ranges::find(seats_, &host, [](const Seat& each) { return &each.host; });
}

void HostDesk::seat(Host& host, HostLane& lane)
{
    const HostPanes& added = seats_.emplace_back(host, lane, shared_).panes;
    added.inspector->yieldTo({&places_.findings});
    connect(added.picker, &ProcessPicker::wanted, this, &HostDesk::pickerWanted);
    connect(added.sources, &SourcesView::peakRequested, this, &HostDesk::peakRequested);
    if (added.alerts != nullptr) {
        connect(added.alerts, &AlertControl::edited, this, [this, &added](const std::vector<AlertRule>& rules) {
            for (const Seat& each : seats_) {
                if (&each.panes != &added) {
                    each.panes.alerts->setRules(rules);
                }
            }
        });
    }
    connectHeading(host, lane);
    nameHosts();
}

void HostDesk::unseat(const Host& host)
{
    HostLane& lane = seatOf(host).lane;
    seats_.remove_if([&host](const Seat& each) { return &each.host == &host; });
    places_.timeline.removeLane(lane);
    nameHosts();
}

void HostDesk::connectHeading(Host& host, HostLane& lane)
{
    HostHeading* heading = &lane.heading();
    const auto describe = [heading, &host] {
        const Feed::Link& link = host.feed().link();
        heading->setName(host.name());
        heading->setLink(link.text, link.detail, link.phase == Feed::Link::Phase::Down);
    };
    describe();
    connect(&host.feed(), &Feed::linkChanged, heading, describe);
    connect(&host.feed(), &Feed::recordingChanged, heading, describe);
    connect(heading, &HostHeading::toggled, &host, &Host::setUnfolded);
    connect(heading, &HostHeading::menuRequested, this,
            [this, &host](const QPoint& position) { emit menuRequested(host, position); });
}

void HostDesk::nameHosts()
{
    for (const Seat& each : seats_) {
        const QString name = seats_.size() > 1 ? each.host.name() : QString();
        each.lane.threads().setHostName(name);
        if (each.panes.alerts != nullptr) {
            each.panes.alerts->setHostName(name);
        }
    }
}

void HostDesk::setAllUnfolded(bool unfolded)
{
    for (const Seat& each : seats_) {
        setUnfolded(each.host, unfolded);
    }
}

void HostDesk::setUnfolded(const Host& host, bool unfolded)
{
    seatOf(host).lane.heading().setChecked(unfolded || seats_.size() == 1);
}

void HostDesk::passSnapshots()
{
    for (const Seat& each : seats_) {
        each.lane.setSnapshot(each.host.snapshot());
    }
}

void HostDesk::switchHost()
{
    HostPanes& before = std::exchange(current_, &seatOf(session_.current()))->panes;
    const HostPanes& now = current_->panes;
    now.lendTo(places_.window);
    swapActions(before, now);

    const bool pickerHidden = before.picker->isHidden();
    const bool pickerFocused = before.picker->isAncestorOf(places_.window.focusWidget());
    qobject_cast<QSplitter*>(before.picker->parentWidget())->replaceWidget(0, now.picker);
    now.picker->setHidden(pickerHidden);
    if (pickerFocused) {
        now.picker->focusFilter();
    }
    const auto pagesBefore = before.pages();
    for (std::size_t number = 0; const HostPanes::Page& page : now.pages()) {
        places_.side.replacePage(pagesBefore.at(number++).widget, page.widget, page.toggle);
    }
    before.shelve();

    passSnapshots();
    places_.timeline.setCurrentLane(current_->lane);
    emit switched();
}

void HostDesk::swapActions(const HostPanes& before, const HostPanes& now) const
{
    QWidgetList holders;
    for (QWidget* child : places_.window.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (qobject_cast<QToolBar*>(child) != nullptr) {
            holders << child;
        }
        for (const QAction* title : child->actions()) {
            if (title->menu() != nullptr) {
                holders << title->menu();
            }
        }
    }
    const QList<QAction*> successors = now.actions();
    for (qsizetype number = 0; QAction * old : before.actions()) {
        QAction* successor = successors.at(number++);
        for (QWidget* holder : std::as_const(holders)) {
            if (holder->actions().contains(old)) {
                successor->setIcon(old->icon());
                successor->setIconVisibleInMenu(old->isIconVisibleInMenu());
                holder->insertAction(old, successor);
                holder->removeAction(old);
            }
        }
    }
}

} // namespace loadline::ui
