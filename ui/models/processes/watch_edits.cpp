#include "ui/models/processes/watch_edits.h"

#include <functional>

namespace loadline::ui {
namespace {

using Watch = ProcessRow::Watch;

/// Calls `visit` on each descendant, from the top down. It returns whether to go on below that one.
void visitDescendants(TaskId root, ProcessNodes& nodes, const std::function<bool(ProcessNode&)>& visit)
{
    std::unordered_multimap<TaskId, ProcessNode*> children;
    for (auto& [id, node] : nodes) {
        if (id != root && !node.exited) {
            children.emplace(node.row.parent, &node);
        }
    }
    for (std::vector<TaskId> pending{root}; !pending.empty();) {
        const auto [first, last] = children.equal_range(pending.back());
        pending.pop_back();
        for (auto child = first; child != last; ++child) {
            if (visit(*child->second)) {
                pending.push_back(child->second->row.id);
            }
        }
    }
}

void tick(ProcessNode& node, ProcessNodes& nodes, WatchList& watch)
{
    std::erase(watch.excluded, node.row.id);
    watch.processes.push_back(node.row.id);
    node.requested = Watch::Chosen;
    visitDescendants(node.row.id, nodes, [&](ProcessNode& descendant) {
        if (watch.children && !descendant.watched()) {
            std::erase(watch.excluded, descendant.row.id);
            descendant.requested = Watch::Descendant;
        }
        return true;
    });
}

void untick(ProcessNode& node, ProcessNodes& nodes, WatchList& watch)
{
    std::erase(watch.processes, node.row.id);
    watch.excluded.push_back(node.row.id); // A rule or an ancestor may match it as well.
    node.requested = Watch::No;
    visitDescendants(node.row.id, nodes, [](ProcessNode& descendant) {
        if (descendant.watch() != Watch::Descendant) {
            return false;
        }
        descendant.requested = Watch::No;
        return true;
    });
}

} // namespace

void setWatched(TaskId process, bool watched, ProcessNodes& nodes, WatchList& watch)
{
    if (ProcessNode& node = nodes.at(process); node.watched() != watched) {
        (watched ? tick : untick)(node, nodes, watch);
    }
}

} // namespace loadline::ui
