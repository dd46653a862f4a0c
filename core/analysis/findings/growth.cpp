#include "core/analysis/findings/growth.h"

#include <algorithm>
#include <array>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t partCount = 6;
constexpr int summariesPerPart = 40;
// Each against the typical pace.
constexpr double slowestPace = 0.5;
constexpr double slowestFinalPace = 0.7;
constexpr double fastestPace = 2.5;
/// A pace that falls from part to part, to this much of the first, is a cache that fills.
constexpr double levellingOff = 0.8;
/// Memory is read as seldom as every 2 s, so a series may be shorter than its recording by that.
constexpr Nanoseconds shortestSeries = shortestGrowth - 2500ms;
/// A program frees its memory as it exits.
constexpr Nanoseconds teardown = 2s;
constexpr double longestForecast = 365.0 * 24 * 3600;

struct Extreme {
    double value = 0;
    Nanoseconds time{};
};

struct Part {
    Extreme floor;
    Extreme ceiling;
};

double paceBetween(const Extreme& earlier, const Extreme& later)
{
    return (later.value - earlier.value) / toSeconds(later.time - earlier.time);
}

/// None if some part has no value.
std::optional<std::array<Part, partCount>> partsOf(const Snapshot& snapshot, SeriesId series, TimeRange range)
{
    std::array<Part, partCount> parts;
    std::array<bool, partCount> seen{};
    const Nanoseconds width = range.length() / static_cast<int>(partCount);
    for (const Summary& summary : snapshot.summaries(series, range, partCount * summariesPerPart)) {
        const Nanoseconds time = summary.range.to;
        if (summary.count == 0 || !range.contains(time)) {
            continue;
        }
        const auto index = std::min(static_cast<std::size_t>((time - range.from) / width), partCount - 1);
        const bool first = !std::exchange(seen[index], true);
        if (first || summary.minimum < parts[index].floor.value) {
            // If the series rises, a summary's least value is its first.
            const Nanoseconds span = summary.range.length() / static_cast<std::int64_t>(summary.count);
            parts[index].floor = {summary.minimum, summary.range.from + span};
        }
        if (first || summary.maximum >= parts[index].ceiling.value) {
            parts[index].ceiling = {summary.maximum, time};
        }
    }
    return std::ranges::all_of(seen, std::identity{}) ? std::optional(parts) : std::nullopt;
}

/// Judges by the floors, since a leak raises them and memory that is freed again does not.
std::optional<Growth> growthOver(const Snapshot& snapshot, SeriesId series, TimeRange range)
{
    const auto parts = partsOf(snapshot, series, range);
    if (!parts || (*parts)[1].floor.value <= parts->front().floor.value) {
        return std::nullopt;
    }
    // The first part may hold the program's start, so its pace is left out.
    const Part& second = (*parts)[1];
    const Part& last = parts->back();
    const double pace = paceBetween(second.floor, last.floor);
    std::vector<double> paces;
    for (std::size_t index = 2; index < partCount; ++index) {
        paces.push_back(paceBetween((*parts)[index - 1].floor, (*parts)[index].floor));
    }
    const auto [slowest, fastest] = std::ranges::minmax(paces);
    if (slowest <= 0 || slowest < slowestPace * pace || fastest > fastestPace * pace) {
        return std::nullopt;
    }
    // The floors do not show how the last part ends.
    paces.push_back(paceBetween((*parts)[partCount - 2].ceiling, last.ceiling));
    const bool levelsOff = std::ranges::is_sorted(paces, std::greater{}) && paces.back() < levellingOff * paces.front();
    const bool goesOn = paces.back() >= slowestFinalPace * pace && !levelsOff;
    // A tooth of a slow sawtooth rises steadily too, but only to where an earlier one has been.
    const double earlierPeak = snapshot.statistics(series, {0ns, second.floor.time}).maximum;
    const double rise = pace * toSeconds(range.length());
    if (!goesOn || last.floor.value < earlierPeak + rise / partCount) {
        return std::nullopt;
    }
    return Growth{range, pace, rise, last.ceiling.value};
}

TimeRange lifeWithin(const MemoryHistory& memory, const SeriesInfo& series)
{
    const TimeRange life = memory.snapshot().lifetime(series.id).value_or(TimeRange{});
    return {std::max(life.from, memory.range().from), std::min(life.to, memory.range().to)};
}

} // namespace

std::optional<Nanoseconds> Growth::timeToFill(double room) const
{
    const double seconds = std::max(room, 0.0) / perSecond;
    return seconds <= longestForecast ? std::optional(fromSeconds(seconds)) : std::nullopt;
}

bool longEnoughForGrowth(const MemoryHistory& memory, const SeriesInfo& series)
{
    const TimeRange life = lifeWithin(memory, series);
    return life.length() >= shortestSeries && memory.snapshot().statistics(series.id, life).count >= partCount;
}

std::optional<Growth> steadyGrowth(const MemoryHistory& memory, const SeriesInfo& series, double minRise)
{
    const TimeRange life = lifeWithin(memory, series);
    Nanoseconds end = life.to;
    if (const auto exit = memory.directory().exitTime(series.subject.process); exit && *exit - teardown < end) {
        end = std::max(*exit, end) - teardown;
    }
    // The growth may have set in late, however long the run.
    for (Nanoseconds length = life.length(); length >= shortestSeries; length = length / 4 * 3) {
        const auto growth = growthOver(memory.snapshot(), series.id, {life.to - length, end});
        if (growth && growth->rise >= minRise) {
            return growth;
        }
    }
    return std::nullopt;
}

} // namespace loadline
