#include "core/collect/wddm/usage_meter.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace loadline::wddm {
namespace {

using namespace std::chrono_literals;

/// Running time can arrive in lumps, as pieces of work end. Windows resets a GPU that does not yield for 2 s.
constexpr Nanoseconds largestLump = 2s;
/// Larger values occur, and are faults of the counter. This is 7 years, or 2 PiB.
constexpr double largestValue = 0x1p51;

std::map<InstanceName, double> sumsOf(const std::vector<CounterValue>& values)
{
    std::map<InstanceName, double> sums;
    for (const CounterValue& each : values) {
        if (const auto name = parseInstanceName(each.instance)) {
            sums[*name] += static_cast<double>(each.value);
        }
    }
    return sums;
}

bool isPlausible(double value)
{
    return value >= 0 && value < largestValue;
}

std::map<std::pair<Luid, Pid>, double> bytesOf(const std::vector<CounterValue>& values)
{
    std::map<std::pair<Luid, Pid>, double> bytes;
    for (const auto& [name, value] : sumsOf(values)) {
        bytes[{name.luid, name.pid}] += value;
    }
    std::erase_if(bytes, [](const auto& entry) { return !isPlausible(entry.second); });
    return bytes;
}

/// With a gap on one side, the other side's value is only a lower bound.
Reading combine(const Reading& one, const Reading& other, const auto& operation)
{
    if (one.value() && other.value()) {
        return {operation(*one.value(), *other.value()), std::max(one.qualifier(), other.qualifier())};
    }
    const double known = one.value().value_or(other.value().value_or(0));
    return known > 0 ? Reading(known, Qualifier::LowerBound) : one.value() ? other : one;
}

void keepBusiest(Reading& busiest, const Reading& share)
{
    busiest = combine(busiest, share, [](double one, double other) { return std::max(one, other); });
}

void addMemory(const GpuCounterValues& values, std::map<Luid, AdapterUsage>& adapters)
{
    const auto nonLocal = bytesOf(values.nonLocal);
    const auto dedicated = bytesOf(values.dedicated);
    for (const auto& [key, local] : bytesOf(values.local)) {
        const auto& [luid, pid] = key;
        if (pid == 0 || !nonLocal.contains(key) || !dedicated.contains(key)) {
            continue;
        }
        auto& processes = adapters[luid].processes;
        const double resident = local + nonLocal.at(key);
        if (resident > 0 || processes.contains(pid)) {
            // Local and Non Local Usage are resident, but an integrated GPU calls system memory local. Dedicated Usage
            // is of the device's own memory alone, but counts what is committed there, resident or not.
            const double own = std::min(local, dedicated.at(key));
            processes[pid].memory = own;
            processes[pid].systemMemory = resident - own;
        }
    }
    for (const auto& [key, bytes] : bytesOf(values.adapterDedicated)) {
        adapters[key.first].memory = bytes;
    }
}

} // namespace

std::map<Luid, AdapterUsage> UsageMeter::advanceTo(const GpuCounterValues& values, Nanoseconds now)
{
    std::map<Luid, AdapterUsage> adapters;
    addEngines(values.runningTime, now, adapters);
    addMemory(values, adapters);
    readAt_ = now;
    return adapters;
}

void UsageMeter::addEngines(const std::vector<CounterValue>& runningTime, Nanoseconds now,
                            std::map<Luid, AdapterUsage>& adapters)
{
    static const Reading first = Gap{GapReason::Partial, "the counter has no earlier reading to compare with", {}};
    static const Reading jumped = Gap{GapReason::Failed, "Windows' GPU counter jumped", {}};

    auto earlier = std::exchange(engines_, {});
    std::map<std::tuple<Luid, unsigned, unsigned>, Reading> totals;
    for (const auto& [name, steps] : sumsOf(runningTime)) {
        AdapterUsage& adapter = adapters[name.luid];
        if (!name.engine || steps == 0) {
            continue;
        }
        CpuShare& counter = engines_[name] = earlier[name];
        if (!counter.started() && readAt_) {
            counter.restartAt({}, *readAt_);
        }
        const auto percent = isPlausible(steps)
                                 ? counter.advanceTo(100ns * static_cast<std::int64_t>(steps), now, 1, largestLump)
                                 : std::nullopt;
        const Reading share = !readAt_ ? first : percent && *percent < 100.001 ? Reading(*percent) : jumped;

        Reading& total = totals.try_emplace({name.luid, name.physical, *name.engine}, 0).first->second;
        total = combine(total, share, [](double one, double other) { return std::min(one + other, 100.0); });
        if (name.pid != 0) {
            ProcessUsage& process = adapter.processes[name.pid];
            keepBusiest(process.utilization, share);
            keepBusiest(process.engines.try_emplace(name.engineType, 0).first->second, share);
        }
    }
    for (const auto& [engine, total] : totals) {
        keepBusiest(adapters[std::get<0>(engine)].utilization, total);
    }
}

} // namespace loadline::wddm
