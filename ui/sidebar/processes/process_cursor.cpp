#include "ui/sidebar/processes/process_cursor.h"

#include "ui/models/processes/process_model.h"
#include "ui/session/time_axis.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/theme/text.h"

namespace loadline::ui {

using namespace std::chrono_literals;

ProcessCursor::ProcessCursor(const TimeAxis& axis, ProcessView& view) : QObject(&view), axis_(axis), view_(view)
{
    showing_.setSingleShot(true);
    showing_.setInterval(50ms);
    ranking_.setSingleShot(true);
    ranking_.setInterval(100ms);
    connect(&showing_, &QTimer::timeout, this, &ProcessCursor::show);
    connect(&ranking_, &QTimer::timeout, this, &ProcessCursor::rank);
    connect(&axis, &TimeAxis::cursorMoved, this, &ProcessCursor::schedule);
    connect(&axis, &TimeAxis::changed, this, &ProcessCursor::schedule);
    connect(&view, &ProcessView::updated, this, &ProcessCursor::schedule);
}

void ProcessCursor::schedule()
{
    if (!showing_.isActive() && view_.isVisible()) {
        showing_.start();
    }
}

void ProcessCursor::release()
{
    ranking_.stop();
    rankAt_.reset();
    view_.processes().rankAt(std::nullopt);
    view_.processes().showInstant(std::nullopt);
}

std::optional<Nanoseconds> ProcessCursor::ifPast(Nanoseconds time) const
{
    return time < view_.processes().history()->extent().to ? std::optional(time) : std::nullopt;
}

void ProcessCursor::show()
{
    if (!axis_.snapshot()) {
        return;
    }
    view_.processes().setHistory(axis_.snapshot());
    const bool anchored = axis_.pinned() || !axis_.live();
    view_.processes().showInstant(anchored || axis_.cursorX() ? ifPast(axis_.instant()) : std::nullopt);
    const auto anchor = anchored ? ifPast(axis_.pinned().value_or(axis_.newest())) : std::nullopt;
    if (std::exchange(rankAt_, anchor) != anchor) {
        ranking_.start(); // Afresh, so that a pan sorts once, when it stops.
    }
}

void ProcessCursor::rank()
{
    view_.processes().rankAt(rankAt_);
    if (axis_.pinned()) {
        view_.scrollToTop();
    }
}

QString ProcessCursor::description() const
{
    const WallTime time = view_.processes().history()->recording().start + *view_.processes().shownInstant();
    return tr("Figures as they were at %1. Blank: not recorded then.").arg(dateText(time, u"HH:mm:ss.zzz"));
}

} // namespace loadline::ui
