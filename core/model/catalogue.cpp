#include "core/model/foreign_metrics.h"
#include "core/model/metric.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr UnitInfo unitTable[] = {
#define UNIT(enumerator, symbol_, baseUnit_, ...) {.symbol = (symbol_), .baseUnit = (baseUnit_), __VA_ARGS__},
#include "core/model/catalogue.inc"
};

constexpr Track trackTable[] = {
#define TRACK(id_, title_, subsystem_, layout_, ...)                                                                   \
    {.id = (id_), .title = (title_), .subsystem = Subsystem::subsystem_, .layout = Track::Layout::layout_, __VA_ARGS__},
#include "core/model/catalogue.inc"
};

consteval const Track* trackNamed(std::string_view id)
{
    // With a misspelt id this reads past the table, which does not compile.
    const Track* track = trackTable;
    while (!id.empty() && track->id != id) {
        ++track;
    }
    return id.empty() ? nullptr : track;
}

// clang-format off
constexpr Metric metricTable[] = {
#define METRIC(id_, label_, unit_, kind_, decimals_, scope_, aggregation_, track_, role_, meaning_, ...) \
    {.id = (id_), .label = (label_), .unit = Unit::unit_, .kind = Metric::Kind::kind_, .decimals = (decimals_), \
     .scope = Metric::Scope::scope_, .aggregation = Metric::Aggregation::aggregation_, .track = trackNamed(track_), \
     .role = Metric::Role::role_, .meaning = (meaning_), __VA_ARGS__},
#include "core/model/catalogue.inc"
};
// clang-format on

} // namespace

const UnitInfo& infoOf(Unit unit)
{
    const auto index = static_cast<std::size_t>(unit);
    return index < std::size(unitTable) ? unitTable[index] : ForeignMetrics::unitAt(index - std::size(unitTable));
}

std::string_view symbolOf(Unit unit)
{
    return infoOf(unit).symbol;
}

std::span<const Metric> allMetrics()
{
    return metricTable;
}

std::span<const Track> allTracks()
{
    return trackTable;
}

const Metric& metric(MetricId id)
{
    const std::size_t index = id.index();
    return index < std::size(metricTable) ? metricTable[index]
                                          : ForeignMetrics::metricAt(index - std::size(metricTable));
}

const Metric* findMetric(std::string_view id)
{
    const auto found = std::ranges::find(metricTable, id, [](const Metric& each) { return each.id.text(); });
    return found == std::end(metricTable) ? nullptr : found;
}

} // namespace loadline
