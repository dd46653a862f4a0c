#pragma once

#include "ui/models/processes/process_history.h"

namespace loadline::ui {

/// Decides which processes stay listed after their exit, and sets ProcessNode::kept.
class ProcessExits {
public:
    static constexpr std::size_t maxKept = 32;

    /// Those of `ended` that have exited are looked at.
    void update(const std::vector<TaskId>& ended, ProcessNodes& nodes, const ProcessHistory& history);
    void clear(ProcessNodes& nodes);

private:
    struct Exit {
        TaskId process;
        int weight = 0; ///< The lightest make room first, the oldest among them.
    };

    std::vector<Exit> kept_;
};

/// Sets ProcessNode::recalled on the exited processes that were recorded at `instant`, adding those that have no node.
void recallExited(std::optional<Nanoseconds> instant, ProcessNodes& nodes, const ProcessHistory& history);

} // namespace loadline::ui
