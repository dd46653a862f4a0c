#include "core/model/frame.h"

#include "core/model/directory.h"

#include <algorithm>
#include <tuple>

namespace loadline {
namespace {

// These three sort a frame's lists by what they hold, and the operations below follow from that.

auto declarationLists(auto& frame)
{
    auto& [time, sources, devices, processes, threads, series, samples, events] = frame;
    return std::tie(sources, devices, processes, threads, series);
}

auto sampleLists(auto& frame)
{
    auto& [time, sources, devices, processes, threads, series, samples, events] = frame;
    return std::tie(samples);
}

auto changeLists(auto& frame)
{
    return std::tuple_cat(declarationLists(frame), std::tie(frame.events));
}

std::size_t totalSize(const auto& lists)
{
    return std::apply([](const auto&... list) { return (list.size() + ...); }, lists);
}

} // namespace

bool holdsTimes(const Metric& metric)
{
    return metric.id == "probe.created" || metric.id == "probe.checkpoint.time";
}

Nanoseconds timeFromValue(double seconds)
{
    return std::chrono::round<std::chrono::microseconds>(fromSeconds(std::clamp(seconds, -1e9, 1e9)));
}

bool Frame::empty() const
{
    return changeCount() + totalSize(sampleLists(*this)) == 0;
}

std::size_t Frame::declarationCount() const
{
    return totalSize(declarationLists(*this));
}

std::size_t Frame::changeCount() const
{
    return totalSize(changeLists(*this));
}

const Sample* Frame::sampleOf(SeriesId id) const
{
    const auto found = std::ranges::lower_bound(samples, id, {}, &Sample::series);
    return found != samples.end() && found->series == id ? &*found : nullptr;
}

Frame Frame::declarations() const
{
    Frame part{.time = time};
    declarationLists(part) = declarationLists(*this);
    return part;
}

Frame Frame::changes() const
{
    Frame part{.time = time};
    changeLists(part) = changeLists(*this);
    return part;
}

void Frame::setDeclarations(const Frame& other)
{
    declarationLists(*this) = declarationLists(other);
}

void Frame::mergeChanges(const Frame& later)
{
    const auto appendTo = [&](auto&... lists) {
        std::apply([&](const auto&... more) { (lists.insert(lists.end(), more.begin(), more.end()), ...); },
                   changeLists(later));
    };
    std::apply(appendTo, changeLists(*this));
}

void Frame::shift(Nanoseconds offset, const Directory& directory)
{
    time += offset;
    for (auto& [kind, eventTime, process, thread, text, device, checkpoint] : events) {
        eventTime += offset;
        if (checkpoint) {
            checkpoint->time += offset;
            checkpoint->tick = {checkpoint->tick.from + offset, checkpoint->tick.to + offset};
        }
    }
    for (const auto& [id, metric] : directory.timeSeries()) {
        const auto sample = std::ranges::lower_bound(samples, id, {}, &Sample::series);
        if (sample != samples.end() && sample->series == id && sample->reading.value()) {
            const double shifted = *sample->reading.value() + toSeconds(offset);
            sample->reading = {metric->fromSteps(metric->toSteps(shifted)), sample->reading.qualifier()};
        }
    }
}

} // namespace loadline
