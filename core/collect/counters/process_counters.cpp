#include "core/collect/counters/process_counters.h"

#include "core/collect/process/proc_stat.h"
#include "core/model/reading.h"
#include "core/platform/perf/perf_event.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace loadline {
namespace {

/// How often one event happened in one interval, over the threads of a process.
class EventSum {
public:
    /// What a thread's counters gained in the interval: one counter for each type of core.
    void addThread(std::span<const PerfCount> gains);
    /// Approximate if the event had to take turns with others, and a gap if it never got one.
    Reading perSecond(Nanoseconds interval) const;
    /// A task's event is enabled only while the task is on a CPU.
    bool anyThreadRan() const { return enabled_ > Nanoseconds{0}; }

private:
    double count_ = 0;      ///< Scaled, of the threads that were counted.
    Nanoseconds counted_{}; ///< How long those threads were on a CPU.
    Nanoseconds enabled_{}; ///< How long all were.
    Nanoseconds running_{};
};

void EventSum::addThread(std::span<const PerfCount> gains)
{
    // On a hybrid CPU each counter runs only while the thread is on its type of core, which looks like multiplexing
    // but is none. So the raw counts are added, and the sum is scaled once (intel-hybrid.txt in perf's documentation).
    PerfCount sum;
    for (const PerfCount& gain : gains) {
        sum.count += gain.count;
        sum.running += gain.running;
        sum.enabled = std::max(sum.enabled, gain.enabled);
    }
    enabled_ += sum.enabled;
    running_ += std::min(sum.running, sum.enabled);
    if (sum.running > Nanoseconds{0}) {
        count_ += static_cast<double>(sum.count) * std::max(toSeconds(sum.enabled) / toSeconds(sum.running), 1.0);
        counted_ += sum.enabled;
    }
}

Reading EventSum::perSecond(Nanoseconds interval) const
{
    if (!anyThreadRan()) {
        return 0.0;
    }
    if (counted_ == Nanoseconds{0}) {
        return Gap{GapReason::Failed, "the event got no turn on the CPU's counters",
                   "If it lasts, stop other profilers, or free a counter with \"sudo sysctl kernel.nmi_watchdog=0\"."};
    }
    // The counters of a thread are read one after the other, so their times never quite agree.
    const bool multiplexed = toSeconds(running_) < 0.99 * toSeconds(enabled_);
    return {count_ * toSeconds(enabled_) / toSeconds(counted_) / toSeconds(interval),
            multiplexed ? Qualifier::Approximate : Qualifier::None};
}

constexpr int maxAttempts = 3;
/// User and system time are each rounded down to a tick, and are up to one more behind.
constexpr Nanoseconds cpuTimeSlack = 3 * clockTick;

Result<ProcStat> readStat(const FileRoot& root, TaskId process)
{
    auto stat = parseProcStat(root.read(fmt::format("/proc/{}/stat", process.id)));
    if (stat && stat->id != process) {
        return std::make_error_code(std::errc::no_such_process);
    }
    return stat;
}

std::optional<Nanoseconds> readCpuTime(const FileRoot& root, TaskId process)
{
    const auto stat = readStat(root, process);
    return stat ? std::optional(stat->cpu) : std::nullopt;
}

/// In rising order. An error if the process has gone, even if its id is in use again.
Result<std::vector<Pid>> listThreads(const FileRoot& root, TaskId process)
{
    const auto entries = root.listNumbered(fmt::format("/proc/{}/task", process.id));
    const auto stat = readStat(root, process);
    if (!entries || !stat) {
        return entries ? stat.error() : entries.error();
    }
    std::vector<Pid> threads;
    std::ranges::transform(*entries, std::back_inserter(threads), &NumberedEntry::number);
    return threads;
}

/// A new descriptor is the lowest free one, so its number says how many are in use.
bool leavesEnoughDescriptors(const File& file)
{
    const int limit = descriptorLimit();
    return file.descriptor() < limit - std::max(limit / 4, 128);
}

} // namespace

ProcessCounters::ProcessCounters(const FileRoot& root, const CounterCalls& calls, const CounterSupport& support,
                                 TaskId process)
    : process_(process)
{
    if (support.status.problem) {
        open(calls, support, {});
        return;
    }
    // A thread that starts meanwhile may or may not have inherited counters, and nothing tells which. Opening its own
    // could count it twice, so all are opened afresh.
    auto threads = listThreads(root, process);
    for (int attempt = 0; threads && !complete_ && attempt < maxAttempts; ++attempt) {
        open(calls, support, *threads);
        auto after = listThreads(root, process);
        complete_ = after && std::ranges::includes(*threads, *after);
        threads = std::move(after);
    }
    if (!threads) {
        for (EventCounters& event : events_) {
            giveUp(event, threads.error());
        }
    }
}

