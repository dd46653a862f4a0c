#include "core/collect/thread/thread_collector.h"

#include "core/collect/pmu.h"
#include "core/collect/thread/thread_meter.h"
#include "core/model/text.h"
#include "core/platform/files/kept_file.h"
#include "core/platform/system/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace loadline {
namespace {

/// Tells from the machine's counters whether a thread that was last seen asleep could be waiting for a CPU. Its own
/// counters do not move until it gets one, and reading the state of every sleeper is too costly to do without cause.
class RunQueueWatch {
public:
    /// Call it once a tick. `knownRunnable` is how many watched threads were last seen runnable.
    bool hasUnknownWaiters(const Machine& machine, int knownRunnable, std::string& buffer);

private:
    struct Stall {
        Nanoseconds total;
        Nanoseconds time;
    };

    KeptFile loadavg_{"/proc/loadavg"};
    KeptFile pressure_{"/proc/pressure/cpu"};
    std::optional<Stall> stall_;
};

/// From "0.20 0.18 0.12 3/80 11206".
std::optional<int> parseRunnable(std::string_view loadavg)
{
    const std::string_view head = loadavg.substr(0, loadavg.find('/'));
    return parseNumber<int>(head.substr(head.rfind(' ') + 1));
}

/// From a first line of "some avg10=0.00 avg60=0.00 avg300=0.00 total=1234".
std::optional<std::int64_t> parseStalledMicroseconds(std::string_view pressure)
{
    const std::string_view line = pressure.substr(0, pressure.find('\n'));
    return parseNumber<std::int64_t>(line.substr(line.rfind('=') + 1));
}

bool RunQueueWatch::hasUnknownWaiters(const Machine& machine, int knownRunnable, std::string& buffer)
{
    const int runnable = parseRunnable(loadavg_.read(machine.root, buffer).valueOr({})).value_or(0);
    const auto stalled = parseStalledMicroseconds(pressure_.read(machine.root, buffer).valueOr({}));
    const auto before = std::exchange(stall_, std::nullopt);
    if (stalled) {
        stall_ = {std::chrono::microseconds(*stalled), machine.clock->monotonic()};
    }
    if (runnable <= knownRunnable + 1) { // One is this thread.
        return false;
    }
    // Pressure is a mean over the busy CPUs (collect_percpu_times in kernel/sched/psi.c), which are at most `runnable`.
    constexpr double minWait = 0.25;
    return !before || !stall_ ||
           toSeconds(stall_->total - before->total) * runnable >= minWait * toSeconds(stall_->time - before->time);
}

using namespace std::chrono_literals;

/// States are sampled at every tick of the default interval, as long as that takes no more than 250 reads a second.
Nanoseconds statePeriodFor(int awakeThreads)
{
    return std::clamp<Nanoseconds>(awakeThreads * 4ms, 200ms, 900ms);
}

/// The same for sleeping threads, at 100 reads a second.
Nanoseconds sleeperPeriodFor(int threads)
{
    return std::max<Nanoseconds>(threads * 10ms, 200ms);
}

/// A tick's time for them serves about four threads, and all are to get a turn.
Nanoseconds resamplePeriodFor(int awakeThreads)
{
    return std::max<Nanoseconds>(awakeThreads * 250ms, 2500ms);
}

constexpr Nanoseconds resampleTimePerTick = 4ms;

/// The threads of one process.
class ThreadGroup {
public:
    /// `previousTick` is on the monotonic clock. Returns how many threads could not be read.
    int measure(const Machine& machine, const WatchedProcess& process, Nanoseconds previousTick, ThreadScan& scan,
                Batch& batch)
    {
        int unreadable = measureMainThread(machine, process, scan, batch) ? 0 : 1;
        for (auto meter = meters_.begin(); meter != meters_.end();) {
            if (meter->first == process.id.id) {
                ++meter;
                continue;
            }
            const auto outcome = meter->second.measure(machine, scan, batch);
            unreadable += outcome == ThreadMeter::Outcome::Unreadable ? 1 : 0;
            meter = outcome == ThreadMeter::Outcome::Gone ? end(meter, batch) : std::next(meter);
        }
        // Each thread left is still alive, so the same count means the same threads, and listing them can be saved.
        const int expected = process.threads - (process.mainThreadExited ? 1 : 0);
        if (!listed_ || std::cmp_not_equal(meters_.size(), expected)) {
            unreadable += addNewThreads(machine, process, previousTick, scan, batch);
        } else {
            complete_ = true;
        }
        return unreadable;
    }

