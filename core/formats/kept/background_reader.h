#pragma once

#include "core/model/byte_source.h"
#include "core/platform/system/worker.h"

#include <atomic>
#include <mutex>

namespace loadline::kept {

/// Reads files on a thread of its own, so that those who wait for a stalled disk can be released.
class BackgroundReader : public std::enable_shared_from_this<BackgroundReader> {
public:
    /// The first `size` bytes of `file`. A read that has taken 15 s throws Failure.
    std::shared_ptr<ByteSource> wrap(std::shared_ptr<ByteSource> file, std::uint64_t size);
    /// Also for the reads that are waiting.
    void shortenTimeout() { timeout_ = std::chrono::seconds(2); }

private:
    class Source;

    std::once_flag started_; ///< Most spools are never read.
    std::optional<Worker> worker_;
    std::atomic<std::chrono::seconds> timeout_{std::chrono::seconds(15)};
};

} // namespace loadline::kept
