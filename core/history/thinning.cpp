#include "core/history/thinning.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace loadline {
namespace {

constexpr int partsOfExtent = 32;

struct Candidate {
    Roster::Task task;
    TimeRange life;
    double width = 0;
    std::size_t place = std::numeric_limits<std::size_t>::max(); ///< The best that any ranking gives it.
};

/// A score for each of some candidates, by their index.
using Ranking = std::unordered_map<std::size_t, double>;

/// The candidates are in order of their tasks.
std::optional<std::size_t> indexOf(const std::vector<Candidate>& candidates, const Roster::Task& task)
{
    const auto found = std::ranges::lower_bound(candidates, task, {}, &Candidate::task);
    return found != candidates.end() && found->task == task ? std::optional<std::size_t>(found - candidates.begin())
                                                            : std::nullopt;
}

/// Lets `ranking` fill one place in every `stride`.
void awardPlaces(std::vector<Candidate>& candidates, const Ranking& ranking, std::size_t stride)
{
    std::vector<std::pair<std::size_t, double>> scores(ranking.begin(), ranking.end());
    std::ranges::sort(scores, std::greater(), [&](const auto& entry) {
        return std::tuple(entry.second, candidates[entry.first].width, entry.first);
    });
    for (std::size_t rank = 0; rank < scores.size(); ++rank) {
        std::size_t& place = candidates[scores[rank].first].place;
        place = std::min(place, (rank + 1) * stride);
    }
}

std::map<const Metric*, Ranking> peaksOf(const std::vector<Candidate>& candidates, const Directory& directory,
                                         const Pyramid& pyramid)
{
    constexpr MetricId peakBetweenTicks = "process.memory.peak";
    std::map<const Metric*, Ranking> peaks;
    pyramid.forEachMaximum([&](SeriesId id, double maximum) {
        const SeriesInfo* series = maximum > 0 ? directory.series(id) : nullptr;
        if (series == nullptr ||
            (series->metric->role != Metric::Role::Line && series->metric->id != peakBetweenTicks)) {
            return;
        }
        if (const auto index = indexOf(candidates, {series->subject.process, series->subject.thread})) {
            double& peak = peaks[series->metric][*index];
            peak = std::max(peak, maximum);
        }
    });
    return peaks;
}

} // namespace

std::vector<Roster::Task> leastNotableTasks(const Roster& roster, const Pyramid& pyramid, TimeRange extent,
                                            std::size_t count)
{
    std::vector<Candidate> candidates;
    Ranking widths;
    for (const auto& [task, life] : roster.exited()) {
        constexpr std::chrono::seconds glimpse{1}; // So that age still ranks the tasks that were seen only once.
        const double width = toSeconds(life.length() + glimpse) / toSeconds(extent.to - life.from + glimpse);
        widths[candidates.size()] = width;
        candidates.push_back({task, life, width});
    }

    // Half of the places go by width, a quarter by the highest peaks, and a quarter by the peaks of each part.
    awardPlaces(candidates, widths, 2);
    const auto peaks = peaksOf(candidates, roster.current(), pyramid);
    const Nanoseconds partWidth = cellWidth(extent.length(), partsOfExtent);
    std::map<std::pair<const Metric*, std::int64_t>, Ranking> peaksByPart;
    for (const auto& [which, ranking] : peaks) {
        awardPlaces(candidates, ranking, 4 * peaks.size());
        for (const auto& [index, peak] : ranking) {
            peaksByPart[{which, candidates[index].life.to / partWidth}][index] = peak;
        }
    }
    for (const auto& [part, ranking] : peaksByPart) {
        awardPlaces(candidates, ranking, 4 * peaksByPart.size());
    }
    // A process takes its threads with it, so it must not go before them.
    for (const Candidate& thread : candidates) {
        if (const auto process = indexOf(candidates, {thread.task.first, {}})) {
            candidates[*process].place = std::min(candidates[*process].place, thread.place);
        }
    }

    std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
        return std::pair(each.place, static_cast<bool>(each.task.second));
    });
    std::vector<Roster::Task> tasks;
    for (std::size_t index = count; index < candidates.size(); ++index) {
        tasks.push_back(candidates[index].task);
    }
    return tasks;
}

} // namespace loadline
