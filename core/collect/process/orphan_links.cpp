#include "core/collect/process/orphan_links.h"

#include "core/platform/process/orphans.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

bool startedBefore(const ProcessEntry& one, const ProcessEntry& other)
{
    return std::tie(one.stat.id.started, one.stat.id.id) < std::tie(other.stat.id.started, other.stat.id.id);
}

/// A process can join no session, and no process group outside its own (credentials(7)). So if its parent is in another
/// session, and is older than the leader of its group or session, it came from that leader's family.
const ProcessEntry* leaderOf(const ProcessEntry& orphan, const ProcessEntry& parent, const ProcessTable& table)
{
    for (const Pid pid : {orphan.stat.group, orphan.stat.session}) {
        const ProcessEntry* leader = table.findPid(pid);
        if (leader != nullptr && leader != &orphan) {
            return startedBefore(parent, *leader) ? leader : nullptr;
        }
    }
    return nullptr;
}

/// The files, pipes and sockets that are its standard output and error. Terminals and /dev/null are everybody's.
std::vector<std::string> outputsOf(Pid pid, const FileRoot& root)
{
    std::vector<std::string> outputs;
    for (const int descriptor : {1, 2}) {
        if (auto target = root.readLink(fmt::format("/proc/{}/fd/{}", pid, descriptor));
            target && !target->starts_with("/dev/")) {
            outputs.push_back(std::move(*target));
        }
    }
    return outputs;
}

/// Whether `output` was opened for this process, as against one that its parent or its siblings write to as well.
bool ownsOutput(const ProcessEntry& process, const std::string& output, const ProcessTable& table, const FileRoot& root)
{
    const auto writes = [&](Pid pid) { return std::ranges::count(outputsOf(pid, root), output) > 0; };
    const auto shares = [&](Pid pid) {
        const ProcessEntry& sibling = table.entries().at(pid);
        // A later orphan may be this process's own worker, found before the process was watched.
        const bool laterOrphan = sibling.stat.parent != process.stat.parent && startedBefore(process, sibling);
        return &sibling != &process && !laterOrphan && writes(pid);
    };
    return writes(process.stat.id.id) && !writes(process.ancestor.id) &&
           std::ranges::none_of(table.find(process.ancestor)->descendants, shares);
}

/// After setsid, or in a job that leads no process group, an inherited output is the only trace of where a process came
/// from.
const ProcessEntry* watchedOwnerOfOutput(const ProcessEntry& orphan, const ProcessTable& table,
                                         const WatchSet& watchSet, const FileRoot& root)
{
    std::optional<std::vector<std::string>> outputs;
    for (const TaskId id : watchSet.roots()) {
        const ProcessEntry* watched = table.find(id);
        // Only an ancestor can have been given the orphan, and the watched one's parent may have started it itself.
        if (watched == nullptr || !startedBefore(*watched, orphan) ||
            !table.isAncestor(orphan.ancestor, table.find(watched->ancestor))) {
            continue;
        }
        if (!outputs) {
            outputs = outputsOf(orphan.stat.id.id, root);
        }
        if (std::ranges::any_of(*outputs, [&](const auto& each) { return ownsOutput(*watched, each, table, root); })) {
            return watched;
        }
    }
    return nullptr;
}

/// None if nothing shows that `parent` only adopted the process.
const ProcessEntry* familyOf(const ProcessEntry& process, const ProcessEntry& parent, const ProcessTable& table,
                             const WatchSet& watchSet, const FileRoot& root)
{
    const bool otherSession = parent.stat.session != process.stat.session;
    if (!otherSession && parent.stat.id.id != 1) { // In a container, PID 1 may share the job's session.
        return nullptr;
    }
    const ProcessEntry* leader = otherSession ? leaderOf(process, parent, table) : nullptr;
    const ProcessEntry* owner = watchedOwnerOfOutput(process, table, watchSet, root);
    // The leader may be only the script that started the job.
    return leader == nullptr || table.isAncestor(leader->stat.id, owner) ? owner : leader;
}

} // namespace

void linkOrphans(ProcessTable& table, WatchSet& watchSet, const FileRoot& root)
{
    for (const Pid pid : table.newcomers()) {
        const ProcessEntry& entry = table.entries().at(pid);
        const ProcessEntry* parent = table.find(entry.ancestor);
        const ProcessEntry* family = nullptr;
        const bool ours = root.sharesPidNamespace() && entry.stat.parent == root.ownPid();
        if (const Pid command = ours ? commandOfOrphan(pid) : 0) {
            watchSet.addOrphan(entry.stat.id, command, table);
            family = table.findPid(command);
            family = family != nullptr && family->stat.parent == root.ownPid() ? family : nullptr;
        } else if (parent != nullptr) {
            family = familyOf(entry, *parent, table, watchSet, root);
        }
        if (family != nullptr) {
            table.setAncestor(pid, family->stat.id.id);
        }
    }
}

} // namespace loadline
