#include "ui/findings/analysis_pages.h"

#include "ui/findings/findings_page.h"
#include "ui/findings/phases_page.h"
#include "ui/findings/spotlight.h"
#include "ui/panels/side_pane.h"

namespace loadline::ui {

QList<QAction*> addAnalysisPages(SidePane& pane, const Feed& feed, TimelineView& timeline, Presenter& presenter,
                                 const ProcessColors& colors)
{
    auto* spotlight = new Spotlight(timeline, presenter);
    auto* findings = new FindingsPage(feed, *spotlight);
    auto* phases = new PhasesPage(*spotlight, colors);
    pane.addPage(findings, findings->toggle);
    pane.addPage(phases, phases->toggle);
    return {findings->toggle, phases->toggle};
}

} // namespace loadline::ui
