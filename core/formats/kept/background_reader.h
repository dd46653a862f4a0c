#pragma once

#include "core/model/byte_source.h"
#include "core/platform/worker.h"

#include <atomic>
#include <mutex>

namespace loadline::kept {

/// Reads files on a thread of its own, so that those who wait for a stalled disk can be released.
class BackgroundReader : public std::enable_shared_from_this<BackgroundReader> {
public:
    /// The first `size` bytes of `file`, read through this.
    std::shared_ptr<ByteSource> wrap(std::shared_ptr<ByteSource> file, std::uint64_t size);
    /// From now on, a read that has taken a few seconds throws Failure.
    void startTimingOut() { timingOut_ = true; }

private:
    class Source;

    std::once_flag started_; ///< Most spools are never read.
    std::optional<Worker> worker_;
    std::atomic<bool> timingOut_ = false;
};

} // namespace loadline::kept
