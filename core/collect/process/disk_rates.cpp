#include "core/collect/process/disk_meter.h"

namespace loadline {
namespace {

constexpr Method fromIo{"io"};

} // namespace

void DiskRates::report(TaskId process, Batch& batch) const
{
    static const Metric& reads = metric("process.disk.read");
    static const Metric& writes = metric("process.disk.write");
    batch.add(reads, {.process = process}, read, fromIo);
    batch.add(writes, {.process = process}, write, fromIo);
}

void TreeDiskRates::add(const std::optional<DiskRates>& member)
{
    if (member) {
        read_.add(member->read);
        write_.add(member->write);
    } else {
        read_.leaveOut();
        write_.leaveOut();
    }
}

void TreeDiskRates::report(TaskId root, Batch& batch) const
{
    static const Metric& reads = metric("tree.disk.read");
    static const Metric& writes = metric("tree.disk.write");
    if (const auto read = read_.total()) {
        batch.add(reads, {.process = root}, *read, fromIo);
        batch.add(writes, {.process = root}, *write_.total(), fromIo);
    }
}

} // namespace loadline
