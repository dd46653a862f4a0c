#include "core/collect/process/disk_meter.h"

#include "core/collect/read_failure.h"

#include <fmt/format.h>

namespace loadline {
namespace {

/// The io file of a process passes to root as soon as it has let go of its memory (task_dump_owner in fs/proc/base.c).
bool isExiting(const ProcStat& stat)
{
    return stat.exited() || (stat.residentPages == 0 && stat.state != 'Z' && !stat.kernelThread);
}

} // namespace

DiskMeter::DiskMeter(Pid pid, bool newborn) : file_(fmt::format("/proc/{}/io", pid))
{
    if (newborn) {
        counters_ = DiskBytes{};
        account_.advanceTo({});
    }
}

void DiskMeter::read(const ProcessMeter& process, bool childrenWatched, const FileRoot& root, std::string& buffer)
{
    const auto& progress = process.progress();
    reapedStranger_ = !childrenWatched && progress && progress->reaped > Nanoseconds{0};
    if (process.failure()) {
        failure_ = *process.failure();
    } else if (process.mayHaveRun() || account_.awaitsChildren()) { // Traffic is charged to the task that runs.
        readCounters(process.stat(), root, buffer);
    }
}

void DiskMeter::readCounters(const ProcStat& stat, const FileRoot& root, std::string& buffer)
{
    const auto text = file_.read(root, buffer);
    const std::error_code error = text ? std::make_error_code(std::errc::bad_message) : text.error();
    if (const auto counters = text ? parseDiskBytes(*text) : std::nullopt) {
        counters_ = counters;
        failure_.reset();
    } else if (error == std::errc::no_such_file_or_directory && root.exists(fmt::format("/proc/{}/stat", stat.id.id))) {
        failure_ = Gap{GapReason::Unsupported, "this kernel lacks CONFIG_TASK_IO_ACCOUNTING", {}};
    } else if (!isAbsence(error) && !(isDenial(error) && isExiting(stat))) { // Else the rest shows in its parent.
        failure_ = gapForRead("/proc/PID/io", error);
    }
}

void DiskMeter::inherit(const DiskMeter& gone)
{
    account_.inherit(gone.account_);
    reapedStranger_ |= !gone.account_.counters();
}

std::optional<DiskRates> DiskMeter::settle(std::optional<Nanoseconds> span)
{
    if (failure_ || !span) {
        account_ = {};
    }
    if (failure_) {
        return DiskRates{*failure_, *failure_};
    }
    const auto bytes = counters_ ? account_.advanceTo(*counters_) : std::nullopt;
    if (!bytes || span <= Nanoseconds{0}) {
        return std::nullopt;
    }
    const auto rate = [&](std::int64_t count) {
        return Reading(static_cast<double>(count) / std::chrono::duration<double>(*span).count(),
                       reapedStranger_ && count > 0 ? Qualifier::Approximate : Qualifier::None);
    };
    return DiskRates{rate(bytes->read), rate(bytes->written)};
}

} // namespace loadline
