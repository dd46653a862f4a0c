#include "core/remote/bounded_directory.h"

#include "core/formats/capture/records.h"

namespace loadline::remote {
namespace {

using namespace capture;

/// The spool must be able to write the directory as one block.
constexpr std::size_t maxBytes = largestBlock / 2;

std::size_t encodedSize(const Frame& frame)
{
    std::set<const Metric*> described;
    return encodeChanges(frame, described).bytes().size();
}

} // namespace

void BoundedDirectory::requireRoomFor(const Frame& frame)
{
    if (!changedBy(frame)) {
        return;
    }
    requireAtMost(sources().size() + frame.sources.size(), maxSources, "sources");
    requireAtMost(size() + exitCount() + frame.changeCount(), maxRecords,
                  "devices, processes, threads and series at one time");
    const std::size_t added = encodedSize(frame);
    if (bytes_ + added > maxBytes) { // Much of what was added up has been replaced or forgotten since.
        bytes_ = encodedSize(declarations());
    }
    requireAtMost(bytes_ + added, maxBytes, "bytes of declarations at one time");
    bytes_ += added;
}

} // namespace loadline::remote
