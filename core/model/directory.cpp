#include "core/model/directory.h"

#include <algorithm>

namespace loadline {
namespace {

/// A slow source may still name a process that has exited, and children may end just after their parent.
constexpr std::chrono::seconds exitsRemembered{10};

template <typename Map>
const typename Map::mapped_type* find(const Map& map, const typename Map::key_type& key)
{
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

template <typename Map, typename Items>
void store(Map& map, const Items& items)
{
    for (const auto& item : items) {
        map.insert_or_assign(item.id, item);
    }
}

template <typename Map>
std::vector<typename Map::mapped_type> valuesOf(const Map& map)
{
    std::vector<typename Map::mapped_type> values;
    values.reserve(map.size());
    for (const auto& entry : map) {
        values.push_back(entry.second);
    }
    return values;
}

template <typename Map, typename Items>
void removeStored(const Map& map, Items& items)
{
    std::erase_if(items, [&](const auto& item) {
        const auto* known = find(map, item.id);
        return known != nullptr && *known == item;
    });
}

bool isExit(const Event& event)
{
    return event.kind == Event::Kind::Exit;
}

} // namespace

void Directory::update(const Frame& frame)
{
    const auto& [time, sources, devices, processes, threads, series, samples, events] = frame;
    for (const SourceStatus& status : sources) {
        const auto known = std::ranges::find(sources_, status.id, &SourceStatus::id);
        if (known == sources_.end()) {
            sources_.push_back(status);
        } else {
            *known = status;
        }
    }
    store(devices_, devices);
    store(processes_, processes);
    store(threads_, threads);
    store(series_, series);
    for (const SeriesInfo& info : series) {
        if (holdsTimes(*info.metric)) {
            timeSeries_[info.id] = info.metric;
        }
    }
    for (const Event& event : events) {
        if (isExit(event)) {
            exits_[{event.process, event.thread}] = event.time;
        }
    }
}

bool Directory::changedBy(const Frame& frame)
{
    return frame.declarationCount() > 0 || std::ranges::any_of(frame.events, isExit);
}

std::vector<SeriesId> Directory::advance(const Frame& frame, Nanoseconds keepAfter)
{
    std::vector<SeriesId> forgotten;
    if (advancedTo_ - forgottenAt_ >= exitsRemembered) {
        forgottenAt_ = advancedTo_;
        forgotten = forgetExited(std::min<Nanoseconds>(advancedTo_ - exitsRemembered, keepAfter));
    }
    advancedTo_ = frame.time;
    update(frame);
    return forgotten;
}

std::vector<SeriesId> Directory::forgetExited(Nanoseconds time)
{
    if (exits_.empty()) {
        return {};
    }
    return forget([&](TaskId process, TaskId thread) {
        const auto exit = exitTime(process, thread);
        return exit && *exit <= time;
    });
}

std::vector<SeriesId> Directory::forget(const std::function<bool(TaskId, TaskId)>& isGone)
{
    std::vector<SeriesId> forgotten;
    for (const auto& [id, info] : series_) {
        if (isGone(info.subject.process, info.subject.thread)) {
            forgotten.push_back(id);
        }
    }
    for (const SeriesId id : forgotten) {
        series_.erase(id);
        timeSeries_.erase(id);
    }
    std::erase_if(threads_, [&](const auto& entry) { return isGone(entry.second.process, entry.first); });
    std::erase_if(processes_, [&](const auto& entry) { return isGone(entry.first, {}); });
    std::erase_if(exits_, [&](const auto& entry) { return isGone(entry.first.first, entry.first.second); });
    return forgotten;
}

Frame Directory::declarations() const
{
    Frame frame;
    auto& [time, sources, devices, processes, threads, series, samples, events] = frame;
    sources = sources_;
    devices = valuesOf(devices_);
    processes = valuesOf(processes_);
    threads = valuesOf(threads_);
    series = valuesOf(series_);
    return frame;
}

void Directory::removeKnownFrom(Frame& frame) const
{
    auto& [time, sources, devices, processes, threads, series, samples, events] = frame;
    std::erase_if(sources, [this](const SourceStatus& status) { return std::ranges::count(sources_, status) > 0; });
    removeStored(devices_, devices);
    removeStored(processes_, processes);
    removeStored(threads_, threads);
    removeStored(series_, series);
    std::erase_if(events,
                  [this](const Event& event) { return isExit(event) && exitTime(event.process, event.thread); });
}

const DeviceInfo* Directory::device(const std::string& id) const
{
    return find(devices_, id);
}

const ProcessInfo* Directory::process(TaskId id) const
{
    return find(processes_, id);
}

const ThreadInfo* Directory::thread(TaskId id) const
{
    return find(threads_, id);
}

const SeriesInfo* Directory::series(SeriesId id) const
{
    return find(series_, id);
}

std::optional<Nanoseconds> Directory::exitTime(TaskId process, TaskId thread) const
{
    const Nanoseconds* time = find(exits_, {process, thread});
    if (time == nullptr && thread) {
        time = find(exits_, {process, {}});
    }
    return time != nullptr ? std::optional(*time) : std::nullopt;
}

} // namespace loadline
