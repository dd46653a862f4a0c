#pragma once

#include "core/model/directory.h"

namespace loadline::remote {

/// The directory of a stream with no end. It forgets the tasks that have exited, and holds the rest to a capture's
/// limits.
class BoundedDirectory {
public:
    /// Throws capture::OverLimit. Call it before update() for a frame that is not trusted.
    void requireRoomFor(const Frame& frame);
    /// Returns the series that it has forgotten, in rising order.
    std::vector<SeriesId> update(const Frame& frame);

    const Directory& operator*() const { return directory_; }
    const Directory* operator->() const { return &directory_; }

private:
    Directory directory_;
    std::size_t bytes_ = 0; ///< No less than its text takes.
    Nanoseconds forgottenAt_{};
    std::size_t olderExits_ = 0; ///< Remembered from before forgottenAt_.
    std::size_t newExits_ = 0;
};

} // namespace loadline::remote
