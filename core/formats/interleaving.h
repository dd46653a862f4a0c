#pragma once

#include "core/model/frame_stream.h"

#include <deque>
#include <queue>

namespace loadline {

/// The frames of several hosts in order of time. So that events are in order too, those before the time of their frame
/// come in frames of their own.
class Interleaving {
public:
    struct Turn {
        std::size_t host = 0;
        FramePtr frame;
    };

    /// The sources must outlive it.
    explicit Interleaving(const std::vector<FrameSource*>& hosts);

    /// None after the last frame.
    std::optional<Turn> next();

private:
    using Due = std::pair<Nanoseconds, std::size_t>;

    struct Host {
        FrameSource* source = nullptr;
        std::deque<FramePtr> ready;
    };

    void enqueue(std::size_t number);

    std::vector<Host> hosts_;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
    std::optional<std::size_t> last_; ///< The host of the last turn, which is not in `due_`.
};

} // namespace loadline
