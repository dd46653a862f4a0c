#include "ui/pages/registry.h"

#include "ui/pages/compare/compare_page.h"
#include "ui/pages/findings/findings_page.h"
#include "ui/pages/phases/phases_page.h"
#include "ui/pages/selection/inspector.h"
#include "ui/pages/sources/sources_page.h"

namespace loadline::ui {

QList<Page*> makePages(Session& session)
{
    QList<Page*> pages;
    pages << new FindingsPage(session);
    pages << new PhasesPage(session);
    pages << new Inspector(session);
    pages << new ComparePage(session);
    pages << new SourcesPage(session);
    return pages;
}

} // namespace loadline::ui