void ProcessCounters::giveUp(EventCounters& event, std::error_code error)
{
    event.threads.clear();
    event.gap = gapForProcess(error);
    if (!isAbsence(error)) {
        problem_ = *event.gap->gap();
    }
}

void ProcessCounters::open(const CounterCalls& calls, const CounterSupport& support, const std::vector<Pid>& threads)
{
    events_ = {};
    problem_.reset();
    const auto openThread = [&](EventCounters& event, std::uint64_t config, Pid thread) -> std::error_code {
        ThreadCounters counters;
        for (const std::uint64_t coreType : support.coreTypes) {
            auto file = calls.open({TaskEvent::hardware, coreType | config, thread, support.userOnly});
            if (!file) {
                return file.error() == std::errc::no_such_process ? std::error_code() : file.error();
            }
            if (!leavesEnoughDescriptors(*file)) {
                return std::make_error_code(std::errc::too_many_files_open);
            }
            counters.push_back({std::move(*file), {}});
        }
        event.threads.push_back(std::move(counters));
        return {};
    };
    std::error_code error;
    for (std::size_t index = 0; index < events_.size(); ++index) {
        EventCounters& event = events_[index];
        if (const auto& missing = support.missing[index]) {
            event.gap = *missing;
            continue;
        }
        if (error != std::errc::too_many_files_open) { // Otherwise this event would not fit either.
            error = {};
        }
        for (auto thread = threads.begin(); thread != threads.end() && !error; ++thread) {
            error = openThread(event, hardwareEvents[index].config, *thread);
        }
        if (error || event.threads.empty()) {
            giveUp(event, error ? error : std::make_error_code(std::errc::no_such_process));
        }
    }
}

ProcessCounters::Rates ProcessCounters::read(const Machine& machine, const CounterCalls& calls)
{
    // CPU time is taken inside the interval at both ends, so whatever it gained, the counters must have seen.
    const bool counting = std::ranges::any_of(events_, [](const EventCounters& event) { return !event.gap; });
    const auto cpu = counting ? readCpuTime(machine.root, process_) : std::nullopt;
    const bool ran = cpu && cpuAfterRead_ && *cpu - *cpuAfterRead_ > cpuTimeSlack;
    Rates rates;
    for (std::size_t index = 0; index < events_.size(); ++index) {
        EventCounters& event = events_[index];
        rates[index] = event.gap ? event.gap : readEvent(event, calls, machine.clock->monotonic());
        if (ran && event.stoodStill) { // begin_new_exec() in the kernel's fs/exec.c is one cause.
            detached_ = true;
            rates[index] = Gap{GapReason::Failed,
                               "the kernel took the counters off the process, as it does for a set-user-ID program",
                               {}};
        }
    }
    cpuAfterRead_ = counting ? readCpuTime(machine.root, process_) : std::nullopt;
    return rates;
}

std::optional<Reading> ProcessCounters::readEvent(EventCounters& event, const CounterCalls& calls,
                                                  Nanoseconds now) const
{
    const auto before = std::exchange(event.readAt, now);
    event.stoodStill = false;
    EventSum sum;
    std::vector<PerfCount> gains;
    for (ThreadCounters& thread : event.threads) {
        gains.clear();
        for (Counter& counter : thread) {
            const auto total = calls.read(counter.file);
            if (!total) {
                event.readAt.reset();
                return Gap{GapReason::Failed, "a counter could not be read: " + total.error().message(), {}};
            }
            // Should a total ever step back, progress is measured from the highest seen.
            const PerfCount last = counter.last;
            counter.last = {std::max(total->count, last.count), std::max(total->enabled, last.enabled),
                            std::max(total->running, last.running)};
            gains.push_back({counter.last.count - last.count, counter.last.enabled - last.enabled,
                             counter.last.running - last.running});
        }
        sum.addThread(gains);
    }
    if (!before || now <= *before) {
        return std::nullopt;
    }
    event.stoodStill = !sum.anyThreadRan();
    const Reading rate = sum.perSecond(now - *before);
    return complete_ || !rate.value() ? rate : Reading(*rate.value(), Qualifier::LowerBound);
}

} // namespace loadline
