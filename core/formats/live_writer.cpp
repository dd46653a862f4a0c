#include "core/formats/live_writer.h"

#include "core/formats/lost_frames.h"
#include "core/formats/write_queue.h"
#include "core/platform/system/system.h"

#include <thread>
#include <utility>

namespace loadline {

/// Shared with the two threads, which may be stuck in the destination for longer than the LiveWriter lives.
class LiveWriter::State {
public:
    State(std::shared_ptr<Destination> destination, std::uint64_t capacity) : queue(std::move(destination), capacity) {}

    void write(const Frame& frame)
    {
        // It resumes well below the capacity, so that a slow disk gives few long gaps and not many short ones.
        if (queue.fill() < (overflowing ? 0.5 : 1.0)) {
            writeGap();
            overflowing = false;
            const std::optional<Frame> clipped = lostFrames_.clipped(frame);
            encoder->write(clipped ? *clipped : frame);
        } else {
            lostFrames_.add(frame);
            lost += frame.time - lastFrame_;
            if (!std::exchange(overflowing, true)) { // CSV marks a gap where it starts.
                writeGap();
            }
        }
        lastFrame_ = frame.time;
    }

    void writeGap()
    {
        if (!lostFrames_.empty()) {
            encoder->write(lostFrames_.take({GapReason::Failed, "the recording could not be written",
                                             "Record to a disk that has room and keeps up."}));
        }
    }

    WriteQueue queue;
    std::thread writer;
    std::thread syncer;

    mutable std::mutex mutex;           ///< For all below.
    std::unique_ptr<FrameSink> encoder; ///< Null once finished.
    bool mayHoldFrames = false;
    bool overflowing = false;
    Nanoseconds lost{};

private:
    LostFrames lostFrames_;
    Nanoseconds lastFrame_{};
};

LiveWriter::LiveWriter(const MakeEncoder& makeEncoder, std::shared_ptr<Destination> destination, std::uint64_t capacity)
    : state_(std::make_shared<State>(std::move(destination), capacity))
{
    // A little over a capture's longest block, so that ticks which come on time end their blocks themselves.
    static constexpr std::chrono::milliseconds flushTimeout{1700};

    state_->encoder = makeEncoder(state_->queue);
    state_->writer = std::thread([state = state_] {
        becomeBackgroundThread("writer");
        state->queue.runWriter(flushTimeout, [&state] {
            const std::scoped_lock lock(state->mutex);
            if (state->encoder && std::exchange(state->mayHoldFrames, false)) {
                state->encoder->flush();
            }
        });
    });
    try {
        state_->syncer = std::thread([state = state_] {
            becomeBackgroundThread("sync");
            state->queue.runSyncer();
        });
    } catch (const std::system_error&) {
        state_->queue.close({});
        state_->writer.join();
        throw;
    }
}

LiveWriter::~LiveWriter()
{
    {
        const std::scoped_lock lock(state_->mutex);
        state_->encoder.reset();
    }
    const bool idle = state_->queue.close(std::chrono::milliseconds(200));
    for (std::thread* thread : {&state_->writer, &state_->syncer}) {
        idle ? thread->join() : thread->detach();
    }
}

void LiveWriter::write(const Frame& frame)
{
    const std::scoped_lock lock(state_->mutex);
    if (!state_->encoder) {
        throw std::logic_error("a frame came after the end of its recording");
    }
    state_->write(frame);
    state_->mayHoldFrames = true;
}

void LiveWriter::flush()
{
    const std::scoped_lock lock(state_->mutex);
    if (state_->encoder) {
        state_->encoder->flush();
    }
}

void LiveWriter::finish()
{
    const std::scoped_lock lock(state_->mutex);
    if (state_->encoder) {
        state_->writeGap();
        std::exchange(state_->encoder, nullptr)->finish();
    }
}

LiveWriter::Status LiveWriter::status() const
{
    Status status = state_->queue.status();
    const std::scoped_lock lock(state_->mutex);
    status.overflowing = state_->overflowing;
    status.lost = state_->lost;
    return status;
}

std::vector<LiveWriter::Chunk> LiveWriter::unsynced() const
{
    return state_->queue.unsynced();
}

bool LiveWriter::drain(Nanoseconds timeout)
{
    return state_->queue.drain(timeout);
}

} // namespace loadline
