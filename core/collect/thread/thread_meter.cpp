#include "core/collect/thread/thread_meter.h"

#include "core/collect/read_failure.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr Method fromSchedstat{"schedstat"};
constexpr Method fromTicks{"stat, in 10 ms ticks"};

// Threads mostly get their names just after they start, so the name is read often at first and then seldom.
constexpr Nanoseconds firstNamePeriod = 100ms;
constexpr Nanoseconds busyNamePeriod = 2s;
constexpr Nanoseconds idleNamePeriod = 30s;

/// On a CPU of `nohz_full`, a running thread's time is added about once a second (sched_tick_remote).
constexpr Nanoseconds ticklessLag = 1500ms;

constexpr Nanoseconds resamplePause = 50us;
constexpr Nanoseconds minResampleCost = 250us; ///< What a try is charged, which limits their number.
constexpr std::size_t shortWaitsWanted = 3;

} // namespace

std::optional<Schedstat> parseSchedstat(std::string_view text)
{
    const auto first = text.find(' ');
    const auto second = text.find(' ', first + 1);
    if (second == std::string_view::npos) {
        return std::nullopt;
    }
    const auto running = parseNumber<std::int64_t>(text.substr(0, first));
    const auto waiting = parseNumber<std::int64_t>(text.substr(first, second - first));
    if (!running || !waiting || *running < 0 || *waiting < 0) {
        return std::nullopt;
    }
    return Schedstat{Nanoseconds(*running), Nanoseconds(*waiting), parseNumber<std::int64_t>(text.substr(second))};
}

Result<ProcStat> readThreadStat(const FileRoot& root, Pid process, Pid thread)
{
    // /proc/T/stat opens too, but holds the whole process's times.
    return parseProcStat(root.read(fmt::format("/proc/{}/task/{}/stat", process, thread)));
}

ThreadMeter::ThreadMeter(TaskId process, const ProcStat& stat, std::optional<Nanoseconds> bornAfter)
    : info_{stat.id, process, stat.name},
      schedstat_(fmt::format("/proc/{}/task/{}/schedstat", process.id, stat.id.id)),
      stat_(fmt::format("/proc/{}/task/{}/stat", process.id, stat.id.id)),
      waitChannel_(process.id, stat.id.id)
{
    if (bornAfter) {
        running_.restartAt({}, *bornAfter);
        waiting_.restartAt({}, *bornAfter, false);
        detail_.emplace(ThreadDetail::Totals{.stat = {.state = stat.state, .minorFaults = 0, .majorFaults = 0}},
                        ThreadState::ofLetter(stat.state), *bornAfter);
    }
}

void ThreadMeter::restart()
{
    running_ = {};
    waiting_ = {};
    detail_.reset();
    namePeriod_ = {};
}

ThreadMeter::Outcome ThreadMeter::measure(const Machine& machine, ThreadScan& scan, Batch& batch,
                                          const std::function<bool()>& replaced)
{
    const auto counters = read(machine.root, scan.buffer);
    const Nanoseconds now = machine.clock->monotonic();
    if (replaced && counters && counters->running - lastRunning_ > now - lastRunningAt_ + cpuLagPerThread &&
        replaced()) {
        restart();
    }
    const auto interval = counters ? intervalTo(*counters, now, scan) : RunQueueWait::Interval{};
    auto stat = counters ? measureDetail(machine, *counters, now, scan, batch) : counters.error();
    if (!stat && isAbsence(stat.error())) {
        return Outcome::Gone;
    }
    if (!stat && detail_) {
        detail_->interrupt(gapForRead("the thread's counters", stat.error()), now,
                           {.process = info_.process, .thread = info_.id}, batch);
    }
    describe(machine.root, std::move(stat).valueOr(std::nullopt), now, batch);
    if (counters) {
        report(*counters, interval, now, batch);
        return Outcome::Measured;
    }
    const Reading gap = gapForRead("the thread's counters", counters.error());
    for (const MetricId each : std::initializer_list<MetricId>{"thread.cpu", "thread.wait", "thread.cpu.time"}) {
        batch.add(each, {.process = info_.process, .thread = info_.id}, gap, countsTicks_ ? fromTicks : fromSchedstat);
    }
    running_ = {};
    waiting_ = {};
    return Outcome::Unreadable;
}

bool ThreadMeter::hasEnded(const FileRoot& root) const
{
    const auto stat = readStat(root);
    return stat ? stat->state == 'X' : isAbsence(stat.error());
}

