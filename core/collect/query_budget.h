#pragma once

#include "core/platform/system/clock.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace loadline {

/// A group of calls into a GPU driver that are made together. A collector declares each of its kinds as a constant:
///
///     constexpr QueryKind fdinfoQuery{.name = "fdinfo", .shortestPeriod = 500ms, .weight = 3};
struct QueryKind {
    std::string_view name;        ///< A literal, unique within the collector. The log shows it.
    Nanoseconds shortestPeriod{}; ///< Zero for every tick.
    double weight = 1;            ///< Its claim on the budget, when that is short.
    Nanoseconds expectedCost{};   ///< Until it has been timed.
    bool glimpse = false;         ///< Its answer says nothing of the time between readings.
};

/// The share of the time that all GPU collectors together may spend in their drivers. Cheap queries keep their pace,
/// and the costly ones split what is left by weight. Safe from any thread. Collectors use it through a QueryPacer.
class QueryBudget {
public:
    struct Claim {
        double demand = 0; ///< The share of the time that the query would take at its full pace.
        double weight = 1;
    };

    /// Replaces the owner's claims, and returns the largest share of the time that a claim of weight 1 may take.
    double claim(const void* owner, std::vector<Claim> claims);

private:
    std::mutex mutex_;
    std::map<const void*, std::vector<Claim>> claims_;
};

/// Gives each of one collector's queries its own pace on each device: as often as is useful, within the budget.
class QueryPacer {
public:
    QueryPacer(std::shared_ptr<const Clock> clock, std::shared_ptr<QueryBudget> budget);
    QueryPacer(const QueryPacer&) = delete;
    QueryPacer& operator=(const QueryPacer&) = delete;
    ~QueryPacer();

    /// Works out the paces from the costs so far. Call it first on every tick. A query that run() was not asked for
    /// on the previous tick claims nothing.
    void beginTick(Nanoseconds interval);
    /// Makes every query due.
    void restart();

    /// If the query is due, times `ask` and returns the period that its answer stands for, which goes into the
    /// `Method` of its measurements.
    std::optional<Nanoseconds> run(const std::string& device, const QueryKind& kind, const auto& ask)
    {
        Entry& entry = entryFor(device, kind);
        const Nanoseconds start = clock_->monotonic();
        if (!isDue(entry, start)) {
            entry.heldBack = entry.last ? start - *entry.last + interval_ : Nanoseconds{};
            return std::nullopt;
        }
        ask();
        record(entry, start);
        return entry.announced;
    }

private:
    using Key = std::pair<std::string, std::string_view>; ///< The device, and the kind's name.

    struct Entry {
        QueryKind kind;
        Nanoseconds period{};
        Nanoseconds announced{}; ///< With the last answer.
        Nanoseconds heldBack{};  ///< From the last answer to the tick after the last one that was skipped.
        Nanoseconds logged{};    ///< The period that the log last gave.
        Nanoseconds cost{};
        std::vector<Nanoseconds> recentCosts;
        std::optional<Nanoseconds> last;
        bool wanted = false; ///< Since the last beginTick().
    };

    Entry& entryFor(const std::string& device, const QueryKind& kind);
    double demandOf(const Entry& entry) const;
    void logPace(const Key& key, Entry& entry) const;
    bool isDue(const Entry& entry, Nanoseconds now) const;
    void record(Entry& entry, Nanoseconds start);

    std::shared_ptr<const Clock> clock_;
    std::shared_ptr<QueryBudget> budget_;
    std::map<Key, Entry> entries_;
    Nanoseconds interval_{};
    Nanoseconds allowance_{}; ///< What slow queries may still take of this tick.
};

} // namespace loadline
