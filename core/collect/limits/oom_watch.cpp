#include "core/collect/limits/oom_watch.h"

#include "core/collect/limits/cgroup_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

namespace loadline {
namespace {

void report(std::int64_t kills, std::string_view place, std::vector<Event>& events)
{
    constexpr std::int64_t maxAtOnce = 1000;
    for (std::int64_t kill = 0; kill < std::min(kills, maxAtOnce); ++kill) {
        events.push_back(
            {.kind = Event::Kind::OutOfMemory, .text = fmt::format("Out of memory: a process was killed {}", place)});
    }
}

} // namespace

void OomWatch::start()
{
    takeUnexplained();
}

void OomWatch::checkMachine(std::vector<Event>& events)
{
    report(takeUnexplained(), "on this machine", events);
}

void OomWatch::check(const std::vector<Group>& groups, bool routine, std::vector<Event>& events)
{
    std::set<std::string_view> occupied;
    for (const Group& group : groups) {
        if (group.occupied) {
            occupied.insert(group.lineage->path);
        }
        Group& changes = counterOf(*group.lineage).changes;
        changes.occupied |= group.occupied;
        changes.gainedArrival |= group.gainedArrival;
        changes.lostMember |= group.lostMember;
    }
    struct Suspect {
        std::string place;
        std::int64_t maxKills = 0;
    };
    std::vector<Suspect> suspects;
    for (auto& [name, counter] : counters_) {
        const auto text = counter.path.empty() ? std::string_view() : counter.file.read(root_, buffer_).valueOr({});
        const auto kills = keyedNumber(text, "oom_kill");
        const auto before = std::exchange(counter.kills, kills);
        const bool fresh = std::exchange(counter.fresh, false);
        if (kills && before && *kills > *before) {
            report(*kills - *before, "in cgroup " + name, events);
            explained_ += *kills - *before;
        } else if (fresh && kills > 0 && counter.changes.gainedArrival) {
            suspects.push_back({"in cgroup " + name, *kills});
        } else if (!kills) {
            counter.file = KeptFile(counter.path); // A service that restarts gets a new group of the same name.
            if (counter.changes.lostMember) {
                suspects.push_back({name.empty() ? "on this machine" : "on this machine, probably in cgroup " + name,
                                    std::numeric_limits<std::int64_t>::max()});
            }
        }
    }
    if (!suspects.empty() || (!counters_.empty() && (routine || !machineKills_))) {
        std::int64_t unexplained = takeUnexplained();
        for (const Suspect& suspect : suspects) {
            const std::int64_t kills = std::min(unexplained, suspect.maxKills);
            report(kills, suspect.place, events);
            unexplained -= kills;
        }
    }
    std::erase_if(lineages_, [&](const auto& entry) { return !occupied.contains(entry.first); });
    std::erase_if(counters_, [](const auto& entry) { return !entry.second.changes.occupied; });
    for (auto& [name, counter] : counters_) {
        counter.changes = {};
    }
    if (counters_.empty()) {
        machineKills_.reset();
    }
}

OomWatch::Counter& OomWatch::counterOf(const Lineage& lineage)
{
    Counter*& counter = lineages_[lineage.path];
    // Under v2 a group without the memory controller is charged to the nearest ancestor that has it.
    for (auto group = lineage.groups.rbegin(); counter == nullptr && group != lineage.groups.rend(); ++group) {
        if (const std::string path = findKillCounter(root_, *group); !path.empty()) {
            counter = &counters_.try_emplace(group->path, Counter{path, KeptFile(path)}).first->second;
        }
    }
    if (counter == nullptr) {
        counter = &counters_[lineage.path];
    }
    return *counter;
}

std::int64_t OomWatch::takeUnexplained()
{
    const auto kills = keyedNumber(root_.read("/proc/vmstat").valueOr(""), "oom_kill");
    const auto before = std::exchange(machineKills_, kills);
    const std::int64_t explained = std::exchange(explained_, 0);
    return kills && before && *kills - *before > explained ? *kills - *before - explained : 0;
}

} // namespace loadline
