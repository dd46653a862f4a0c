#include "core/collect/process/disk_meter.h"

namespace loadline {

// GetProcessIoCounters lumps disks together with pipes, sockets and reads that the cache served.
DiskMeter::DiskMeter(Pid /*pid*/, bool /*newborn*/)
    : failure_(Gap{GapReason::Unsupported, "Windows tells a process's disk traffic only to kernel tracing", {}})
{
}

void DiskMeter::read(const ProcessMeter& /*process*/, bool /*childrenWatched*/, const FileRoot& /*root*/,
                     std::string& /*buffer*/)
{
}

void DiskMeter::inherit(const DiskMeter& /*gone*/) {}

std::optional<DiskRates> DiskMeter::settle(std::optional<Nanoseconds> /*span*/)
{
    return DiskRates{*failure_, *failure_};
}

} // namespace loadline
