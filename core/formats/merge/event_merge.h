#pragma once

#include "core/formats/merge/input_id.h"
#include "core/model/frame.h"

#include <deque>
#include <set>

namespace loadline::merging {

/// Tells a new marker or device event from one that another input has already told of.
class EventMerge {
public:
    /// `tick` is the time from the input's previous frame to the one that holds the event.
    bool isNew(InputId input, const Event& event, Nanoseconds tick);

private:
    struct Told {
        Event event;
        Nanoseconds doubt{}; ///< By how much another recorder's time for it can differ.
        std::set<InputId> inputs;
    };

    std::deque<Told> recent_;
};

} // namespace loadline::merging
