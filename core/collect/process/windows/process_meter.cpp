#include "core/collect/process/process_meter.h"

#include "core/platform/process/task_list.h"
#include "core/platform/system/system.h"

namespace loadline {
namespace {

/// A live process has some memory of each kind, so 0 is a figure that was not filled in.
Reading bytesOrGap(std::int64_t bytes)
{
    static const Reading missing = Gap{GapReason::Unsupported, "this system does not report it", {}};
    return bytes > 0 ? Reading(static_cast<double>(bytes)) : missing;
}

} // namespace

Method cpuMethod(bool /*cpuClock*/)
{
    return {"process list, in clock ticks"};
}

// Windows does not add a child's time to its parent's, so one that lives between two ticks is missed.
std::pair<Method, Qualifier> treeCpuMethod(bool cpuClock)
{
    return {cpuMethod(cpuClock), Qualifier::LowerBound};
}

Method listMethod()
{
    return {"process list"};
}

struct ProcessMeter::Access {
    Result<ProcessHandle> handle; ///< Needed only for the time between the last list and the exit.
    ListedFigures listed;
};

ProcessMeter::ProcessMeter(const ProcStat& stat, bool cpuClock, std::optional<Nanoseconds> bornAfter)
    : stat_(stat), cpuClock_(cpuClock), access_(std::make_shared<Access>(Access{ProcessHandle::open(stat.id.id), {}}))
{
    if (bornAfter) {
        cpuShare_.restartAt({}, *bornAfter);
    }
}

void ProcessMeter::restart()
{
    cpuShare_ = {};
}

ProcessMeter::Outcome ProcessMeter::read(const Machine& /*machine*/, const ProcessEntry& entry, std::string& /*buffer*/)
{
    const int threads = std::max(entry.stat.threads, stat_.threads);
    const Nanoseconds listedBefore = std::exchange(access_->listed, entry.listed).at;
    stat_ = entry.stat;
    progress_.reset();
    share_.reset();
    failure_.reset();
    if (listedBefore == entry.listed.at) {
        failure_ = Gap{GapReason::Failed, "the list of processes could not be read", {}};
    } else if (stat_.exited()) {
        const auto& handle = access_->handle;
        if (const auto last = handle && handle->id() == stat_.id ? handle->times() : std::error_code()) {
            stat_.cpu = last->user + last->kernel;
        } else if (listedBefore != Nanoseconds{0}) {
            return Outcome::Gone;
        } else { // This is all that will be recorded of it.
            failure_ =
                Gap{GapReason::Unsupported, "this system does not tell the CPU time of a process that has exited", {}};
        }
    }
    if (failure_) {
        restart();
        return Outcome::Unreadable;
    }
    share_ = cpuShare_.advanceTo(stat_.cpu, entry.listed.at, threads, threads * cpuLagPerThread);
    if (share_) {
        progress_ = {stat_.cpu - cpu_, {}};
    }
    cpu_ = stat_.cpu;
    return Outcome::Measured;
}

std::optional<MemoryUse> ProcessMeter::report(const FileRoot& /*root*/, std::string& /*buffer*/, Batch& batch)
{
    const Subject subject{.process = stat_.id};
    if (failure_ || share_) {
        batch.add("process.cpu", subject, failure_ ? Reading(*failure_) : Reading(*share_, Qualifier::Approximate),
                  cpuMethod(cpuClock_));
    }
    const auto add = [&](MetricId what, const Reading& reading) {
        batch.add(what, subject, failure_ ? *failure_ : reading, listMethod());
    };
    if (!stat_.exited()) {
        add("process.threads", stat_.threads);
        add("process.memory.rss", bytesOrGap(stat_.residentPages * pageSize()));
        add("process.memory.peak", bytesOrGap(access_->listed.peakResident));
        add("process.memory.private", bytesOrGap(access_->listed.privateBytes));
    }
    return std::nullopt;
}

} // namespace loadline
