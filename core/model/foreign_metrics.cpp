#include "core/model/foreign_metrics.h"

#include "core/model/resolution.h"
#include "core/model/text.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace loadline {
namespace {

constexpr std::size_t maxIdSize = 100;
constexpr std::size_t maxUnitSize = 20;
constexpr std::size_t maxLabelSize = 100;
constexpr std::size_t maxMeaningSize = 500;

constexpr std::string_view catalogueUnits[] = {
#define UNIT(enumerator, symbol, ...) symbol,
#include "core/model/catalogue.inc"
};

/// A deque never moves its elements.
struct ForeignStore {
    std::mutex mutex;
    std::deque<std::string> texts;
    std::deque<UnitInfo> units;
    std::deque<Metric> metrics;

    std::string_view keep(std::string_view text, std::size_t maxSize)
    {
        return texts.emplace_back(printable(text.substr(0, maxSize)));
    }

    std::string_view symbolOf(Unit unit) const
    {
        const auto index = static_cast<std::size_t>(unit);
        return index < std::size(catalogueUnits) ? catalogueUnits[index]
                                                 : units[index - std::size(catalogueUnits)].symbol;
    }

    Unit unitOf(std::string_view symbol)
    {
        if (const auto* known = std::ranges::find(catalogueUnits, symbol); known != std::end(catalogueUnits)) {
            return static_cast<Unit>(known - catalogueUnits);
        }
        const auto index = std::ranges::find(units, symbol, &UnitInfo::symbol) - units.begin();
        if (index == std::ssize(units)) {
            units.push_back({.symbol = keep(symbol, maxUnitSize)});
        }
        return static_cast<Unit>(std::ssize(catalogueUnits) + index);
    }
};

ForeignStore& foreignStore()
{
    static auto* const store = new ForeignStore; // Never freed: a thread stuck in a disk can outlive main().
    return *store;
}

/// In a CSV file, ids that start with "event." are those of events.
bool isPlainId(std::string_view id)
{
    return id.size() <= maxIdSize && id.find('.') != std::string_view::npos && id.front() >= 'a' &&
           id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string_view::npos &&
           !id.starts_with("event.");
}

/// Nothing that would end a cell or a heading, or start a spreadsheet's formula.
bool isPlainUnit(std::string_view symbol)
{
    return !symbol.empty() && symbol.size() <= maxUnitSize && symbol == printable(trimmed(symbol)) &&
           symbol.find_first_of(",;\"'[]<>=+@") == std::string_view::npos && symbol.front() != '-';
}

/// Null unless this Loadline has the track too, in that unit.
const Track* trackFor(std::string_view id, Unit unit)
{
    const auto metrics = allMetrics();
    const auto peer = std::ranges::find_if(metrics, [&](const Metric& each) {
        return each.track != nullptr && each.track->id == id && each.unit == unit;
    });
    return peer == metrics.end() ? nullptr : peer->track;
}

} // namespace

const Metric* ForeignMetrics::intern(const MetricDescription& description)
{
    ForeignStore& store = foreignStore();
    const std::scoped_lock lock(store.mutex);
    const auto hasItsId = [&](const Metric& each) {
        return each.id.text() == description.id && store.symbolOf(each.unit) == description.unit;
    };
    const auto same = std::ranges::find_if(store.metrics, [&](const Metric& each) {
        return hasItsId(each) && each.kind == description.kind && each.decimals == description.decimals &&
               each.scope == description.scope;
    });
    if (same != store.metrics.end()) {
        return &*same;
    }
    if (store.metrics.size() >= maxInAllFiles) {
        return nullptr;
    }
    const auto first = std::ranges::find_if(store.metrics, hasItsId);
    const MetricId id = first != store.metrics.end() ? first->id
                                                     : MetricId(store.keep(description.id, maxIdSize),
                                                                allMetrics().size() + store.metrics.size());
    const Unit unit = store.unitOf(description.unit);
    return &store.metrics.emplace_back(
        Metric{.id = id,
               .label = description.label.empty() ? id.text() : store.keep(description.label, maxLabelSize),
               .unit = unit,
               .kind = description.kind,
               .decimals = description.decimals,
               .scope = description.scope,
               .aggregation = description.aggregation,
               .track = trackFor(description.track, unit),
               .role = description.role,
               .meaning = store.keep(description.meaning, maxMeaningSize),
               .maximum = description.maximum});
}

void ForeignMetrics::describe(const MetricDescription& description)
{
    if (described_.size() >= maxInOneFile || described_.contains(description.id) ||
        findMetric(description.id) != nullptr || !isPlainId(description.id) || !isPlainUnit(description.unit) ||
        description.decimals < 0 || description.decimals > maxDecimals) {
        return;
    }
    if (const Metric* added = intern(description)) {
        described_.emplace(added->id.text(), added);
    }
}

const Metric* ForeignMetrics::find(std::string_view id)
{
    if (const Metric* known = findMetric(id)) {
        return known;
    }
    if (const auto found = described_.find(id); found != described_.end()) {
        return found->second;
    }
    if (skipped_.size() < maxInOneFile) {
        skipped_.emplace(id.substr(0, maxIdSize));
    }
    return nullptr;
}

const Metric& ForeignMetrics::metricAt(std::size_t index)
{
    const std::scoped_lock lock(foreignStore().mutex);
    return foreignStore().metrics.at(index);
}

const UnitInfo& ForeignMetrics::unitAt(std::size_t index)
{
    const std::scoped_lock lock(foreignStore().mutex);
    return foreignStore().units.at(index);
}

} // namespace loadline
