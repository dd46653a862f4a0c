#pragma once

#include "core/model/error.h"
#include "core/model/frame_stream.h"

#include <functional>

namespace loadline {

/// Writes a recording as it happens. The caller's thread only encodes. The bytes go through a bounded queue to a thread
/// of their own, so a stalled or full disk holds nobody up. Frames that find the queue full become one `failed` gap.
/// Every method is safe from any thread.
class LiveWriter final : public FrameSink {
public:
    /// The destination will never take another byte, as when a pipe has lost its reader.
    class Closed : public Failure {
    public:
        using Failure::Failure;
    };

    /// Its methods may block for ever, and throw Failure. It may outlive the LiveWriter.
    class Destination {
    public:
        virtual ~Destination() = default;

        /// A chunk is one write of the encoder: for a capture, a block. After a Failure it is given again, until it is
        /// taken, unless the Failure is a Closed.
        virtual void write(std::string_view chunk) = 0;
        /// Called every few seconds from a second thread, so perhaps during a write().
        virtual void sync() = 0;
        /// After a Failure: true if it will take the chunks from `offset` on again, in place of what it has there.
        /// NFS reports a full disk at a later write or sync, and drops what it had accepted since the last sync.
        virtual bool rewind(std::uint64_t /*offset*/) { return false; }
    };

    struct Chunk {
        std::uint64_t offset = 0; ///< The size of all chunks before it.
        std::shared_ptr<const std::string> bytes;
    };

    struct Status {
        std::string problem;      ///< Why bytes are waiting: the last Failure, or a stall. Empty while all is well.
        std::uint64_t queued = 0; ///< In bytes. After a Failure, with those that are written but not synced.
        bool stalled = false;     ///< The destination has not answered for a while.
        bool overflowing = false; ///< Frames are being dropped now.
        Nanoseconds lost{};       ///< The time of all frames dropped so far.
    };

    using MakeEncoder = std::function<std::unique_ptr<FrameSink>(ByteSink&)>;
    static constexpr std::uint64_t defaultCapacity = std::uint64_t{64} << 20;

    LiveWriter(const MakeEncoder& makeEncoder, std::shared_ptr<Destination> destination,
               std::uint64_t capacity = defaultCapacity);
    /// Drops what is still queued. A thread that is stuck in the destination is left behind.
    ~LiveWriter() override;

    // These never wait for the destination. A frame reaches the queue within 2 s, flushed or not.
    /// Throws Closed once the destination has.
    void write(const Frame& frame) override;
    void flush() override;
    void finish() override;
    Status status() const;
    /// All that is not yet known to be on the disk, in order. The destination may have taken some or all of it.
    std::vector<Chunk> unsynced() const;

    /// Waits until all is written and synced. False if the next attempt fails, or the destination takes nothing for
    /// `timeout`; status() then says why.
    bool drain(Nanoseconds timeout);

private:
    class State;
    std::shared_ptr<State> state_;
};

} // namespace loadline
