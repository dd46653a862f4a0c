#include "core/remote/bounded_directory.h"

#include "core/formats/capture/records.h"
#include "core/model/digest.h"

#include <algorithm>

namespace loadline::remote {
namespace {

using namespace capture;

constexpr Nanoseconds exitsRemembered = std::chrono::seconds(10);
/// The spool must be able to write the directory as one block.
constexpr std::size_t maxBytes = largestBlock / 2;

std::size_t encodedSize(const Frame& frame)
{
    std::set<const Metric*> described;
    return encodeChanges(frame, described).bytes().size();
}

} // namespace

std::vector<SeriesId> BoundedDirectory::update(const Frame& frame)
{
    directory_.update(frame);
    newExits_ += static_cast<std::size_t>(std::ranges::count(frame.events, Event::Kind::Exit, &Event::kind));
    if (frame.time - forgottenAt_ < exitsRemembered) {
        return {};
    }
    olderExits_ = std::exchange(newExits_, 0);
    return directory_.forgetExited(std::exchange(forgottenAt_, frame.time));
}

void BoundedDirectory::requireRoomFor(const Frame& frame)
{
    if (!Directory::changedBy(frame)) {
        return;
    }
    requireAtMost(directory_.sources().size() + frame.sources.size(), maxSources, "sources");
    requireAtMost(directory_.devices().size() + directory_.processes().size() + directory_.threads().size() +
                      directory_.series().size() + olderExits_ + newExits_ + countChanges(frame),
                  maxRecords, "devices, processes, threads and series at one time");
    const std::size_t added = encodedSize(frame);
    if (bytes_ + added > maxBytes) { // Much of what was added up has been replaced or forgotten since.
        bytes_ = encodedSize(declarationsOf(directory_));
    }
    requireAtMost(bytes_ + added, maxBytes, "bytes of declarations at one time");
    bytes_ += added;
}

} // namespace loadline::remote
