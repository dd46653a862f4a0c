#include "ui/models/processes/process_exits.h"

#include <algorithm>

namespace loadline::ui {
namespace {

/// A child that goes sooner is a step of a script, and there may be thousands of those.
constexpr std::chrono::seconds shortLife{10};

void release(TaskId process, ProcessNodes& nodes)
{
    if (const auto found = nodes.find(process); found != nodes.end()) {
        found->second.kept = false;
    }
}

} // namespace

void ProcessExits::update(const std::vector<TaskId>& ended, ProcessNodes& nodes, const ProcessHistory& history)
{
    for (const TaskId process : ended) {
        const auto found = nodes.find(process);
        if (found == nodes.end() || !found->second.exited || found->second.kept) {
            continue;
        }
        // The row's own state will not do: a zombie is listed for a while, no longer watched.
        const auto life = history.watchedFor(process);
        const int weight = (life >= shortLife ? 2 : 0) + (found->second.everChosen ? 1 : 0);
        if (life && weight > 0) {
            found->second.kept = true;
            kept_.push_back({process, weight});
        }
        if (kept_.size() > maxKept) {
            const auto lightest = std::ranges::min_element(kept_, {}, &Exit::weight);
            release(lightest->process, nodes);
            kept_.erase(lightest);
        }
    }
}

void ProcessExits::clear(ProcessNodes& nodes)
{
    for (const Exit& exit : std::exchange(kept_, {})) {
        release(exit.process, nodes);
    }
}

void recallExited(std::optional<Nanoseconds> instant, ProcessNodes& nodes, const ProcessHistory& history)
{
    for (auto& [id, node] : nodes) {
        node.recalled = false;
    }
    if (!instant) {
        return;
    }
    for (const ProcessInfo* info : history.recordedAt(*instant)) {
        if (!nodes.contains(info->id) && history.snapshot()->directory()->exitTime(info->id)) {
            ProcessNode& node = nodes[info->id];
            node.update({.id = info->id, .parent = info->parent, .name = info->name, .commandLine = info->commandLine});
            node.exited = true;
        }
        if (const auto found = nodes.find(info->id); found != nodes.end()) {
            found->second.recalled = found->second.exited;
        }
    }
}

} // namespace loadline::ui
