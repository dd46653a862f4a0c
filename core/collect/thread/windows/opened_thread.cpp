#include "core/collect/thread/windows/opened_thread.h"

#include "core/collect/read_failure.h"

#include <utility>

namespace loadline {
namespace {

// Windows charges each tick of its clock, 15.6 ms by default, to the thread that it finds running.
constexpr Method fromTimes{"GetThreadTimes, in clock ticks"};
constexpr Method fromCycleTime{"QueryThreadCycleTime"};
constexpr Nanoseconds longestNamePeriod = std::chrono::seconds(2);

} // namespace

OpenedThread::OpenedThread(ThreadHandle handle, const ListedProcess& process, std::optional<Nanoseconds> bornAfter)
    : handle_(std::move(handle)), subject_{.process = process.id, .thread = handle_.id()}, processName_(process.name)
{
    if (bornAfter) {
        for (CpuShare* share : {&rates_.cpu, &rates_.user, &rates_.kernel}) {
            share->restartAt({}, *bornAfter);
        }
        rates_.cycles = {0, *bornAfter};
    }
}

bool OpenedThread::measure(Nanoseconds now, Batch& batch)
{
    static const Reading noWait =
        Gap{GapReason::Unsupported, "Windows does not expose run-queue wait without kernel tracing", {}};

    const bool exited = handle_.exited();
    const auto times = handle_.times();
    if (!firstNamedAt_ || (!exited && now >= nextNameAt_)) {
        describe(now, batch);
    }
    // Wine forgets the times of a thread as it exits.
    if (times ? times->user + times->kernel >= std::max(used_, Nanoseconds{exited ? 1 : 0}) : !exited) {
        reportTimes(times, now, batch);
        reportCycles(now, batch);
        batch.add("thread.wait", subject_, noWait, {"none"});
    }
    return !exited;
}

// Threads mostly get their names just after they start, so the name is read often at first and then seldom.
void OpenedThread::describe(Nanoseconds now, Batch& batch)
{
    const std::string name = handle_.name();
    batch.threads.push_back({subject_.thread, subject_.process, name.empty() ? processName_ : name});
    firstNamedAt_ = firstNamedAt_.value_or(now);
    nextNameAt_ = now + std::min(now - *firstNamedAt_, longestNamePeriod);
}

void OpenedThread::reportTimes(const Result<TaskTimes>& times, Nanoseconds now, Batch& batch)
{
    if (!times) {
        const Reading gap = gapForRead("the thread's times", times.error());
        for (const MetricId each :
             std::initializer_list<MetricId>{"thread.cpu", "thread.cpu.user", "thread.cpu.system", "thread.cpu.time"}) {
            batch.add(each, subject_, gap, fromTimes);
        }
        restart();
        return;
    }
    const auto add = [&](MetricId what, std::optional<double> value) {
        if (value) {
            batch.add(what, subject_, {*value, Qualifier::Approximate}, fromTimes);
        }
    };
    used_ = times->user + times->kernel;
    add("thread.cpu", rates_.cpu.advanceTo(used_, now));
    add("thread.cpu.user", rates_.user.advanceTo(times->user, now));
    add("thread.cpu.system", rates_.kernel.advanceTo(times->kernel, now));
    add("thread.cpu.time", toSeconds(used_));
}

void OpenedThread::reportCycles(Nanoseconds now, Batch& batch)
{
    static const Reading unsupported = Gap{GapReason::Unsupported, "this system keeps no cycle time of threads", {}};

    const auto count = handle_.cycles();
    if (!count) {
        const bool missing = count.error() == std::errc::function_not_supported;
        batch.add("thread.cycles", subject_, missing ? unsupported : gapForRead("the cycle time", count.error()),
                  fromCycleTime);
        rates_.cycles.reset();
        return;
    }
    const auto before = std::exchange(rates_.cycles, std::pair(*count, now));
    if (before && *count >= before->first && now > before->second) {
        batch.add("thread.cycles", subject_,
                  static_cast<double>(*count - before->first) / toSeconds(now - before->second), fromCycleTime);
    }
}

} // namespace loadline
