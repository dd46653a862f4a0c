#pragma once

#include "core/model/directory.h"

namespace loadline::remote {

/// A directory that holds a stream with no end to a capture's limits.
class BoundedDirectory : public Directory {
public:
    /// Call it before advance(). Throws capture::OverLimit.
    void requireRoomFor(const Frame& frame);

private:
    std::size_t bytes_ = 0; ///< No less than its text takes.
};

} // namespace loadline::remote
