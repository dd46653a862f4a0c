#include "core/alerts/alert_rule.h"

#include "core/model/program_names.h"
#include "core/model/text.h"
#include "core/platform/process/process_names.h"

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
    if (rule.ofLimit && !rule.metric->limit) {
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
    return rule.metric->unit == Unit::Bytes ? std::optional(100.0) : std::nullopt;
}

bool hasDevices(const Metric& metric)
{
    return metric.isOfGpu() || metric.scope == Metric::Scope::Socket;
}

bool hasProcesses(const Metric& metric)
{
    using enum Metric::Scope;
    return metric.scope == Process || metric.scope == GpuProcess || metric.scope == Tree || metric.scope == Thread;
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
