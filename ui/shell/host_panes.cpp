#include "ui/shell/host_panes.h"

#include "ui/dialogs/alerts/alert_control.h"
#include "ui/feeds/source_requests.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/pages/phases/phases_page.h"
#include "ui/pages/selection/inspector.h"
#include "ui/pages/sources/sources_view.h"
#include "ui/session/host.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/tracks/track_controls.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAction>

namespace loadline::ui {

HostPanes::HostPanes(Host& host, HostLane& lane, const Shared& shared)
    : picker(new ProcessPicker(host.processes(), host.colors())),
      inspector(new Inspector(host.feed(), lane.paneAxis(), host.colors(), shared.exportData)),
      phases(new PhasesPage(shared.spotlight, host.colors())),
      compare(new ComparePage(lane.trackAxis(), lane.tracks().baseline(), host.colors())),
      sources(new SourcesView(host.feed())),
      tracks(new TrackControls(lane.tracks(), nullptr)),
      alerts(host.feed().abilities().steering ? new AlertControl(host.feed(), shared.banner) : nullptr),
      lane_(lane),
      sourcesToggle_(shared.sources)
{
    shelve();
    picker->follow(lane.paneAxis());
    inspector->yieldTo({phases->toggle, compare->toggle});

    const Feed::Abilities abilities = host.feed().abilities();
    if (!abilities.live) {
        for (QAction* action : picker->listingActions() + QList{picker->ruleAction()}) {
            action->setVisible(false);
        }
        lane.tracks().hideEmptyState();
    }
    if (abilities.launching) {
        lane.tracks().offerEnabling();
        QObject::connect(&lane.tracks(), &TrackStack::enablingRequested, &host, [&host] { enableDram(host.feed()); });
    }
}

HostPanes::~HostPanes()
{
    delete picker;
    for (const Page& page : pages()) {
        delete page.widget;
    }
    qDeleteAll(controls());
}

std::vector<HostPanes::Page> HostPanes::pages() const
{
    return {{inspector, inspector->toggle},
            {phases, phases->toggle},
            {compare, compare->toggle},
            {sources, &sourcesToggle_}};
}

QList<QAction*> HostPanes::actions() const
{
    QList<QAction*> all{picker->ruleAction(), inspector->toggle, inspector->copy, phases->toggle, compare->toggle,
                        compare->open,        compare->remove,   tracks->add,     tracks->reset};
    if (alerts != nullptr) {
        all << alerts->action();
    }
    return all + picker->listingActions() + lane_.threads().actions();
}

QList<QObject*> HostPanes::controls() const
{
    return alerts != nullptr ? QList<QObject*>{tracks, alerts} : QList<QObject*>{tracks};
}

void HostPanes::lendTo(QWidget& window) const
{
    for (QObject* control : controls()) {
        control->setParent(&window);
    }
}

void HostPanes::shelve()
{
    lendTo(shelf_);
    picker->setParent(&shelf_);
    for (const Page& page : pages()) {
        page.widget->setParent(&shelf_);
    }
}

void HostPanes::present(const SnapshotPtr& newest) const
{
    sources->present(*newest);
    picker->present(newest);
}

} // namespace loadline::ui
