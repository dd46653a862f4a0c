#pragma once

#include "core/model/frame.h"

#include <map>

namespace loadline {

/// A recorder that finds a probe reports all the checkpoints that the probe still holds. Where its frames continue
/// those of another recorder, this recognises the checkpoints that have been reported before.
class RepeatedCheckpoints {
public:
    /// `recorder` is any number that tells recorders apart. `origin` puts the event on a clock that they all share.
    bool isRepeat(const Event& event, std::size_t recorder, Nanoseconds origin = {});
    /// Removes the events that are repeats, and forgets the processes that exit.
    void removeFrom(Frame& frame, std::size_t recorder = 0, Nanoseconds origin = {});
    /// For a recorder that has found the same probe for a second time.
    void expectRepeats(TaskId process);
    void forget(TaskId process) { probes_.erase(process); }

private:
    struct Probe {
        std::size_t recorder = 0;
        Nanoseconds newest{};
        Nanoseconds repeatsUntil = Nanoseconds::min();
    };

    std::map<TaskId, Probe> probes_;
};

} // namespace loadline
