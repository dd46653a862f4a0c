#include "ui/session/time_axis.h"

#include "ui/theme/clock_time.h"

#include <QMouseEvent>
#include <QWidget>

#include <algorithm>
#include <array>

namespace loadline::ui {

using namespace std::chrono_literals;

double TimeScale::columnOf(Nanoseconds time) const
{
    return toSeconds(time - visible.from) / toSeconds(std::max(visible.length(), 1ns)) * (width - 1);
}

Nanoseconds TimeScale::timeAt(double column) const
{
    return visible.from + fromSeconds(toSeconds(visible.length()) * column / std::max(width - 1, 1));
}

TimeRange jointExtent(const std::vector<SnapshotPtr>& snapshots)
{
    TimeRange joint;
    for (const SnapshotPtr& snapshot : snapshots) {
        const TimeRange own = snapshot ? snapshot->extent() : TimeRange();
        if (own != TimeRange()) {
            joint = joint == TimeRange() ? own : TimeRange{std::min(joint.from, own.from), std::max(joint.to, own.to)};
        }
    }
    return joint;
}

void TimeAxis::follow(TimeAxis& lead, const SnapshotPtr& snapshot)
{
    lead_ = &lead;
    followed_ = &snapshot;
    connect(&lead, &TimeAxis::changed, this, &TimeAxis::takeView);
    connect(&lead, &TimeAxis::cursorMoved, this, &TimeAxis::takeMarks);
    connect(&lead, &TimeAxis::selectionChanged, this, &TimeAxis::takeMarks);
}

void TimeAxis::setAwake(bool awake)
{
    if (!std::exchange(awake_, awake)) {
        takeView();
    }
}

void TimeAxis::takeView()
{
    if (awake_) {
        left_ = lead_->left_;
        scale_.width = lead_->scale_.width;
        clockTime_ = lead_->clockTime_;
        present(*followed_, lead_->scale_.visible, lead_->live_, lead_->extent_);
        takeMarks();
    }
}

void TimeAxis::takeMarks()
{
    if (awake_ && snapshot_) {
        moveCursor(lead_->cursorX_);
        pin(lead_->pinned_);
        select(lead_->selection_);
    }
}

void TimeAxis::present(SnapshotPtr snapshot, TimeRange visible, bool live, TimeRange extent)
{
    extent_ = extent;
    snapshot_ = std::move(snapshot);
    scale_.visible = visible;
    live_ = live;
    if (snapshot_) {
        emit presenting();
        emit changed();
    }
}

void TimeAxis::place(int left, int width)
{
    width = std::max(width, 1);
    if (left == left_ && width == scale_.width) {
        return;
    }
    left_ = left;
    scale_.width = width;
    moveCursor(std::nullopt);
    if (snapshot_) {
        emit changed();
    }
}

void TimeAxis::followPointerOver(QWidget* widget)
{
    TimeAxis* lead = lead_ != nullptr ? lead_ : this;
    emit lead->pointerFollowedOver(widget); // The filter installed last runs first, and this one lets every event pass.
    widget->setMouseTracking(true);
    widget->installEventFilter(lead);
}

void TimeAxis::pin(std::optional<Nanoseconds> time)
{
    if (std::exchange(pinned_, time) != time) {
        emit pinChanged();
        emit cursorMoved();
    }
}

void TimeAxis::setClockTime(bool clockTime)
{
    if (std::exchange(clockTime_, clockTime) != clockTime && snapshot_) {
        emit changed();
    }
}

void TimeAxis::select(std::optional<TimeRange> range)
{
    if (std::exchange(selection_, range) != range) {
        emit selectionChanged();
    }
}

std::optional<std::pair<int, int>> TimeAxis::selectedColumns() const
{
    const TimeRange visible = scale_.visible;
    if (!selection_ || selection_->to < visible.from || selection_->from > visible.to) {
        return std::nullopt;
    }
    return std::pair(left_ + qRound(scale_.columnOf(std::max(selection_->from, visible.from))),
                     left_ + qRound(scale_.columnOf(std::min(selection_->to, visible.to))));
}

Nanoseconds TimeAxis::latest() const
{
    return snapshot_ ? std::min(scale_.visible.to, extent_.to) : scale_.visible.to;
}

Nanoseconds TimeAxis::newest() const
{
    // The hosts' frames do not arrive together, nor do their files end together. One that is further behind has no
    // reading for the present.
    const Nanoseconds longestLag = std::max<Nanoseconds>(2s, live_ ? 0ns : scale_.visible.length() / 50);
    const Nanoseconds own = snapshot_ ? std::min(latest(), snapshot_->extent().to) : latest();
    return latest() - own <= longestLag ? own : latest();
}

Nanoseconds TimeAxis::instant() const
{
    return cursorX_ ? scale_.timeAt(*cursorX_ - left_) : pinned_.value_or(newest());
}

Nanoseconds TimeAxis::tickStep() const
{
    static constexpr auto steps =
        std::to_array<Nanoseconds>({10ms, 20ms, 50ms, 100ms, 200ms, 500ms, 1s, 2s, 5s, 10s, 15s, 30s,
                                    1min, 2min, 5min, 10min, 15min, 30min, 1h, 2h, 3h, 6h,  12h, 24h});
    constexpr int minSpacing = 96;
    const Nanoseconds least = scale_.visible.length() / scale_.width * minSpacing;
    const auto step = std::ranges::lower_bound(steps, least);
    return step != steps.end() ? *step : std::chrono::ceil<std::chrono::days>(least);
}

std::vector<Nanoseconds> TimeAxis::ticks() const
{
    const Nanoseconds step = tickStep();
    if (clockTime_ && snapshot_) {
        return clockTicks(snapshot_->recording().start, scale_.visible, step);
    }
    const Nanoseconds first = live_ ? scale_.visible.from : std::max(scale_.visible.from, 0ns);
    std::vector<Nanoseconds> times;
    for (Nanoseconds time = live_ ? latest() : scale_.visible.to / step * step; time >= first; time -= step) {
        times.push_back(time);
    }
    return times;
}

bool TimeAxis::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::MouseMove) {
        const int x = static_cast<QMouseEvent*>(event)->position().toPoint().x();
        moveCursor(isOverPlots(x) ? std::optional(x) : std::nullopt);
    } else if (event->type() == QEvent::Leave) {
        moveCursor(std::nullopt);
    }
    return false;
}

void TimeAxis::moveCursor(std::optional<int> x)
{
    if (x != cursorX_) {
        cursorX_ = x;
        emit cursorMoved();
    }
}

} // namespace loadline::ui
