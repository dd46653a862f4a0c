#include "core/history/history.h"

#include "core/history/forgotten_lives.h"
#include "core/history/memory_snapshot.h"
#include "core/history/thinning.h"

#include <algorithm>
#include <set>

namespace loadline {
namespace {

/// Drawing costs in proportion to the tasks, so a view may have no more of them than a history holds.
constexpr std::size_t maxExitsInDetail = HistoryLimits().exitedTasks;
constexpr std::size_t maxExitsBeforeView = maxExitsInDetail / 4;

bool isStartOrExit(const Event& event)
{
    return event.kind == Event::Kind::Start || event.kind == Event::Kind::Exit;
}

bool declares(const Directory& directory, TaskId process, TaskId thread)
{
    return thread ? directory.thread(thread) != nullptr : directory.process(process) != nullptr;
}

/// Of the tasks of `detail`, those that `known` lacks and that ended within `extent`: their declarations, and an exit
/// for each. One that outlived the detail ends with it.
Frame forgottenTasksOf(const Detail& detail, const Directory& known, TimeRange extent)
{
    Directory theirs;
    theirs.update(*detail.tasks);
    const auto endOf = [&](TaskId process, TaskId thread) {
        return theirs.exitTime(process, thread).value_or(std::min(detail.times.to, detail.taskTimes.to));
    };
    const auto isForgotten = [&](TaskId process, TaskId thread) {
        return declares(theirs, process, thread) && !declares(known, process, thread) &&
               extent.contains(endOf(process, thread));
    };
    Frame tasks;
    for (const auto& [id, process] : theirs.processes()) {
        if (isForgotten(id, {})) {
            tasks.processes.push_back(process);
            tasks.events.push_back({Event::Kind::Exit, endOf(id, {}), id, {}, {}});
        }
    }
    for (const auto& [id, thread] : theirs.threads()) {
        if (isForgotten(thread.process, id)) {
            tasks.threads.push_back(thread);
            tasks.events.push_back({Event::Kind::Exit, endOf(thread.process, id), thread.process, id, {}});
        }
    }
    for (const auto& [id, series] : theirs.series()) {
        if (known.series(id) == nullptr && isForgotten(series.subject.process, series.subject.thread)) {
            tasks.series.push_back(series);
        }
    }
    return tasks;
}

/// True if `detail` was read for `needed`, and either `suffices` or reading about as much again would run into the
/// same limit.
bool serves(const Detail& detail, TimeRange needed, bool suffices)
{
    return detail.asked.contains(needed.from) && detail.asked.contains(needed.to) &&
           (suffices || needed.length() > detail.asked.length() / 2);
}

/// The same for the tasks that lived during `needed`, a part of `view`.
bool servesTasks(const Detail& detail, TimeRange needed, TimeRange view)
{
    const TimeRange& times = detail.taskTimes;
    const Nanoseconds margin = detail.tasks ? Nanoseconds{0} : times.length() / 4;
    return times.from - margin <= needed.from && needed.to <= times.to + margin &&
           (detail.tasks || view.length() >= times.length() - margin);
}

/// Collects the tasks of a Detail. The range that is read can be many times its view, so the view's tasks come first.
class TaskCollector {
public:
    TaskCollector(Detail& detail, TimeRange view)
        : detail_(detail), view_{std::max(view.from, detail.asked.from), std::min(view.to, detail.asked.to)}
    {
    }

    void add(const Frame& frame)
    {
        exits_ += static_cast<std::size_t>(std::ranges::count(frame.events, Event::Kind::Exit, &Event::kind));
        if (frame.time < view_.from || exits_ <= maxExitsBeforeView + maxExitsInDetail) {
            append(frame);
        } else if (reached_ >= view_.to) {
            detail_.taskTimes.to = reached_;
        } else {
            detail_.tasks.reset();
            detail_.taskTimes = view_;
        }
    }

private:
    void append(const Frame& frame)
    {
        reached_ = frame.time;
        detail_.tasks->mergeChanges(frame);
        std::vector<Event>& events = detail_.tasks->events;
        events.erase(std::remove_if(events.end() - std::ssize(frame.events), events.end(), std::not_fn(isStartOrExit)),
                     events.end());
        if (frame.time < view_.from && exits_ > maxExitsBeforeView) {
            Directory alive;
            alive.update(*detail_.tasks);
            alive.forgetExited(view_.from);
            detail_.tasks = alive.declarations();
            detail_.taskTimes.from = std::max(detail_.asked.from, frame.time + Nanoseconds{1});
            exits_ = 0;
        }
    }

