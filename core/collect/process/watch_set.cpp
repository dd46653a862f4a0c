#include "core/collect/process/watch_set.h"

#include "core/collect/cgroup_membership.h"
#include "core/model/cgroup_path.h"
#include "core/model/program_names.h"
#include "core/platform/system/system.h"

#include <algorithm>

namespace loadline {
namespace {

using Watch = ProcessRow::Watch;

template <typename Items, typename Item>
bool has(const Items& items, const Item& item)
{
    return std::ranges::find(items, item) != items.end();
}

bool anyMatches(const std::vector<std::string>& globs, const std::string& text)
{
    return !text.empty() &&
           std::ranges::any_of(globs, [&](const std::string& glob) { return globMatches(glob, text); });
}

/// Under cgroup v1 a group's folder lies below one named for its controllers.
bool isInGroup(std::string_view cgroups, const std::string& wanted)
{
    const std::string prefix = groupPath(wanted);
    return std::ranges::any_of(parseCgroupMemberships(cgroups), [&](const CgroupMembership& membership) {
        const std::string path(membership.path);
        const std::string controllers(membership.controllers);
        return groupPath(path).starts_with(prefix) || groupPath(controllers + path).starts_with(prefix);
    });
}

bool nameMatches(const std::string& glob, const ProcessEntry& entry)
{
    const auto matches = [&](const std::string& name) { return !name.empty() && globMatches(glob, name); };
    const ProcessDetails& details = entry.details;
    return matches(entry.stat.name) || matches(details.executable) || std::ranges::any_of(details.names, matches) ||
           (!details.commandLine.empty() && isCutFrom(entry.stat.name, glob, details.names));
}

} // namespace

void WatchSet::setList(WatchList list)
{
    const auto rules = [](const WatchList& each) {
        return std::tie(each.names, each.commandLines, each.cgroups, each.gpuProcesses, each.children);
    };
    const bool rulesChanged = rules(list) != rules(list_);
    std::erase_if(orphans_, [&](const auto& orphan) {
        return !has(list.processes, orphan.second) && (rulesChanged || has(list_.processes, orphan.second));
    });
    if (rulesChanged) {
        matched_.clear();
        matchedRevision_ = 0;
    }
    list_ = std::move(list);
    revision_.reset();
}

bool WatchSet::hasPatterns() const
{
    return !list_.names.empty() || !list_.commandLines.empty() || !list_.cgroups.empty();
}

void WatchSet::addGpuProcess(TaskId id)
{
    if (id.id != ownPid_ && gpuProcesses_.insert(id).second) {
        revision_.reset();
    }
}

void WatchSet::retire(TaskId id)
{
    if (retired_.insert(id).second) {
        revision_.reset();
    }
}

void WatchSet::addOrphan(TaskId orphan, Pid command, const ProcessTable& table)
{
    for (const TaskId id : list_.processes) {
        if (id.id == command && hasEnded(id, table) && list_.children && !has(list_.excluded, id)) {
            orphans_.emplace(orphan, id);
            revision_.reset();
        }
    }
}

bool WatchSet::hasEnded(TaskId root, const ProcessTable& table) const
{
    return table.find(root) == nullptr || retired_.contains(root);
}

std::set<TaskId> WatchSet::roots() const
{
    std::set<TaskId> roots(list_.processes.begin(), list_.processes.end());
    for (const Member& member : members_) {
        roots.insert(member.root);
    }
    return roots;
}

void WatchSet::update(const ProcessTable& table)
{
    if (std::exchange(revision_, table.revision()) == table.revision()) {
        return;
    }
    adoptOrphans(table);
    const auto gone = [&](TaskId id) { return table.find(id) == nullptr; };
    std::erase_if(orphans_, [&](const auto& orphan) { return gone(orphan.first); });
    for (auto* ids : {&matched_, &gpuProcesses_, &retired_}) {
        std::erase_if(*ids, gone);
    }
    matchPatterns(table);

    std::set<TaskId> chosen = matched_;
    chosen.insert(list_.processes.begin(), list_.processes.end());
    if (list_.gpuProcesses) {
        chosen.insert(gpuProcesses_.begin(), gpuProcesses_.end());
    }
    std::set<TaskId> tops = chosen;
    for (const auto& [id, origin] : orphans_) {
        tops.insert(id);
    }
    std::erase_if(tops, [&](TaskId id) { return gone(id) || retired_.contains(id) || has(list_.excluded, id); });

    members_.clear();
    for (const TaskId id : tops) {
        const ProcessEntry* entry = table.find(id);
        const ProcessEntry* above = list_.children ? table.find(entry->ancestor) : nullptr;
        while (above != nullptr && !tops.contains(above->stat.id)) {
            above = table.find(above->ancestor);
        }
        if (above == nullptr) {
            addTree(*entry, chosen, table);
        }
    }
}

void WatchSet::adoptOrphans(const ProcessTable& table)
{
    for (const Member& member : members_) {
        if (hasEnded(member.root, table) && member.watch == Watch::Descendant && member.id != member.root) {
            const auto earlier = orphans_.find(member.root);
            orphans_.emplace(member.id, earlier != orphans_.end() ? earlier->second : member.root);
        }
    }
}

void WatchSet::matchPatterns(const ProcessTable& table)
{
    if (!hasPatterns()) {
        return;
    }
    for (const auto& [pid, entry] : table.entries()) {
        if (entry.revision <= matchedRevision_) {
            continue;
        }
        if (matches(entry, table)) {
            matched_.insert(entry.stat.id);
        } else {
            matched_.erase(entry.stat.id);
        }
    }
    matchedRevision_ = table.revision();
}

bool WatchSet::matches(const ProcessEntry& entry, const ProcessTable& table) const
{
    const ProcessDetails& details = entry.details;
    if (std::ranges::any_of(list_.cgroups,
                            [&](const std::string& group) { return isInGroup(details.cgroups, group); })) {
        return true;
    }
    if (entry.stat.id.id == ownPid_) {
        return false;
    }
    if (std::ranges::any_of(list_.names, [&](const std::string& glob) { return nameMatches(glob, entry); })) {
        return true;
    }
    const std::string& line = details.wholeCommandLine;
    // The sudo or shell that started Loadline has the pattern in its own command line.
    return anyMatches(list_.commandLines, line) &&
           (line.find("--cmdline") == std::string::npos || !table.isAncestor(entry.stat.id, table.findPid(ownPid_)));
}

void WatchSet::addTree(const ProcessEntry& root, const std::set<TaskId>& chosen, const ProcessTable& table)
{
    const auto watchOf = [&](TaskId id, bool inherited) {
        if (has(list_.excluded, id)) {
            return Watch::No;
        }
        return chosen.contains(id) ? Watch::Chosen : inherited ? Watch::Descendant : Watch::No;
    };
    std::size_t next = members_.size();
    members_.push_back({root.stat.id, root.stat.id, watchOf(root.stat.id, true)});
    for (; list_.children && next < members_.size(); ++next) {
        const Member parent = members_[next];
        for (const Pid pid : table.find(parent.id)->descendants) {
            const TaskId id = table.entries().at(pid).stat.id;
            members_.push_back({id, parent.root, watchOf(id, parent.watch != Watch::No)});
        }
    }
}

} // namespace loadline
