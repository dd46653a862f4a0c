#include "core/collect/query_budget.h"

#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr double budgetShare = 0.04; // With ticks that come early, that is still under 5 %.
constexpr Nanoseconds shortestTick = 100ms;
constexpr Nanoseconds longestQueryPeriod = 60s;
constexpr Nanoseconds tickJitter = 20ms; // A tick that comes this much early still counts as on time.
constexpr Nanoseconds slowQuery = 10ms;
constexpr std::size_t costsKept = 3;

} // namespace

double QueryBudget::claim(const void* owner, std::vector<Claim> claims)
{
    const std::scoped_lock lock(mutex_);
    claims_.erase(owner);
    if (!claims.empty()) {
        claims_.emplace(owner, std::move(claims));
    }
    std::vector<Claim> all;
    double weights = 0;
    for (const auto& entry : claims_) {
        for (const Claim& each : entry.second) {
            all.push_back(each);
            weights += each.weight;
        }
    }
    std::ranges::sort(all, {}, [](const Claim& each) { return each.demand / each.weight; });
    double left = budgetShare;
    for (const Claim& each : all) {
        if (each.demand > left * each.weight / weights) {
            return left / weights;
        }
        left -= each.demand;
        weights -= each.weight;
    }
    return 1;
}

QueryPacer::QueryPacer(std::shared_ptr<const Clock> clock, std::shared_ptr<QueryBudget> budget)
    : clock_(std::move(clock)), budget_(std::move(budget))
{
}

QueryPacer::~QueryPacer()
{
    budget_->claim(this, {});
}

void QueryPacer::beginTick(Nanoseconds interval)
{
    interval_ = std::max(interval, shortestTick);
    allowance_ = interval_ / 5;

    std::vector<QueryBudget::Claim> claims;
    for (const auto& [key, entry] : entries_) {
        if (entry.wanted) {
            claims.push_back({demandOf(entry), entry.kind.weight});
        }
    }
    const double sharePerWeight = budget_->claim(this, std::move(claims));
    for (auto& [key, entry] : entries_) {
        if (!std::exchange(entry.wanted, false)) {
            continue;
        }
        const double share = sharePerWeight * entry.kind.weight;
        entry.period = demandOf(entry) <= share
                           ? entry.kind.shortestPeriod
                           : std::min(std::chrono::duration_cast<Nanoseconds>(entry.cost / share), longestQueryPeriod);
        logPace(key, entry);
        if (entry.last && !entry.kind.glimpse) {
            // A series is stale after about two of its periods, so it slows down in smaller steps than that.
            entry.period = std::min(entry.period, std::max(entry.announced, interval_) * 7 / 4);
        }
    }
}

void QueryPacer::restart()
{
    for (auto& item : entries_) {
        item.second.last.reset();
    }
}

QueryPacer::Entry& QueryPacer::entryFor(const std::string& device, const QueryKind& kind)
{
    const Entry fresh{.kind = kind, .period = kind.shortestPeriod, .cost = kind.expectedCost};
    Entry& entry = entries_.try_emplace({device, kind.name}, fresh).first->second;
    entry.wanted = true;
    return entry;
}

double QueryPacer::demandOf(const Entry& entry) const
{
    return static_cast<double>(entry.cost.count()) /
           static_cast<double>(std::max(entry.kind.shortestPeriod, interval_).count());
}

/// Costs vary from call to call, so only a change by a factor of three counts.
void QueryPacer::logPace(const Key& key, Entry& entry) const
{
    const Nanoseconds period = std::max(entry.period, interval_);
    const Nanoseconds before = std::max({entry.logged, entry.kind.shortestPeriod, interval_});
    if (period >= before * 3 || period * 3 <= before) {
        entry.logged = period;
        log::info(fmt::format("GPU {}: reading {} takes {:.1f} ms, and is now done every {} ms", key.first, key.second,
                              std::chrono::duration<double, std::milli>(entry.cost).count(), period / 1ms));
    }
}

bool QueryPacer::isDue(const Entry& entry, Nanoseconds now) const
{
    // Slow queries are spread over the ticks, or together they would make the quick ones late.
    if (entry.cost >= slowQuery && allowance_ <= 0ns) {
        return false;
    }
    return !entry.last || now + std::min(tickJitter, entry.period / 10) >= *entry.last + entry.period;
}

void QueryPacer::record(Entry& entry, Nanoseconds start)
{
    const Nanoseconds cost = clock_->monotonic() - start;
    if (entry.cost >= slowQuery) {
        allowance_ -= cost;
    }
    entry.last = start;
    entry.announced = std::max(entry.period, std::exchange(entry.heldBack, 0ns));
    if (entry.recentCosts.size() == costsKept) {
        entry.recentCosts.erase(entry.recentCosts.begin());
    }
    entry.recentCosts.push_back(cost);
    // The median, so that one stalled call does not silence a series.
    auto sorted = entry.recentCosts;
    std::ranges::sort(sorted);
    entry.cost = sorted[(sorted.size() - 1) / 2];
}

} // namespace loadline
