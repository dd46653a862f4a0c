#include "core/analysis/range_totals.h"

#include <algorithm>

namespace loadline {
namespace {

using Group = std::vector<const RangeSeries*>;

/// A process moves nothing before it starts or after it ends, so only a gap makes its share incomplete.
Reading sumOf(const Group& group, TimeRange range, bool lacksMembers)
{
    std::optional<double> sum;
    Qualifier qualifier = lacksMembers ? Qualifier::LowerBound : Qualifier::None;
    Reading missing = Gap{GapReason::Failed, "there is no reading", {}};
    for (const RangeSeries* each : group) {
        if (each->summary.count > 0) {
            sum = sum.value_or(0) + each->integral();
        } else if (each->gap) {
            missing = *each->gap;
        }
        const bool partial = each->series.subject.process ? each->summary.hasGap : each->coversPartOf(range);
        if (qualifier == Qualifier::None) {
            qualifier = partial ? Qualifier::LowerBound : each->summary.qualifier;
        }
    }
    return sum ? Reading(*sum, qualifier) : missing;
}

bool isTotalled(const NamedSeries& series)
{
    const Metric& what = *series.metric;
    if (!series.subject.part.empty() || what.scope == Metric::Scope::Process) {
        return false;
    }
    if (what.scope == Metric::Scope::Socket && series.subject.hasDevice()) {
        return false;
    }
    return what.id == "gpu.power" || (what.unit == Unit::BytesPerSecond && what.kind == Metric::Kind::Rate);
}

MetricId metricOf(Ranking ranking)
{
    switch (ranking) {
    case Ranking::Cpu:
        return "process.cpu";
    case Ranking::PeakMemory:
    case Ranking::MemoryGrowth:
        return "process.memory.rss";
    case Ranking::Gpu:
        return "process.gpu.utilization";
    case Ranking::GpuMemory:
        return "process.gpu.memory";
    case Ranking::ThreadCpu:
        break;
    }
    return "thread.cpu";
}

} // namespace

std::vector<RangeTotal> totalsOf(const RangeStatistics& statistics)
{
    // The catalogue is one array, so its addresses are in its order.
    std::map<const Metric*, std::map<std::string, Group>> groups;
    for (const RangeSeries& each : statistics.series) {
        if (isTotalled(each.series)) {
            groups[each.series.metric][each.series.subject.device].push_back(&each);
        }
    }
    std::vector<RangeTotal> totals;
    const auto add = [&](const Metric* what, const std::string& device, const Group& group) {
        const Reading amount = sumOf(group, statistics.range, statistics.incomplete.contains(what));
        totals.push_back({what, device, amount});
    };
    for (const auto& [what, devices] : groups) {
        if (devices.size() > 1) {
            Group all;
            for (const auto& [device, group] : devices) {
                all.insert(all.end(), group.begin(), group.end());
            }
            add(what, {}, all);
        }
        for (const auto& [device, group] : devices) {
            add(what, device, group);
        }
    }
    return totals;
}

std::vector<const RangeSeries*> topConsumers(const RangeStatistics& statistics, Ranking ranking, std::size_t count)
{
    const Metric* wanted = &metric(metricOf(ranking));
    const auto score = [&](const RangeSeries* each) {
        if (ranking == Ranking::MemoryGrowth) {
            return each->growth.rise;
        }
        return wanted->kind == Metric::Kind::Rate ? each->integral() : each->summary.maximum;
    };
    Group top;
    for (const RangeSeries& each : statistics.series) {
        if (each.series.metric == wanted && each.summary.count > 0 && score(&each) > 0) {
            top.push_back(&each);
        }
    }
    std::ranges::stable_sort(top, std::greater(), score);
    top.resize(std::min(top.size(), count));
    return top;
}

} // namespace loadline