    /// A series starts with the process's first wait of its kind.
    void reportFileWaits(TaskId process, Batch& batch)
    {
        for (FileWaitSeries& series : fileWaits_) {
            double share = 0;
            for (const auto& [id, meter] : meters_) {
                share += meter.fileWait(series.kind);
            }
            series.begun |= share > 0;
            if (series.begun) {
                batch.add("process.disk.wait", {.process = process, .part = series.part}, share, {"wchan, sampled"});
            }
        }
    }

    void restart()
    {
        for (auto& [id, meter] : meters_) {
            meter.restart();
        }
        complete_ = false;
    }

private:
    using Meters = std::map<Pid, ThreadMeter>;
    struct FileWaitSeries {
        ThreadState::FileWait kind;
        const char* part;
        bool begun = false;
    };

    Meters::iterator end(Meters::iterator meter, Batch& batch)
    {
        const ThreadInfo& info = meter->second.info();
        batch.events.push_back({.kind = Event::Kind::Exit, .process = info.process, .thread = info.id});
        return meters_.erase(meter);
    }

    /// A thread that runs exec ends the others and takes over the main one's id, with its own counters. That can be
    /// after the process was read, so a leap in those counters is checked too. Returns false if they are unreadable.
    bool measureMainThread(const Machine& machine, const WatchedProcess& process, ThreadScan& scan, Batch& batch)
    {
        const auto main = meters_.find(process.id.id);
        if (main == meters_.end()) {
            return true;
        }
        if (process.ranExec && meters_.size() > 1) {
            main->second.restart();
        }
        const auto othersEnded = [&] {
            return meters_.size() > 1 && std::ranges::all_of(meters_, [&](const auto& meter) {
                       return meter.first == main->first || meter.second.hasEnded(machine.root);
                   });
        };
        const auto outcome = process.mainThreadExited
                                 ? ThreadMeter::Outcome::Gone
                                 : main->second.measure(machine, scan, batch, std::cref(othersEnded));
        if (process.mainThreadExited && !process.mainThreadKilled) {
            end(main, batch);
        } else if (outcome == ThreadMeter::Outcome::Gone) {
            meters_.erase(main); // An exit is final, but this id lives on after an exec. Else the process's exit tells.
        }
        return outcome != ThreadMeter::Outcome::Unreadable;
    }

    int addNewThreads(const Machine& machine, const WatchedProcess& process, Nanoseconds previousTick, ThreadScan& scan,
                      Batch& batch)
    {
        const bool ofNewborn = !listed_ && process.newborn;
        const bool wasComplete = std::exchange(complete_, false);
        const Nanoseconds now = machine.clock->monotonic();
        const Nanoseconds suspended = machine.clock->sinceBoot() - now;
        // The previous tick went by the process scan's count of threads, taken up to a tick before this source ran.
        const Nanoseconds earliestBirth = previousTick - (now - previousTick) - 2 * clockTick;
        listed_ = true;
        const auto entries = machine.root.listNumbered(fmt::format("/proc/{}/task", process.id.id));
        if (!entries) {
            const bool exited =
                isAbsence(entries.error()) && !machine.root.exists(fmt::format("/proc/{}", process.id.id));
            return exited ? 0 : std::max(process.threads - static_cast<int>(meters_.size()), 0);
        }
        int unreadable = 0;
        for (const NumberedEntry& entry : *entries) {
            if (meters_.contains(entry.number)) {
                continue;
            }
            const auto stat = readThreadStat(machine.root, process.id.id, entry.number);
            if (!stat || stat->state == 'Z' || stat->state == 'X') {
                unreadable += !stat && !isAbsence(stat.error()) ? 1 : 0;
                continue;
            }
            const Nanoseconds born = stat->id.started - suspended;
            const bool newborn = ofNewborn || (wasComplete && born >= earliestBirth);
            ThreadMeter meter(process.id, *stat, newborn ? std::optional(std::min(previousTick, born)) : std::nullopt);
            const auto outcome = meter.measure(machine, scan, batch);
            if (outcome == ThreadMeter::Outcome::Gone) {
                continue;
            }
            unreadable += outcome == ThreadMeter::Outcome::Unreadable ? 1 : 0;
            if (newborn) {
                batch.events.push_back({.kind = Event::Kind::Start, .process = process.id, .thread = stat->id});
            }
            meters_.emplace(entry.number, std::move(meter));
        }
        complete_ = true;
        return unreadable;
    }

