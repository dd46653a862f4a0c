#include "core/collect/probe/descriptor_search.h"

#include "core/platform/files/memory_file.h"
#include "core/sdk/loadline_probe.h"

namespace loadline {

bool DescriptorSearch::isDue(const Machine& machine, const WatchedProcess& process, Nanoseconds interval)
{
    using namespace std::chrono_literals;
    const Nanoseconds now = machine.clock->monotonic();
    const bool young = machine.clock->sinceBoot() - process.id.started < 2s;
    if (lookedAt_ && !young && now - *lookedAt_ + interval < 900ms) {
        return false;
    }
    lookedAt_ = now;
    return true;
}

Result<std::vector<std::string>> DescriptorSearch::look(const Machine& machine, const WatchedProcess& process,
                                                        Nanoseconds interval, std::size_t /*maxOld*/)
{
    std::vector<std::string> names;
    if (!isDue(machine, process, interval)) {
        return names;
    }
    const auto created = creationTime(process.id.id);
    if (!created) {
        return created.error();
    }
    // Probes take their numbers in order and never give one back, so the first that is missing ends the search.
    for (; turn_ < probe_layout::sectionsPerProcess; ++turn_) {
        char name[96];
        std::snprintf(name, sizeof name, probe_layout::sectionName, innermostPid(machine.root, process.id.id), *created,
                      turn_);
        if (isAbsence(MemoryFile::open(machine.root, name).error())) {
            break;
        }
        names.emplace_back(name);
    }
    return names;
}

void DescriptorSearch::retry(std::string_view /*path*/)
{
    turn_ = 0;
}

std::uint64_t DescriptorSearch::innermostPid(const FileRoot& /*root*/, Pid pid)
{
    return static_cast<std::uint64_t>(pid);
}

} // namespace loadline
