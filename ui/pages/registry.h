#pragma once

#include "ui/pages/page.h"

namespace loadline::ui {

class Session;

/// Every page, in the order of the menus. `session` must outlive them.
QList<Page*> makePages(Session& session);

} // namespace loadline::ui
