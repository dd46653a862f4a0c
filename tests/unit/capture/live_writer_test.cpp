#include "core/formats/live_writer.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/lost_frames.h"
#include "tests/unit/capture/captures.h"

#include <gtest/gtest.h>

#include <mutex>
#include <thread>

namespace loadline {
namespace {

using namespace std::chrono_literals;

class FaultyDisk final : public LiveWriter::Destination {
public:
    enum class Fault : std::uint8_t { None, Stalled, Full, DropsWrites, Closed };

    void write(std::string_view chunk) override
    {
        fault.wait(Fault::Stalled);
        if (fault == Fault::Full) {
            throw Failure("full");
        }
        if (fault == Fault::Closed) {
            throw LiveWriter::Closed("closed");
        }
        const std::scoped_lock lock(mutex_);
        dropped_ = dropped_ || fault == Fault::DropsWrites;
        bytes_ += fault == Fault::DropsWrites ? std::string(chunk.size(), '\0') : chunk;
    }

    void sync() override
    {
        const std::scoped_lock lock(mutex_);
        if (std::exchange(dropped_, false)) {
            throw Failure("over quota");
        }
    }

    bool rewind(std::uint64_t offset) override
    {
        const std::scoped_lock lock(mutex_);
        bytes_.resize(offset);
        return true;
    }

    void set(Fault next)
    {
        fault = next;
        fault.notify_all();
    }

    std::string bytes() const
    {
        const std::scoped_lock lock(mutex_);
        return bytes_;
    }

    std::atomic<Fault> fault = Fault::None;

private:
    mutable std::mutex mutex_;
    std::string bytes_;
    bool dropped_ = false;
};

class LiveWriting : public testing::Test {
protected:
    using Fault = FaultyDisk::Fault;

    LiveWriter make(std::uint64_t capacity = LiveWriter::defaultCapacity)
    {
        return {[](ByteSink& output) { return makeCaptureWriter(test::someRecording(), output); }, disk, capacity};
    }

    static void write(LiveWriter& writer, std::span<const Frame> some)
    {
        for (const Frame& frame : some) {
            writer.write(frame);
        }
    }

    test::Frames stored() const
    {
        CaptureReader reader = test::readerOf(disk->bytes());
        return test::readAll(reader);
    }

