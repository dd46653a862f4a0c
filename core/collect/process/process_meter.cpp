#include "core/collect/process/process_meter.h"

#include "core/collect/process/identify.h"
#include "core/collect/read_failure.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace loadline {
namespace {

constexpr std::array<std::pair<MetricId, MemoryUse::Field>, 4> memoryFields{{
    {MetricId("process.memory.rss"), &MemoryUse::resident},
    {MetricId("process.memory.peak"), &MemoryUse::peak},
    {MetricId("process.memory.swap"), &MemoryUse::swap},
    {MetricId("process.memory.private"), &MemoryUse::own},
}};

constexpr Method fromStatus{"status"};

/// Once the main thread has exited, the process's memory shows only through the threads that are left.
MemoryUse readThroughThreads(const FileRoot& root, Pid pid)
{
    for (const NumberedEntry& thread : root.listNumbered(fmt::format("/proc/{}/task", pid)).valueOr({})) {
        const auto use =
            parseMemoryUse(root.read(fmt::format("/proc/{}/task/{}/status", pid, thread.number)).valueOr(""));
        if (use.resident) {
            return use;
        }
    }
    return {};
}

} // namespace

Method cpuMethod(bool cpuClock)
{
    return {cpuClock ? "CPU clock" : "stat, in 10 ms ticks"};
}

std::pair<Method, Qualifier> treeCpuMethod(bool cpuClock)
{
    return cpuClock ? std::pair(Method{"CPU clocks and reaped time"}, Qualifier::None)
                    : std::pair(cpuMethod(false), Qualifier::Approximate);
}

Method listMethod()
{
    return {"stat"};
}

struct ProcessMeter::Access {
    explicit Access(Pid pid) : stat(fmt::format("/proc/{}/stat", pid)), status(fmt::format("/proc/{}/status", pid)) {}

    KeptFile stat;
    KeptFile status;
    bool mayShareMemory = true; ///< Once it has its own, its parent need not be read again.
};

ProcessMeter::ProcessMeter(const ProcStat& stat, bool cpuClock, std::optional<Nanoseconds> bornAfter)
    : stat_(stat), cpuClock_(cpuClock), access_(std::make_shared<Access>(stat.id.id))
{
    if (bornAfter) {
        stat_.reapedCpu = {};
        cpuShare_.restartAt({}, *bornAfter);
    }
}

void ProcessMeter::restart()
{
    cpuShare_ = {};
}

ProcessMeter::Outcome ProcessMeter::read(const Machine& machine, const ProcessEntry& /*entry*/, std::string& buffer)
{
    // The clock goes by id alone, so stat comes after it and proves that the id was still this process's.
    const auto clock = cpuClock_ ? processCpuTime(stat_.id.id) : std::nullopt;
    const Nanoseconds now = machine.clock->monotonic();
    auto stat = parseProcStat(access_->stat.read(machine.root, buffer));
    progress_.reset();
    share_.reset();
    failure_.reset();
    if (!stat) {
        const bool absent = isAbsence(stat.error());
        if (absent && !isHidden(machine.root, stat_.id.id)) {
            return Outcome::Gone;
        }
        failure_ =
            gapForRead("/proc/PID/stat", absent ? std::make_error_code(std::errc::permission_denied) : stat.error());
        restart();
        return Outcome::Unreadable;
    }
    if (stat->id != stat_.id || stat->state == 'X' || (cpuClock_ && !clock)) {
        return Outcome::Gone;
    }

    const Nanoseconds cpu = clock.value_or(stat->cpu);
    const int threads = std::max(stat->threads, stat_.threads);
    share_ = cpuShare_.advanceTo(cpu, now, threads, threads * cpuLagPerThread);
    if (share_) {
        progress_ = {cpu - cpu_, std::max(stat->reapedCpu - stat_.reapedCpu, Nanoseconds{0})};
    }
    ranExec_ = stat->stackStart != stat_.stackStart || (stat->threads < stat_.threads && stat->name != stat_.name);
    cpu_ = cpu;
    stat_ = std::move(*stat);
    return Outcome::Measured;
}

std::optional<MemoryUse> ProcessMeter::report(const FileRoot& root, std::string& buffer, Batch& batch)
{
    const Subject subject{.process = stat_.id};
    if (share_) {
        batch.add("process.cpu", subject, {*share_, cpuClock_ ? Qualifier::None : Qualifier::Approximate},
                  cpuMethod(cpuClock_));
    }
    std::optional<MemoryUse> use;
    if (failure_) {
        batch.add("process.cpu", subject, *failure_, cpuMethod(cpuClock_));
        batch.add("process.threads", subject, *failure_, listMethod());
        use.emplace().failure = failure_;
    } else if (!stat_.exited()) {
        batch.add("process.threads", subject, stat_.threads - (stat_.state == 'Z' ? 1 : 0), listMethod());
        use = readMemory(root, buffer);
    }
    if (use) {
        for (const auto& [memory, field] : memoryFields) {
            batch.add(memory, subject, use->reading(field), fromStatus);
        }
    }
    return use;
}

std::optional<MemoryUse> ProcessMeter::readMemory(const FileRoot& root, std::string& buffer)
{
    access_->mayShareMemory = access_->mayShareMemory && sharesParentsMemory(root, stat_);
    if (access_->mayShareMemory) {
        return std::nullopt;
    }
    const auto status = access_->status.read(root, buffer);
    MemoryUse use = status ? parseMemoryUse(*status) : MemoryUse{};
    if (stat_.kernelThread) {
        use.failure = kernelThreadGap();
    } else if (!status && status.error() != std::errc::no_such_process) {
        use.failure = gapForRead("/proc/PID/status", status.error());
    } else if (!use.resident) {
        use = readThroughThreads(root, stat_.id.id);
        if (!use.resident) {
            return std::nullopt;
        }
    }
    accountForHugetlb(use);
    return use;
}

/// The kernel's peak leaves hugetlb pages out. A process that has never had any gets no figure for them.
void ProcessMeter::accountForHugetlb(MemoryUse& use)
{
    if (!peakWithHugetlb_ && use.hugetlb.value_or(0) == 0) {
        use.hugetlb.reset();
    } else if (use.peak && use.resident) {
        use.peak = std::max({*use.peak, *use.resident, ranExec_ ? 0 : peakWithHugetlb_.value_or(0)});
        peakWithHugetlb_ = use.peak;
    }
}

} // namespace loadline
