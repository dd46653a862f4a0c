#include "core/formats/prometheus/names.h"

#include "core/model/frame.h"

#include <algorithm>

namespace loadline::prometheus {
namespace {

/// The catalogue speaks in percentages.
std::string helpFor(const Metric& metric)
{
    std::string help(metric.meaning);
    if (metric.unit == Unit::Percent && help.starts_with("100 ")) {
        help.erase(1, 2);
    }
    return help;
}

Family makeFamily(const Metric& metric)
{
    const UnitInfo& unit = infoOf(metric.unit);
    const auto suffix = [](std::string_view name) { return name.empty() ? "" : "_" + std::string(name); };
    std::string stem = "loadline_" + std::string(metric.id.text());
    std::ranges::replace(stem, '.', '_');

    Family family;
    family.metric = &metric;
    family.name = stem + suffix(unit.baseUnit);
    family.help = helpFor(metric);
    family.multiplier = unit.multiplier;
    family.divisor = unit.divisor;
    if (metric.kind == Metric::Kind::Total && !family.name.ends_with("_total")) {
        family.name += "_total";
    }
    if (metric.kind == Metric::Kind::Rate && unit.integralBaseUnit && !metric.total) {
        family.integralName = stem + suffix(*unit.integralBaseUnit) + "_total";
        family.integralHelp = family.help + " Summed over time: its rate is the mean of " + family.name + ".";
    }
    return family;
}

} // namespace

std::span<const Family> allFamilies()
{
    static const std::vector<Family> families = [] {
        std::vector<Family> made;
        for (const Metric& metric : allMetrics()) {
            if (!holdsTimes(metric) && metric.scope != Metric::Scope::Checkpoint) {
                made.push_back(makeFamily(metric));
            }
        }
        return made;
    }();
    return families;
}

const Family* familyOf(const Metric& metric)
{
    const auto families = allFamilies();
    const auto found = std::ranges::lower_bound(families, &metric, {}, &Family::metric);
    return found != families.end() && found->metric == &metric ? &*found : nullptr;
}

const Family* familyNamed(std::string_view name)
{
    const auto families = allFamilies();
    const auto found = std::ranges::find(families, name, &Family::name);
    return found == families.end() ? nullptr : &*found;
}

} // namespace loadline::prometheus