    std::shared_ptr<FaultyDisk> disk = std::make_shared<FaultyDisk>();
    test::Frames frames = test::eventfulFrames(5, 900, 250ms);
};

TEST_F(LiveWriting, NoFaultThatPassesCostsAFrame)
{
    LiveWriter writer = make();
    std::span<const Frame> rest = frames;
    for (const auto& [fault, problem] : {std::pair{Fault::Stalled, "the disk does not respond"},
                                         {Fault::Full, "full"},
                                         {Fault::DropsWrites, "over quota"}}) {
        disk->set(fault);
        write(writer, rest.first(300));
        rest = rest.subspan(300);
        EXPECT_FALSE(writer.drain(fault == Fault::Stalled ? 10ms : 1min));
        EXPECT_EQ(writer.status().problem, problem);
        disk->set(Fault::None);
        EXPECT_TRUE(writer.drain(1min) || writer.drain(1min));
        EXPECT_EQ(writer.status().problem, "");
    }
    writer.finish();
    ASSERT_TRUE(writer.drain(1min));
    EXPECT_EQ(stored(), frames);
}

TEST_F(LiveWriting, OverflowIsAGapThatKeepsDeclarationsAndEvents)
{
    constexpr std::uint64_t capacity = 8192;
    LiveWriter writer = make(capacity);
    disk->set(Fault::Stalled);
    write(writer, std::span(frames).first(895));
    EXPECT_TRUE(writer.status().overflowing);
    EXPECT_LT(writer.status().queued, 2 * capacity);
    disk->set(Fault::None);
    ASSERT_TRUE(writer.drain(1min));
    write(writer, std::span(frames).subspan(895));
    writer.finish();
    ASSERT_TRUE(writer.drain(1min));

    const test::Frames found = stored();
    const auto eventsOf = [](const test::Frames& all) {
        std::vector<Event> events;
        for (const Frame& frame : all) {
            events.insert(events.end(), frame.events.begin(), frame.events.end());
        }
        return events;
    };
    EXPECT_EQ(eventsOf(found), eventsOf(frames));
    EXPECT_EQ(test::directoryOf(found).series(), test::directoryOf(frames).series());
    EXPECT_EQ(found.back().time, frames.back().time);

    const std::size_t whole = found.size() - 5 - 2; // The gap is marked at its start and at its end.
    EXPECT_TRUE(std::ranges::equal(std::span(found).first(whole), std::span(frames).first(whole)));
    EXPECT_EQ(writer.status().lost, frames[894].time - frames[whole - 1].time);
    EXPECT_EQ(found[whole + 1].time, frames[894].time);
    for (const Sample& sample : found[whole + 1].samples) {
        ASSERT_NE(sample.reading.gap(), nullptr);
        EXPECT_EQ(sample.reading.gap()->detail, "the recording could not be written");
    }
    std::map<SeriesId, Nanoseconds> coveredUntil;
    for (const Frame& frame : found) {
        for (const Sample& sample : frame.samples) {
            EXPECT_GE(frame.time - sample.span, std::exchange(coveredUntil[sample.series], frame.time));
        }
    }
    EXPECT_EQ(found[whole + 1].samples.at(0).span, frames[894].time - frames[whole].time);
}

TEST_F(LiveWriting, QueuedChunksCompleteWhatIsOnTheDisk)
{
    LiveWriter writer = make();
    write(writer, std::span(frames).first(100));
    ASSERT_TRUE(writer.drain(1min));
    disk->set(Fault::Full);
    write(writer, std::span(frames).subspan(100));
    writer.finish();

    std::string bytes = disk->bytes();
    for (const LiveWriter::Chunk& chunk : writer.unsynced()) {
        EXPECT_EQ(chunk.offset, bytes.size());
        bytes += *chunk.bytes;
    }
    CaptureReader reader = test::readerOf(bytes);
    EXPECT_EQ(test::readAll(reader), frames);
}

TEST_F(LiveWriting, ClosedDestinationEndsTheRecording)
{
    LiveWriter writer = make();
    disk->set(Fault::Closed);
    writer.write(frames[0]);
    EXPECT_FALSE(writer.drain(1min));
    EXPECT_THROW(writer.write(frames[1]), LiveWriter::Closed);
}

TEST_F(LiveWriting, StuckThreadIsLeftBehindAndEndsLater)
{
    disk->set(Fault::Stalled);
    {
        LiveWriter writer = make();
        writer.write(frames[0]);
        EXPECT_FALSE(writer.drain(50ms));
    }
    disk->set(Fault::None);
    while (disk.use_count() > 1) {
        std::this_thread::sleep_for(1ms);
    }
    EXPECT_LT(disk->bytes().size(), test::captureOf({frames[0]}).size());
}

TEST(LostFrames, ForgetTasksWhoseWholeLifeIsLost)
{
    const TaskId old{1, 1ms};
    LostFrames lost;
    lost.add({.time = 1ms, .events = {{.kind = Event::Kind::Exit, .time = 1ms, .process = old}}});
    for (int step = 2; step < 50'000; ++step) {
        const Nanoseconds time = step * 1ms;
        const TaskId id{step, 1ms};
        lost.add({.time = time,
                  .processes = {{.id = id}},
                  .events = {{.kind = Event::Kind::Start, .time = time, .process = id},
                             {.kind = Event::Kind::Exit, .time = time, .process = id}}});
    }
    const Frame frame = lost.take({});
    EXPECT_LE(frame.processes.size(), 10'001U);
    EXPECT_EQ(frame.events.size(), 2 * frame.processes.size() + 1);
    EXPECT_EQ(frame.events.front().process, old);
}

} // namespace
} // namespace loadline