double ThreadMeter::fileWait(ThreadState::FileWait kind) const
{
    return detail_ && !detail_->interrupted() ? detail_->fileWait(kind) : 0;
}

Result<ProcStat> ThreadMeter::rereadStat(const FileRoot& root, std::string& buffer)
{
    return ifOfThisThread(parseProcStat(stat_.read(root, buffer)));
}

Result<ProcStat> ThreadMeter::readStat(const FileRoot& root) const
{
    return ifOfThisThread(readThreadStat(root, info_.process.id, info_.id.id));
}

Result<ProcStat> ThreadMeter::ifOfThisThread(Result<ProcStat> stat) const
{
    if (stat && stat->id != info_.id) {
        return std::make_error_code(std::errc::no_such_process);
    }
    return stat;
}

Result<ThreadMeter::Counters> ThreadMeter::read(const FileRoot& root, std::string& buffer)
{
    const auto text = schedstat_.read(root, buffer);
    const auto schedstat = text ? parseSchedstat(*text) : std::nullopt;
    const bool hasRun = schedstat && schedstat->running > 0ns;
    if (hasRun && schedstat->running >= lastRunning_ && !countsTicks_) {
        return Counters{schedstat->running, schedstat->waiting, schedstat->timeslices};
    }
    // Only stat can tell an exit or a reused id from a kernel that has no schedstat or fills it with zeros.
    const auto stat = readStat(root);
    if (!stat) {
        return stat.error();
    }
    const bool countsTicks = !hasRun && (!schedstat || stat->cpu > 0ns);
    if (countsTicks != countsTicks_ && lastRunning_ > 0ns) {
        restart();
    }
    countsTicks_ = countsTicks;
    return countsTicks ? Counters{stat->cpu, std::nullopt, std::nullopt}
                       : Counters{schedstat->running, schedstat->waiting, schedstat->timeslices};
}

RunQueueWait::Interval ThreadMeter::intervalTo(const Counters& counters, Nanoseconds now, const ThreadScan& scan) const
{
    const bool stoodStill = counters.running == lastRunning_ && counters.timeslices == lastTimeslices_;
    const bool runnable = stoodStill && detail_ && !detail_->interrupted() && detail_->isRunnable();
    const bool mayBeRunning = runnable && now - ranAt_ < ticklessLag && lastCpu_ &&
                              std::ranges::count(scan.ticklessCpus, static_cast<int>(*lastCpu_)) > 0;
    return {counters.running - lastRunning_, stoodStill, runnable && !mayBeRunning};
}

void ThreadMeter::checkIfWoken(const FileRoot& root, Nanoseconds now, const ThreadScan& scan)
{
    if (!scan.sleeperPeriod || now - std::max(checkedIfWokenAt_, ranAt_) < *scan.sleeperPeriod ||
        detail_->state().kind == ThreadState::Running) {
        return;
    }
    checkedIfWokenAt_ = now;
    if (const auto stat = readStat(root); stat && stat->state == 'R') {
        detail_->noteState({ThreadState::Running}, now);
    }
}

/// Gives up the CPU for a moment and reads the state as the first thing after, so that a short wait is still under way.
void ThreadMeter::resampleShortWaits(const Machine& machine, ThreadScan& scan)
{
    Nanoseconds now = machine.clock->monotonic();
    if (resampledAt_ && now - *resampledAt_ < scan.resamplePeriod) {
        return;
    }
    std::vector<ThreadState> waits;
    while (waits.size() < shortWaitsWanted && scan.resampleBudget > 0ns) {
        std::this_thread::sleep_for(resamplePause);
        const auto stat = rereadStat(machine.root, scan.buffer);
        if (!stat) {
            break;
        }
        const ThreadState state = waitChannel_.stateOf(*stat, machine.root, scan.buffer, true);
        if (state.kind != ThreadState::Running) {
            waits.push_back(state);
        }
        const Nanoseconds began = std::exchange(now, machine.clock->monotonic());
        scan.resampleBudget -= std::max(now - began, minResampleCost);
    }
    if (!waits.empty()) {
        resampledAt_ = now;
        detail_->noteShortWaits(waits);
    }
}

