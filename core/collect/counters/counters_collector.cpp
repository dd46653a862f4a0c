#include "core/collect/counters/counters_collector.h"

#include "core/collect/counters/process_counters.h"

#include <map>

namespace loadline {
namespace {

constexpr std::size_t cyclesIndex = 0;
constexpr std::size_t instructionsIndex = 1;
static_assert(hardwareEvents[cyclesIndex].name == "cycles" && hardwareEvents[instructionsIndex].name == "instructions");

Reading instructionsPerCycle(const Reading& instructions, const Reading& cycles)
{
    if (!cycles.value() || !instructions.value()) {
        return cycles.value() ? instructions : cycles;
    }
    if (*cycles.value() == 0) {
        return Gap{GapReason::Asleep, "the process did not run", {}};
    }
    const bool exact = cycles.qualifier() == Qualifier::None && instructions.qualifier() == Qualifier::None;
    return {*instructions.value() / *cycles.value(), exact ? Qualifier::None : Qualifier::Approximate};
}

class CountersCollector final : public Collector {
public:
    CountersCollector(Machine machine, CounterCalls calls) : machine_(std::move(machine)), calls_(std::move(calls)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        if (!support_) {
            support_ = probeCounters(machine_.root, calls_);
        }
        // Those no longer watched give their descriptors back before new ones are opened.
        std::map<TaskId, ProcessCounters> kept;
        for (const WatchedProcess& process : tick.watched) {
            kept.insert(processes_.extract(process.id));
        }
        processes_ = std::move(kept);

        SourceStatus status = support_->status;
        for (const WatchedProcess& process : tick.watched) {
            ProcessCounters& counters =
                processes_.try_emplace(process.id, machine_.root, calls_, *support_, process.id).first->second;
            report(process.id, counters.read(machine_, calls_), batch);
            if (const auto& problem = counters.problem()) {
                status = SourceStatus::from("counters", {GapReason::Partial, problem->detail, problem->remedy});
            }
            if (counters.detached()) {
                processes_.erase(process.id);
            }
        }
        batch.statuses.push_back(std::move(status));
    }

private:
    void report(TaskId process, const ProcessCounters::Rates& rates, Batch& batch) const
    {
        const Method method{support_->userOnly ? "perf events, user mode only" : "perf events"};
        for (std::size_t index = 0; index < rates.size(); ++index) {
            const HardwareEvent& event = hardwareEvents[index];
            if (rates[index]) {
                batch.add(event.metric, {.process = process, .part = std::string(event.part)}, *rates[index], method);
            }
        }
        if (rates[instructionsIndex] && rates[cyclesIndex]) {
            batch.add("process.ipc", {.process = process},
                      instructionsPerCycle(*rates[instructionsIndex], *rates[cyclesIndex]), method);
        }
    }

    Machine machine_;
    CounterCalls calls_;
    std::optional<CounterSupport> support_;
    std::map<TaskId, ProcessCounters> processes_;
};

} // namespace

std::unique_ptr<Collector> makeCountersCollector(const Machine& machine)
{
    return makeCountersCollectorWith(machine, {});
}

std::unique_ptr<Collector> makeCountersCollectorWith(const Machine& machine, CounterCalls calls)
{
    return std::make_unique<CountersCollector>(machine, std::move(calls));
}

} // namespace loadline
