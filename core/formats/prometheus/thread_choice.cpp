#include "core/formats/prometheus/thread_choice.h"

#include <cmath>
#include <vector>

namespace loadline::prometheus {
namespace {

constexpr double smoothingSeconds = 10;
constexpr double holdersLead = 10; ///< Percentage points.

} // namespace

void ThreadChoice::note(TaskId thread, std::optional<double> cpu, Nanoseconds span)
{
    const auto [entry, isNew] = threads_.try_emplace(thread);
    double& load = entry->second.load;
    if (cpu) {
        // The first threads start from their first reading. A later one has to earn its place.
        const double weight = isNew && !anyChosen_ ? 1 : -std::expm1(-toSeconds(span) / smoothingSeconds);
        load += (*cpu - load) * weight;
    }
}

void ThreadChoice::choose()
{
    std::vector<std::pair<double, TaskId>> ranking;
    ranking.reserve(threads_.size());
    for (auto& [id, thread] : threads_) {
        ranking.emplace_back(-thread.load - (thread.chosen ? holdersLead : 0), id);
        thread.chosen = false;
    }
    const std::size_t places = std::min(cap_, ranking.size());
    std::ranges::nth_element(ranking, ranking.begin() + static_cast<std::ptrdiff_t>(places));
    ranking.resize(places);
    for (const auto& [score, id] : ranking) {
        threads_.at(id).chosen = true;
    }
    anyChosen_ = places > 0;
}

bool ThreadChoice::chosen(TaskId thread) const
{
    const auto found = threads_.find(thread);
    return found != threads_.end() && found->second.chosen;
}

} // namespace loadline::prometheus
