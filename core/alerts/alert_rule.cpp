#include "core/alerts/alert_rule.h"

#include "core/model/program_names.h"
#include "core/model/text.h"
#include "core/platform/process/process_names.h"

#include <array>
#include <cmath>

namespace loadline {

std::optional<RuleFault> faultOf(const AlertRule& rule)
{
    if (rule.kind == AlertRule::Kind::Exit) {
        return std::nullopt;
    }
    if (rule.metric == nullptr) {
        return RuleFault::NoMetric;
    }
    if (rule.ofLimit && limitOf(*rule.metric) == nullptr) {
        return RuleFault::NoLimit;
    }
    if (!std::isfinite(rule.threshold) || rule.threshold < 0) {
        return RuleFault::BadThreshold;
    }
    if (rule.hold < Nanoseconds{0} || rule.hold > AlertRule::longestHold) {
        return RuleFault::BadHold;
    }
    if (rule.kind == AlertRule::Kind::Below) {
        return rule.threshold == 0 ? std::optional(RuleFault::NeverBelow) : std::nullopt;
    }
    const auto ceiling = ceilingOf(rule);
    return ceiling && rule.threshold >= *ceiling ? std::optional(RuleFault::NeverAbove) : std::nullopt;
}

std::optional<double> ceilingOf(const AlertRule& rule)
{
    if (!rule.ofLimit) {
        return rule.metric->maximum;
    }
    // A size cannot be exceeded; a power limit, a quota or an estimated peak can.
    return rule.metric->unit == "B" ? std::optional(100.0) : std::nullopt;
}

const Metric* limitOf(const Metric& metric)
{
    static constexpr auto limits = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"gpu.memory.used", "gpu.memory.total"},
        {"gpu.memory.free", "gpu.memory.total"},
        {"process.gpu.memory", "gpu.memory.total"},
        {"gpu.memory.system.used", "gpu.memory.system.total"},
        {"process.gpu.memory.system", "gpu.memory.system.total"},
        {"gpu.power", "gpu.power.limit"},
        {"dram.total", "dram.peak"},
        {"dram.read", "dram.peak"},
        {"dram.write", "dram.peak"},
        {"memory.used", "memory.total"},
        {"memory.available", "memory.total"},
        {"process.memory.rss", "memory.total"},
        {"swap.used", "swap.total"},
        {"cgroup.memory.used", "cgroup.memory.limit"},
        {"tree.cpu", "tree.cpu.limit"},
    });
    for (const auto& [bounded, limit] : limits) {
        if (bounded == metric.id) {
            return findMetric(limit);
        }
    }
    return nullptr;
}

bool hasDevices(const Metric& metric)
{
    return metric.id.starts_with("gpu.") || metric.id.starts_with("process.gpu.") || metric.id.starts_with("dram.");
}

bool hasProcesses(const Metric& metric)
{
    return metric.id.starts_with("process.") || metric.id.starts_with("tree.") || metric.id.starts_with("thread.");
}

bool coversProcess(const AlertRule& rule, const ProcessInfo* process)
{
    if (rule.process.empty() || process == nullptr) {
        return rule.process.empty();
    }
    // Only watched processes have their command lines recorded.
    return parseNumber<Pid>(rule.process) == process->id.id ||
           processIsNamed(rule.process, process->name, process->commandLine) ||
           (process->commandLine.empty() && isCutFrom(process->name, rule.process, {}));
}

} // namespace loadline