Result<std::optional<ProcStat>> ThreadMeter::measureDetail(const Machine& machine, const Counters& counters,
                                                           Nanoseconds now, ThreadScan& scan, Batch& batch)
{
    const FileRoot& root = machine.root;
    // Ticks are too coarse to prove that a thread did not run.
    const bool scheduled = std::exchange(lastTimeslices_, counters.timeslices) != counters.timeslices;
    if (scheduled || counters.running != lastRunning_ || countsTicks_) {
        ranAt_ = now;
        if (detail_) {
            detail_->noteRan();
        }
    }
    std::optional<ProcStat> stat;
    ThreadState state;
    const bool needsBaseline = !detail_ || detail_->interrupted();
    const bool wantsTotals = needsBaseline || detail_->wantsTotals(now);
    if (wantsTotals || detail_->wantsState(now, scan.statePeriod)) {
        auto fresh = wantsTotals ? readStat(root) : rereadStat(root, scan.buffer);
        if (!fresh) {
            return fresh.error();
        }
        stat = std::move(*fresh);
        state = waitChannel_.stateOf(*stat, root, scan.buffer, !wantsTotals);
        lastCpu_ = stat->lastCpu;
    }
    std::optional<ThreadDetail::Totals> totals;
    if (wantsTotals) {
        auto scheduler = readSchedulerCounts(root, info_.process.id, info_.id.id);
        if (!scheduler) {
            return std::make_error_code(std::errc::no_such_process);
        }
        totals = {*stat, std::move(*scheduler), counters.timeslices,
                  counters.waiting ? std::optional(counters.running + *counters.waiting) : std::nullopt};
    }
    if (needsBaseline) {
        const bool hadRun = detail_ && detail_->hasRun();
        detail_.emplace(*totals, state, now);
        if (hadRun) { // Its series have a gap, which only a value ends.
            detail_->noteRan();
        }
        return stat;
    }
    if (stat) {
        detail_->noteState(state, now);
    } else {
        checkIfWoken(root, now, scan);
    }
    detail_->advanceTo(now);
    scan.awake += detail_->awake() ? 1 : 0;
    scan.runnable += detail_->state().kind == ThreadState::Running ? 1 : 0;
    if (totals && detail_->missedShortWaits(*totals)) {
        resampleShortWaits(machine, scan);
    }
    if (detail_->isDue(now)) {
        detail_->report(totals ? &*totals : nullptr, {.process = info_.process, .thread = info_.id}, batch);
    }
    return stat;
}

void ThreadMeter::describe(const FileRoot& root, std::optional<ProcStat> stat, Nanoseconds now, Batch& batch)
{
    if (described_ && !stat) {
        if (now - namedAt_ < (ranSinceNamed_ ? std::min(namePeriod_, busyNamePeriod) : namePeriod_)) {
            return;
        }
        if (auto fresh = readStat(root)) {
            stat = std::move(*fresh);
        }
    }
    const bool renamed = stat && stat->name != info_.name;
    if (renamed) {
        info_.name = stat->name;
    }
    if (renamed || !described_) {
        batch.threads.push_back(info_);
    }
    described_ = true;
    ranSinceNamed_ = false;
    namedAt_ = now;
    namePeriod_ = std::clamp(namePeriod_ * 8, firstNamePeriod, idleNamePeriod);
}

void ThreadMeter::report(const Counters& counters, const RunQueueWait::Interval& interval, Nanoseconds now,
                         Batch& batch)
{
    const Subject subject{.process = info_.process, .thread = info_.id};
    const Method method = countsTicks_ ? fromTicks : fromSchedstat;
    const Qualifier qualifier = countsTicks_ ? Qualifier::Approximate : Qualifier::None;
    ranSinceNamed_ |= std::exchange(lastRunning_, counters.running) != counters.running;
    lastRunningAt_ = now;

    if (const auto share = running_.advanceTo(counters.running, now)) {
        batch.add("thread.cpu", subject, {*share, qualifier}, method);
    }
    if (!counters.waiting) {
        static const Reading noWait = Gap{GapReason::Unsupported, "this kernel keeps no run-queue statistics",
                                          "Use a kernel built with CONFIG_SCHED_INFO."};
        batch.add("thread.wait", subject, noWait, method);
    } else if (!waiting_.canAdvanceTo(*counters.waiting)) {
        waiting_.restartAt(*counters.waiting, now, detail_ && detail_->isRunnable());
    } else if (const auto share = waiting_.advanceTo(*counters.waiting, now, interval)) {
        batch.add("thread.wait", subject, *share, method);
    }
    batch.add("thread.cpu.time", subject, {toSeconds(counters.running), qualifier}, method);
}

} // namespace loadline
