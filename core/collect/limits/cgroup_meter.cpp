#include "core/collect/limits/cgroup_meter.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr Method cgroupMethod{"cgroup", limitsPeriod};

/// Counts periods, since the throttled time adds up over CPUs and can exceed the time that passed.
Reading throttledShare(CpuPeriods before, CpuPeriods after)
{
    const auto elapsed = static_cast<double>(after.elapsed - before.elapsed);
    const auto throttled = static_cast<double>(after.throttled - before.throttled);
    if (elapsed < 0 || throttled < 0) {
        return Gap{GapReason::Failed, "the cgroup's counters started again", {}};
    }
    return elapsed == 0 ? 0.0 : std::min(100.0, 100 * throttled / elapsed);
}

/// Of equal limits the outermost, which its other members draw on too. Null if no group has a limit.
template <typename Read>
const Cgroup* tightest(const Lineage& lineage, Read limitOf)
{
    const Cgroup* found = nullptr;
    double lowest = 0;
    for (const Cgroup& group : lineage.groups) {
        const std::optional<Reading>& limit = limitOf(group);
        if (limit && limit->value() && (found == nullptr || limit->value() < lowest)) {
            found = &group;
            lowest = *limit->value();
        }
    }
    return found;
}

} // namespace

void tighten(std::optional<Reading>& limit, const std::optional<Reading>& other)
{
    if (other && (!limit || other->value() < limit->value())) { // No value sorts below every value.
        limit = other;
    }
}

void CgroupMeter::beginRound(bool baseline)
{
    for (auto* states : {&cpu_, &memory_}) {
        std::erase_if(*states, [baseline](const auto& entry) { return baseline || !entry.second.read; });
        for (auto& [path, state] : *states) {
            state.read = state.reported = false;
        }
    }
}

Allowance CgroupMeter::measure(const Lineage& cpu, const Lineage& memory, Batch& batch)
{
    Allowance allowance;
    measureCpu(cpu, allowance, batch);
    measureMemory(memory, allowance, batch);
    return allowance;
}

CgroupMeter::State& CgroupMeter::readCpu(const Cgroup& group)
{
    State& state = cpu_[group.path];
    if (std::exchange(state.read, true)) {
        return state;
    }
    state.limit = readCpuQuota(root_, group);
    state.throttled.reset();
    const auto before = std::exchange(state.periods, std::nullopt);
    if (!state.limit) {
        return state;
    }
    const auto periods = readCpuPeriods(root_, group);
    if (!periods) {
        state.throttled = gapForCgroupFile("cpu.stat", periods.error());
        return state;
    }
    state.periods = *periods;
    if (before) {
        state.throttled = throttledShare(*before, *periods);
        state.everThrottled |= state.throttled->value() > 0.0;
    }
    return state;
}

CgroupMeter::State& CgroupMeter::readMemory(const Cgroup& group)
{
    State& state = memory_[group.path];
    if (!std::exchange(state.read, true)) {
        state.limit = readMemoryLimit(root_, group);
    }
    return state;
}

void CgroupMeter::measureCpu(const Lineage& lineage, Allowance& allowance, Batch& batch)
{
    if (lineage.gap) {
        allowance.quotaUnknown = true;
        batch.add("cgroup.cpu.quota", {.part = lineage.path}, *lineage.gap, cgroupMethod);
    }
    const Cgroup* binding = tightest(lineage, [this](const Cgroup& group) -> auto& { return readCpu(group).limit; });
    for (const Cgroup& group : lineage.groups) {
        State& state = readCpu(group);
        if (!state.limit) {
            continue;
        }
        const auto percent = state.limit->value();
        if (percent) {
            allowance.quotas.push_back({group.path, *percent / 100});
        } else {
            allowance.quotaUnknown = true;
        }
        // A wider quota further up binds too when others use it up.
        if ((&group == binding || state.everThrottled || !percent) && !std::exchange(state.reported, true)) {
            batch.add("cgroup.cpu.quota", {.part = group.path}, *state.limit, cgroupMethod);
            if (state.throttled) {
                batch.add("cgroup.cpu.throttled", {.part = group.path}, *state.throttled, cgroupMethod);
            }
        }
    }
}

void CgroupMeter::measureMemory(const Lineage& lineage, Allowance& allowance, Batch& batch)
{
    if (lineage.gap) {
        allowance.memory = *lineage.gap;
        batch.add("cgroup.memory.limit", {.part = lineage.path}, *lineage.gap, cgroupMethod);
    }
    const Cgroup* binding = tightest(lineage, [this](const Cgroup& group) -> auto& { return readMemory(group).limit; });
    for (const Cgroup& group : lineage.groups) {
        State& state = readMemory(group);
        tighten(allowance.memory, state.limit);
        if (state.limit && (&group == binding || state.limit->gap()) && !std::exchange(state.reported, true)) {
            batch.add("cgroup.memory.limit", {.part = group.path}, *state.limit, cgroupMethod);
            batch.add("cgroup.memory.used", {.part = group.path}, readMemoryUsed(root_, group), cgroupMethod);
        }
    }
}

} // namespace loadline