    Detail& detail_;
    TimeRange view_;
    Nanoseconds reached_ = Nanoseconds::min();
    std::size_t exits_ = 0;
};

} // namespace

struct History::State {
    HistoryLimits limits;
    HistoryContents contents;
    Roster roster;
    ForgottenLives forgotten;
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
    }

    /// It goes by the tasks' peaks, so the newest samples must be in the pyramid.
    void thinExited()
    {
        if (roster.exited().size() <= limits.exitedTasks) {
            return;
        }
        auto tasks = leastNotableTasks(roster, contents.pyramid, contents.extent, limits.exitedTasks * 3 / 4);
        for (const Roster::Task& task : tasks) {
            forgotten.add(roster.exited().at(task));
        }
        noteForgottenSeries({tasks.begin(), tasks.end()});
        roster.forget(std::move(tasks));
        contents.events.keepOnly([this](const Event& event) {
            return !isStartOrExit(event) || declares(roster.current(), event.process, event.thread);
        });
        restoreFromDetail();
    }

    void noteForgottenSeries(const std::set<Roster::Task>& tasks)
    {
        auto series = std::make_shared<ForgottenSeries>(*contents.forgotten);
        for (const auto& [id, info] : roster.current().series()) {
            auto task = tasks.find({info.subject.process, info.subject.thread});
            task = task != tasks.end() ? task : tasks.find({info.subject.process, {}});
            if (task != tasks.end()) {
                (*series)[info.metric].add(roster.exited().at(*task));
            }
        }
        contents.forgotten = std::move(series);
    }

    /// Call it after each Roster::forget().
    void restoreFromDetail()
    {
        contents.restored.reset();
        const Detail* detail = contents.detail.get();
        if (detail == nullptr || !detail->tasks || !forgotten.within(detail->times)) {
            return;
        }
        const Frame tasks = forgottenTasksOf(*detail, roster.current(), contents.extent);
        RestoredTasks restored;
        std::ranges::transform(tasks.series, std::back_inserter(restored.series), &SeriesInfo::id);
        std::ranges::copy_if(detail->tasks->events, std::back_inserter(restored.events), [&](const Event& event) {
            return contents.extent.contains(event.time) && !declares(roster.current(), event.process, event.thread);
        });
        roster.restore(tasks);
        contents.restored = std::make_shared<const RestoredTasks>(std::move(restored));
    }

    /// Where `range` has forgotten tasks that are few and long enough to be told apart in columns of `width`.
    std::optional<TimeRange> missingTasks(TimeRange range, Nanoseconds width) const
    {
        constexpr int livesPerColumn = 4;
        constexpr std::chrono::seconds shortestLife{1}; // One that was seen only once seems to have none.
        const auto lives = forgotten.within(range);
        const bool worthReading = lives && lives->count <= static_cast<double>(maxExitsInDetail) / 2 &&
                                  width / livesPerColumn <= std::max<Nanoseconds>(lives->longest, shortestLife);
        return worthReading ? std::optional(lives->times) : std::nullopt;
    }
};

DetailPtr readDetail(FrameSource& source, TimeRange range, const std::stop_token& stop, std::size_t memory,
                     TimeRange view)
{
    Detail detail{range, {Nanoseconds::max(), Nanoseconds::min()}, {}, Pyramid(memory, Pyramid::Focus::Even), Frame(),
                  range};
    TaskCollector tasks(detail, view);
    const SeriesFilter all = [](SeriesId /*series*/) { return true; };
    for (FramePtr frame = source.next(); frame && frame->time <= range.to; frame = source.next()) {
        if (stop.stop_requested()) {
            return nullptr;
        }
        tasks.add(*frame);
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
    state_->thinExited();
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
    state_->thinExited();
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
    const TimeRange held{std::max(range.from, contents.extent.from), range.to};
    const auto coarse = contents.pyramid.coarsePart(held, width);
    const auto tasks = state_->missingTasks(held, width);
    if (!coarse && !tasks) {
        return std::nullopt;
    }
    TimeRange needed = coarse ? coarse->times : *tasks;
    if (tasks) {
        needed = {std::min(needed.from, tasks->from), std::max(needed.to, tasks->to)};
    }
    const Detail* detail = contents.detail.get();
    if (detail != nullptr && serves(*detail, needed, detail->grain <= width) &&
        (!tasks || servesTasks(*detail, *tasks, range))) {
        return std::nullopt;
    }
    return needed;
}

void History::setDetail(DetailPtr detail)
{
    state_->snapshot.reset();
    state_->contents.detail = std::move(detail);
    state_->roster.forget({});
    state_->restoreFromDetail();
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
    state_->restoreFromDetail();
}

std::size_t History::memoryUsed() const
{
    return state_->contents.pyramid.bytes();
}

} // namespace loadline
