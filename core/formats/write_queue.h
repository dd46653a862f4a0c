#pragma once

#include "core/formats/live_writer.h"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace loadline {

/// The bytes between a LiveWriter's encoder and its destination. No lock is held while the destination is called.
class WriteQueue final : public ByteSink {
public:
    WriteQueue(std::shared_ptr<LiveWriter::Destination> destination, std::uint64_t capacity);

    // The bodies of two threads. They return after close().
    /// Calls `onIdle` once no chunk has come for `idleTime`.
    void runWriter(Nanoseconds idleTime, const std::function<void()>& onIdle);
    void runSyncer();
    /// True if both threads are free to return, false if one is still in the destination after `timeout`.
    bool close(Nanoseconds timeout);

    /// Always takes the bytes: it is for the caller to heed fill().
    void write(std::string_view bytes) override;
    /// The bytes that wait, as a share of the capacity. Throws Closed once the destination has.
    double fill() const;
    LiveWriter::Status status() const;
    std::vector<LiveWriter::Chunk> unsynced() const;
    bool drain(Nanoseconds timeout);

private:
    using Clock = std::chrono::steady_clock;
    using Lock = std::unique_lock<std::mutex>;

    void writeNext(Lock& lock);
    bool attempt(Lock& lock, const std::function<void()>& action);
    void releaseBefore(std::uint64_t offset);

    const std::shared_ptr<LiveWriter::Destination> destination_;
    const std::uint64_t capacity_;

    mutable std::mutex mutex_;
    std::condition_variable wakeWriter_;
    std::condition_variable wakeSyncer_;
    std::condition_variable progressed_;
    std::deque<LiveWriter::Chunk> written_; ///< Kept until they are synced, in case they must be written again.
    std::deque<LiveWriter::Chunk> waiting_;
    // Offsets in the stream.
    std::uint64_t end_ = 0;
    std::uint64_t writtenEnd_ = 0;
    std::uint64_t syncedEnd_ = 0;

    Clock::time_point lastChunkAt_ = Clock::now();
    Clock::time_point retryAt_;
    std::optional<Clock::time_point> writingSince_;
    bool syncing_ = false;
    bool timedOut_ = false; ///< A drain gave up, and the destination has not answered since.
    std::string error_;
    std::uint64_t errorCount_ = 0;
    bool mustRewind_ = false;
    bool syncFailed_ = false;
    int drainers_ = 0;
    bool destinationClosed_ = false;
    bool closed_ = false;
};

} // namespace loadline
