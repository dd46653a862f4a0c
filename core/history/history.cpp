#include "core/history/history.h"

#include "core/history/memory_snapshot.h"
#include "core/history/roster.h"

#include <algorithm>

namespace loadline {

struct History::State {
    HistoryLimits limits;
    HistoryContents contents;
    Roster roster;
    bool empty = true;
    SnapshotPtr snapshot;

    bool isNew(Nanoseconds time) const { return empty || time > contents.extent.to; }

    SeriesFilter knownSeries() const
    {
        return [this](SeriesId series) { return roster.current().series(series) != nullptr; };
    }

    /// Takes in all but the samples, which cover `range`.
    void advance(const Frame& changes, TimeRange range)
    {
        snapshot.reset();
        contents.extent = {empty ? std::max(range.from, Nanoseconds{0}) : contents.extent.from, range.to};
        empty = false;
        roster.update(changes);
        contents.events.append(changes.events);
        if (roster.exitedTasks() > limits.exitedTasks) {
            roster.thinExited(limits.exitedTasks * 3 / 4, range.to);
            contents.events.keepOnly([this](const Event& event) { return isAboutKnownTask(event); });
        }
    }

    bool isAboutKnownTask(const Event& event) const
    {
        const Directory& directory = roster.current();
        if (event.kind != Event::Kind::Start && event.kind != Event::Kind::Exit) {
            return true;
        }
        return event.thread ? directory.thread(event.thread) != nullptr : directory.process(event.process) != nullptr;
    }
};

DetailPtr readDetail(FrameSource& source, TimeRange range, const std::stop_token& stop, std::size_t memory)
{
    Detail detail{range, {Nanoseconds::max(), Nanoseconds::min()}, {}, Pyramid(memory, Pyramid::Focus::Even)};
    const SeriesFilter all = [](SeriesId /*series*/) { return true; };
    for (FramePtr frame = source.next(); frame && frame->time <= range.to; frame = source.next()) {
        if (stop.stop_requested()) {
            return nullptr;
        }
        if (frame->time >= range.from) {
            detail.times = {std::min(detail.times.from, frame->time), frame->time};
            detail.pyramid.append(frame, all);
        }
    }
    if (const auto coarse = detail.pyramid.coarsePart(range, {})) {
        detail.grain = coarse->grain;
    }
    return std::make_shared<const Detail>(std::move(detail));
}

History::History(Recording recording, HistoryLimits limits)
    : state_(std::make_unique<State>(
          State{.limits = limits,
                .contents = {.recording = std::make_shared<const Recording>(std::move(recording)),
                             .pyramid = Pyramid(limits.memory, Pyramid::Focus::Recent)}}))
{
}

History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

void History::append(const FramePtr& frame)
{
    if (!state_->isNew(frame->time)) {
        return;
    }
    TimeRange range{frame->time, frame->time};
    if (state_->empty) {
        for (const Sample& sample : frame->samples) {
            range.from = std::min(range.from, frame->time - sample.span);
        }
    }
    state_->advance(*frame, range);
    state_->contents.pyramid.append(frame, state_->knownSeries());
}

void History::append(const Digest& digest)
{
    if (!state_->isNew(digest.times.from)) {
        return;
    }
    TimeRange range = digest.times;
    for (const SeriesDigest& series : digest.series) {
        range.from = std::min(range.from, series.summary.range.from);
    }
    state_->advance(digest.changes, range);
    state_->contents.pyramid.append(digest, state_->knownSeries());
}

SnapshotPtr History::snapshot() const
{
    if (!state_->snapshot) {
        state_->snapshot = makeSnapshot(state_->contents, state_->roster.share());
    }
    return state_->snapshot;
}

std::optional<TimeRange> History::missingDetail(TimeRange range, int columns) const
{
    const HistoryContents& contents = state_->contents;
    const Nanoseconds width = cellWidth(range.length(), columns);
    const auto coarse = contents.pyramid.coarsePart({std::max(range.from, contents.extent.from), range.to}, width);
    if (!coarse) {
        return std::nullopt;
    }
    const TimeRange needed = coarse->times;
    const Detail* detail = contents.detail.get();
    if (detail != nullptr && detail->asked.contains(needed.from) && detail->asked.contains(needed.to)) {
        // Reading about as much again would run into the same limit of memory.
        if (detail->grain <= width || needed.length() > detail->asked.length() / 2) {
            return std::nullopt;
        }
    }
    return needed;
}

void History::setDetail(DetailPtr detail)
{
    state_->snapshot.reset();
    state_->contents.detail = std::move(detail);
}

void History::dropBefore(Nanoseconds time)
{
    HistoryContents& contents = state_->contents;
    time = std::min(time, contents.extent.to);
    if (time <= contents.extent.from) {
        return;
    }
    state_->snapshot.reset();
    contents.extent.from = time;
    contents.pyramid.dropBefore(time);
    contents.events.keepOnly([&](const Event& event) { return event.time >= time; });
    state_->roster.forgetExitedBefore(time);
}

std::size_t History::memoryUsed() const
{
    return state_->contents.pyramid.bytes();
}

} // namespace loadline
