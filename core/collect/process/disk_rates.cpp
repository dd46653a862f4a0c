#include "core/collect/process/disk_meter.h"

namespace loadline {
namespace {

constexpr Method fromIo{"io"};

} // namespace

void DiskRates::report(TaskId process, Batch& batch) const
{
    batch.add("process.disk.read", {.process = process}, read, fromIo);
    batch.add("process.disk.write", {.process = process}, write, fromIo);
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
    if (const auto read = read_.total()) {
        batch.add("tree.disk.read", {.process = root}, *read, fromIo);
        batch.add("tree.disk.write", {.process = root}, *write_.total(), fromIo);
    }
}

} // namespace loadline
