#include "core/collect/thread/thread_detail.h"

#include "core/collect/process/proc_status.h"
#include "core/collect/read_failure.h"
#include "core/model/text.h"

#include <algorithm>

#include <fmt/format.h>

namespace loadline {
namespace {

/// Lines are "se.nr_migrations     :     12". The thread's name comes first, but is too short to pass for a key.
std::optional<std::int64_t> schedNumber(std::string_view sched, std::string_view lineStart)
{
    const auto colon = sched.find(':', sched.find(lineStart));
    if (colon == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view rest = sched.substr(colon + 1);
    return parseNumber<std::int64_t>(rest.substr(0, rest.find('\n')));
}

Reading countOr(std::optional<std::int64_t> count, const Reading& gap)
{
    return count ? Reading(static_cast<double>(*count)) : gap;
}

using namespace std::chrono_literals;

constexpr Nanoseconds shortestPause = 900ms; // A second, less the jitter of the ticks.
constexpr Nanoseconds longestPause = 30s;

/// With this many waits a second they may be shorter than the start of a tick. If Loadline has taken the thread's CPU,
/// such a wait is over before the state is read, and the thread is found runnable.
constexpr double shortWaitsFrom = 100;

const Reading& noBaseline()
{
    static const Reading gap = Gap{GapReason::Failed, "the counter has no usable earlier reading", {}};
    return gap;
}

Reading valueOr(std::optional<double> value, const Reading& gap)
{
    return value ? Reading(*value) : gap;
}

Reading rateOf(const Reading& before, const Reading& after, Nanoseconds span)
{
    if (after.gap() != nullptr) {
        return after;
    }
    if (!before.value() || *after.value() < *before.value()) {
        return noBaseline();
    }
    return (*after.value() - *before.value()) / toSeconds(span);
}

} // namespace

std::optional<SchedulerCounts> readSchedulerCounts(const FileRoot& root, Pid process, Pid thread)
{
    static const Reading noMigrations = Gap{GapReason::Unsupported, "this kernel does not show a thread's migrations",
                                            "Use a kernel built with CONFIG_SCHED_DEBUG."};
    static const Reading noSwitches = Gap{GapReason::Unsupported, "this kernel does not show context switches", {}};

    const auto sched = root.read(fmt::format("/proc/{}/task/{}/sched", process, thread));
    const std::string_view text = sched ? std::string_view(*sched) : std::string_view();
    const Reading migrations = sched || isAbsence(sched.error())
                                   ? countOr(schedNumber(text, "\nse.nr_migrations "), noMigrations)
                                   : gapForRead("the thread's sched", sched.error());
    const auto voluntary = schedNumber(text, "\nnr_voluntary_switches ");
    const auto involuntary = schedNumber(text, "\nnr_involuntary_switches ");
    if (voluntary && involuntary) {
        return SchedulerCounts{static_cast<double>(*voluntary), static_cast<double>(*involuntary), migrations, "sched"};
    }

    const auto status = root.read(fmt::format("/proc/{}/task/{}/status", process, thread));
    if (status) {
        return SchedulerCounts{countOr(statusNumber(*status, "voluntary_ctxt_switches"), noSwitches),
                               countOr(statusNumber(*status, "nonvoluntary_ctxt_switches"), noSwitches), migrations,
                               "status"};
    }
    if (isAbsence(status.error()) && !root.exists(fmt::format("/proc/{}/task/{}", process, thread))) {
        return std::nullopt;
    }
    const Reading gap = isAbsence(status.error()) ? noSwitches : gapForRead("the thread's status", status.error());
    return SchedulerCounts{gap, gap, migrations, "status"};
}

ThreadDetail::ThreadDetail(const Totals& baseline, ThreadState state, Nanoseconds now)
    : totals_(baseline),
      state_(state),
      now_(now),
      stateReadAt_(now),
      reportedAt_(now),
      totalsAt_(now),
      pause_(shortestPause)
{
    user_.restartAt(baseline.stat.cpu - baseline.stat.systemCpu, now);
    system_.restartAt(baseline.stat.systemCpu, now);
    states_.fill({.since = now});
}

bool ThreadDetail::wantsState(Nanoseconds now, Nanoseconds period) const
{
    const bool mayChange = ranSinceState_ || recheckState_ || state_.kind == Running || state_.kind == Disk;
    return mayChange && now - stateReadAt_ >= period;
}

void ThreadDetail::noteState(ThreadState state, Nanoseconds now)
{
    state_ = state;
    stateReadAt_ = now;
    recheckState_ = std::exchange(ranSinceState_, false) && state.provisional;
}

void ThreadDetail::advanceTo(Nanoseconds now)
{
    states_[state_.kind].spent += now - std::exchange(now_, now);
}

bool ThreadDetail::awake() const
{
    return ranSinceTotals_ || states_[Running].spent > 0ns || states_[Disk].spent > 0ns;
}

bool ThreadDetail::isDue(Nanoseconds now) const
{
    return now - reportedAt_ >= (awake() ? shortestPause : pause_);
}

/// By how much the samples overstate the time that it was runnable. None unless its waits are short.
std::optional<Nanoseconds> ThreadDetail::missedTime(const Totals& totals) const
{
    const auto waits = rateOf(totals_.scheduler.voluntary, totals.scheduler.voluntary, now_ - reportedAt_).value();
    if (waits.value_or(0) < shortWaitsFrom || !totals.runnable || !totals_.runnable) {
        return std::nullopt;
    }
    return states_[Running].spent - std::max(*totals.runnable - *totals_.runnable, Nanoseconds{0});
}

bool ThreadDetail::missedShortWaits(const Totals& totals) const
{
    return missedTime(totals) >= (now_ - reportedAt_) / 4;
}

void ThreadDetail::noteShortWaits(std::span<const ThreadState> waits)
{
    shortWaits_.assign(waits.begin(), waits.end());
}

double ThreadDetail::fileWait(ThreadState::FileWait kind) const
{
    const auto missed = static_cast<double>(std::ranges::count(shortWaits_, kind, &ThreadState::file));
    return state_.file == kind ? 100 : missed * shortWaitShare_;
}

/// The scheduler's own count says how long the thread was runnable, which leaves the samples only to divide the rest.
void ThreadDetail::correctStates(const Totals* totals, Nanoseconds span)
{
    const auto missed = totals != nullptr ? missedTime(*totals) : std::nullopt;
    const auto move = [this](ThreadState::Kind to, Nanoseconds time) {
        states_[Running].spent -= time;
        states_[to].spent += time;
    };
    const Nanoseconds blocked = states_[Sleeping].spent + states_[Disk].spent;
    shortWaitShare_ = 0;
    if (!missed) {
        shortWaits_.clear();
    } else if (*missed > 0ns && !shortWaits_.empty()) {
        const Nanoseconds each = *missed / std::ssize(shortWaits_);
        for (const ThreadState& wait : shortWaits_) {
            move(wait.kind, each);
        }
        shortWaitShare_ = 100 * toSeconds(each) / toSeconds(span);
    } else if (blocked > 0ns) {
        const double factor = std::max(toSeconds(*missed) / toSeconds(blocked), -1.0);
        for (const auto kind : {Sleeping, Disk}) {
            move(kind, std::chrono::duration_cast<Nanoseconds>(states_[kind].spent * factor));
        }
    }
}

void ThreadDetail::report(const Totals* totals, const Subject& subject, Batch& batch)
{
    // FrameBuilder takes a series for ended after 1.9 times its last span, so a pause grows by less than that.
    const Nanoseconds span = now_ - reportedAt_;
    correctStates(totals, span);
    reportedAt_ = now_;
    pause_ = awake() ? shortestPause : std::min(span * 7 / 4, longestPause);
    hasRun_ = hasRun_ || awake();
    reportStates(subject, batch);
    if (hasRun_) {
        reportTotals(totals != nullptr ? *totals : totals_, subject, batch);
    }
    if (totals != nullptr) {
        totals_ = *totals;
        ranSinceTotals_ = false;
    }
}

void ThreadDetail::interrupt(const Reading& gap, Nanoseconds now, const Subject& subject, Batch& batch)
{
    interruption_ = gap;
    advanceTo(now);
    report(nullptr, subject, batch);
}

void ThreadDetail::reportStates(const Subject& subject, Batch& batch)
{
    static constexpr std::array parts{"running", "sleeping", "disk", "stopped"};
    for (const auto state : {Running, Sleeping, Disk, Stopped}) {
        StateTime& time = states_[state];
        if (!time.begun && time.spent == 0ns && (!hasRun_ || state == Stopped)) {
            continue;
        }
        const Nanoseconds span = now_ - time.since;
        batch.add("thread.state", {.process = subject.process, .thread = subject.thread, .part = parts[state]},
                  interruption_.value_or(100 * toSeconds(time.spent) / toSeconds(span)), {"stat, sampled", span});
        time = {.since = now_, .begun = true};
    }
}

void ThreadDetail::reportTotals(const Totals& totals, const Subject& subject, Batch& batch)
{
    static const Reading notInStat = Gap{GapReason::Unsupported, "the thread's stat has no such field", {}};
    static const Reading noSchedstat = Gap{GapReason::Unsupported, "this kernel keeps no run-queue statistics",
                                           "Use a kernel built with CONFIG_SCHED_INFO."};
    const Nanoseconds span = now_ - std::exchange(totalsAt_, now_);
    const auto add = [&](MetricId metric, Reading reading, std::string_view method) {
        batch.add(metric, subject, interruption_.value_or(std::move(reading)), {method, span});
    };
    const auto rate = [span](std::optional<double> before, std::optional<double> after, const Reading& gap) {
        return rateOf(valueOr(before, gap), valueOr(after, gap), span);
    };

    const ProcStat& stat = totals.stat;
    add("thread.cpu.user", valueOr(user_.advanceTo(stat.cpu - stat.systemCpu, now_), noBaseline()),
        "stat, in 10 ms ticks");
    add("thread.cpu.system", valueOr(system_.advanceTo(stat.systemCpu, now_), noBaseline()), "stat, in 10 ms ticks");
    add("thread.cpu.last", valueOr(stat.lastCpu, notInStat), "stat");
    add("thread.faults.minor", rate(totals_.stat.minorFaults, stat.minorFaults, notInStat), "stat");
    add("thread.faults.major", rate(totals_.stat.majorFaults, stat.majorFaults, notInStat), "stat");
    add("thread.timeslices", rate(totals_.timeslices, totals.timeslices, noSchedstat), "schedstat");

    const SchedulerCounts& before = totals_.scheduler;
    const SchedulerCounts& after = totals.scheduler;
    add("thread.switches.voluntary", rateOf(before.voluntary, after.voluntary, span), after.file);
    add("thread.switches.involuntary", rateOf(before.involuntary, after.involuntary, span), after.file);
    add("thread.migrations", rateOf(before.migrations, after.migrations, span), "sched");
}

} // namespace loadline