    Meters meters_;
    std::array<FileWaitSeries, 2> fileWaits_{
        {{ThreadState::FileWait::Page, "page"}, {ThreadState::FileWait::Server, "server"}}};
    bool listed_ = false;
    bool complete_ = false; ///< The previous tick looked for every thread.
};

/// Loadline's own thread is running, so a kernel that keeps these statistics has some to show.
SourceStatus probeKernel(const FileRoot& root)
{
    const Pid pid = root.ownPid() != 0 ? root.ownPid() : 1;
    const auto schedstat = parseSchedstat(root.read(fmt::format("/proc/{}/schedstat", pid)).valueOr(""));
    if (schedstat && schedstat->running + schedstat->waiting > Nanoseconds{0}) {
        return SourceStatus::working("thread", "CPU time and run-queue wait in nanoseconds");
    }
    return SourceStatus::from("thread", {GapReason::Partial,
                                         "the kernel has no schedstat, so CPU time comes in 10 ms ticks and there is "
                                         "no run-queue wait",
                                         "Use a kernel built with CONFIG_SCHED_INFO."});
}

class ThreadCollector final : public Collector {
public:
    explicit ThreadCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        if (tick.baseline) {
            kernel_ = probeKernel(machine_.root);
            scan_.ticklessCpus =
                parseNumberList(machine_.root.readTrimmed("/sys/devices/system/cpu/nohz_full").valueOr({}));
        }
        const Nanoseconds previousTick = std::exchange(lastTick_, machine_.clock->monotonic());
        beginScan(tick);
        std::map<TaskId, ThreadGroup> groups;
        int unreadable = 0;
        for (const WatchedProcess& process : tick.watched) {
            auto known = groups_.extract(process.id);
            ThreadGroup& group = known ? groups.insert(std::move(known)).position->second : groups[process.id];
            if (tick.baseline) {
                group.restart();
            }
            const int count = group.measure(machine_, process, tick.baseline ? lastTick_ : previousTick, scan_, batch);
            batch.add("process.threads.unreadable", {.process = process.id}, count, {"/proc/PID/task"});
            group.reportFileWaits(process.id, batch);
            unreadable += count;
        }
        groups_ = std::move(groups);
        batch.statuses.push_back(unreadable == 0
                                     ? kernel_
                                     : SourceStatus::from("thread", {GapReason::Partial, "some threads cannot be read",
                                                                     "Run Loadline as the user who owns the job."}));
    }

private:
    void beginScan(const Tick& tick)
    {
        const int awake = std::exchange(scan_.awake, 0);
        const int runnable = std::exchange(scan_.runnable, 0);
        int threads = 0;
        for (const WatchedProcess& process : tick.watched) {
            threads += process.threads;
        }
        scan_.statePeriod = statePeriodFor(awake);
        scan_.resamplePeriod = resamplePeriodFor(awake);
        scan_.resampleBudget = resampleTimePerTick;
        scan_.sleeperPeriod.reset();
        if (threads > runnable && runQueues_.hasUnknownWaiters(machine_, runnable, scan_.buffer)) {
            scan_.sleeperPeriod = sleeperPeriodFor(threads - runnable);
        }
    }

    Machine machine_;
    SourceStatus kernel_;
    std::map<TaskId, ThreadGroup> groups_;
    Nanoseconds lastTick_{};
    ThreadScan scan_;
    RunQueueWatch runQueues_;
};

} // namespace

std::unique_ptr<Collector> makeThreadCollector(const Machine& machine)
{
    return std::make_unique<ThreadCollector>(machine);
}

} // namespace loadline
