#include "core/analysis/findings/scope.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t mostWindows = 120;
constexpr Nanoseconds shortestWindow = 1s;
constexpr int summariesPerWindow = 4;
constexpr Nanoseconds shortestStretch = 4s;
constexpr double leastShareOfRange = 0.2;
/// A stretch bridges a window that fails only for this many more that hold.
constexpr int costOfInterruption = 2;

TimeRange cut(TimeRange range, TimeRange extent)
{
    const Nanoseconds from = std::clamp(range.from, extent.from, std::max(extent.from, extent.to));
    return {from, std::max(from, std::min(range.to, extent.to))};
}

} // namespace

/// One series within one window. Times are in seconds.
struct Scope::Cell {
    double integral = 0;
    double measured = 0;
    double recorded = 0; ///< Gaps included.
};

Scope::Scope(const Snapshot& snapshot, TimeRange range, std::stop_token stop)
    : snapshot_(snapshot),
      range_(cut(range, snapshot.extent())),
      windows_(static_cast<std::size_t>(std::clamp<std::int64_t>(range_.length() / shortestWindow, 1, mostWindows))),
      stop_(std::move(stop))
{
    for (const auto& [id, info] : directory().series()) {
        const ProcessInfo* process = directory().process(info.subject.process);
        if (!info.subject.process || (process != nullptr && process->watched)) {
            byMetric_[info.metric->id].push_back(&info);
        }
    }
}

TimeRange Scope::window(std::size_t index) const
{
    const Nanoseconds width = range_.length() / static_cast<std::int64_t>(windows_);
    const Nanoseconds from = range_.from + width * static_cast<std::int64_t>(index);
    return {from, index + 1 == windows_ ? range_.to : from + width};
}

const SeriesList& Scope::series(std::string_view metricId) const
{
    static const SeriesList none;
    const auto found = byMetric_.find(metric(metricId).id);
    return found == byMetric_.end() ? none : found->second;
}

SeriesList Scope::series(std::string_view metricId, std::string_view part) const
{
    SeriesList list = series(metricId);
    std::erase_if(list, [&](const SeriesInfo* info) { return info->subject.part != part; });
    return list;
}

const SeriesInfo* Scope::find(std::string_view metricId, const Subject& subject) const
{
    const SeriesList& list = series(metricId);
    const auto found = std::ranges::find(list, subject, &SeriesInfo::subject);
    return found == list.end() ? nullptr : *found;
}

std::vector<Scope::Cell> Scope::cellsOf(const SeriesInfo& series) const
{
    std::vector<Cell> cells(windows_);
    const Nanoseconds width = window(0).length();
    if (stopped() || width <= 0ns) {
        return cells;
    }
    for (const Summary& summary :
         snapshot_.summaries(series.id, range_, static_cast<int>(windows_) * summariesPerWindow)) {
        Nanoseconds from = std::max(summary.range.from, range_.from);
        const Nanoseconds to = std::min(summary.range.to, range_.to);
        for (auto index = std::min(static_cast<std::size_t>((from - range_.from) / width), windows_ - 1); from < to;
             ++index) {
            const Nanoseconds end = std::min(to, window(index).to);
            const double seconds = toSeconds(end - from);
            cells[index].recorded += seconds;
            if (summary.count > 0) {
                cells[index].integral += summary.mean * seconds;
                cells[index].measured += seconds;
            }
            from = end;
        }
    }
    return cells;
}

Profile Scope::means(const SeriesInfo* series) const
{
    Profile profile(windows_);
    if (series != nullptr) {
        std::ranges::transform(cellsOf(*series), profile.begin(), [](const Cell& cell) {
            return cell.measured > 0 ? std::optional(cell.integral / cell.measured) : std::nullopt;
        });
    }
    return profile;
}

Profile Scope::total(const SeriesList& list) const
{
    Profile profile(windows_);
    const double seconds = toSeconds(window(0).length());
    for (const SeriesInfo* series : list) {
        const std::vector<Cell> cells = cellsOf(*series);
        for (std::size_t index = 0; index < windows_; ++index) {
            if (const Cell& cell = cells[index]; cell.measured > 0) {
                profile[index] = profile[index].value_or(0) + cell.integral / cell.measured * cell.recorded / seconds;
            }
        }
    }
    return profile;
}

std::optional<Stretch> Scope::stretchWhere(const std::function<bool(std::size_t)>& holds) const
{
    Stretch best;
    int bestScore = 0;
    int score = 0;
    std::size_t first = 0;
    double held = 0;
    for (std::size_t index = 0; index < windows_; ++index) {
        const bool here = holds(index);
        held += here ? 1 : 0;
        score += here ? 1 : -costOfInterruption;
        if (score < 0) {
            score = 0;
            first = index + 1;
        } else if (here && score >= bestScore) {
            bestScore = score;
            best = {first, index + 1, {window(first).from, window(index).to}};
        }
    }
    if (best.range.length() < shortestStretch || held < leastShareOfRange * static_cast<double>(windows_)) {
        return std::nullopt;
    }
    return best;
}

std::string Scope::whyMissing(std::string_view metricId, std::string_view what) const
{
    for (const SeriesInfo* info : series(metricId)) {
        const auto point = snapshot_.at(info->id, range_.to);
        if (point && point->reading.gap() != nullptr) {
            return fmt::format("{} could not be read ({})", what, describe(*point->reading.gap()));
        }
    }
    return fmt::format("{} was not recorded", what);
}

std::string Scope::nameOf(const Subject& subject) const
{
    const auto named = [](const auto* task, std::string_view otherwise, TaskId id) {
        return fmt::format("{} ({})", task != nullptr && !task->name.empty() ? task->name : otherwise, id.id);
    };
    if (subject.thread) {
        return named(directory().thread(subject.thread), "thread", subject.thread);
    }
    if (subject.process) {
        return named(directory().process(subject.process), "process", subject.process);
    }
    const DeviceInfo* device = directory().device(subject.device);
    return device != nullptr ? fmt::format("GPU {}", device->index) : subject.device;
}

bool hasValues(const Profile& profile)
{
    return std::ranges::any_of(profile, [](const auto& value) { return value.has_value(); });
}

std::optional<double> meanOver(const Profile& profile, const Stretch& stretch)
{
    double sum = 0;
    int count = 0;
    for (std::size_t index = stretch.first; index < stretch.end; ++index) {
        if (profile[index]) {
            sum += *profile[index];
            ++count;
        }
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::vector<SeriesId> idsOf(const SeriesList& list)
{
    std::vector<SeriesId> ids(list.size());
    std::ranges::transform(list, ids.begin(), &SeriesInfo::id);
    return ids;
}

} // namespace loadline
