#include "core/model/directory.h"
#include "core/model/repeated_checkpoints.h"

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr TaskId framedProcess{7, 100ms};
constexpr TaskId framedThread{8, 200ms};

Frame frameWithEverything()
{
    return {.time = 2s,
            .sources = {SourceStatus::working("probe", "found")},
            .devices = {{.id = "GPU-0"}},
            .processes = {{.id = framedProcess, .name = "job"}},
            .threads = {{framedThread, framedProcess, "worker"}},
            .series = {{0, &metric("thread.cpu"), {.process = framedProcess, .thread = framedThread}},
                       {1, &metric("probe.created"), {.process = framedProcess}}},
            .samples = {{0, 1s, 50.0}, {1, 1s, 0.25}},
            .events = {{.time = 1s,
                        .process = framedProcess,
                        .text = "load",
                        .checkpoint = Checkpoint{500ms, {1s, 2s}, 3.0, 4.0}}}};
}

TEST(Frame, ItsPartsMakeUpTheWhole)
{
    const Frame whole = frameWithEverything();
    EXPECT_EQ(whole.declarationCount(), 6U);
    EXPECT_EQ(whole.changeCount(), 7U);

    Frame rest = whole;
    rest.setDeclarations({});
    EXPECT_TRUE(rest == (Frame{.time = 2s, .samples = whole.samples, .events = whole.events}));
    rest.mergeChanges(whole.declarations());
    EXPECT_TRUE(rest == whole);

    Frame samples{.time = 2s, .samples = whole.samples};
    EXPECT_FALSE(samples.empty());
    EXPECT_TRUE(samples.changes().empty());
    samples.mergeChanges(whole);
    EXPECT_TRUE(samples == whole);
}

TEST(Frame, ShiftingMovesEveryTimeAndNoOtherValue)
{
    Frame frame = frameWithEverything();
    Directory directory;
    directory.update(frame);
    frame.shift(10s, directory);
    EXPECT_EQ(frame.time, 12s);
    EXPECT_EQ(frame.events.at(0).time, 11s);
    EXPECT_TRUE(frame.events.at(0).checkpoint == (Checkpoint{10'500ms, {11s, 12s}, 3.0, 4.0}));
    EXPECT_TRUE(frame.samples == (std::vector<Sample>{{0, 1s, 50.0}, {1, 1s, 10.25}}));
}

TEST(Directory, GivesBackAndRecognisesEveryDeclaration)
{
    Frame frame = frameWithEverything();
    Directory directory;
    directory.update(frame);
    Frame declared = directory.declarations();
    declared.time = frame.time;
    EXPECT_TRUE(declared == frame.declarations());

    frame.threads.at(0).name = "renamed";
    directory.removeKnownFrom(frame);
    EXPECT_EQ(frame.declarationCount(), 1U);
    EXPECT_EQ(frame.threads.size(), 1U);
}

/// The time of the frame at which a thread that exits at `exit` is forgotten.
std::optional<Nanoseconds> whenForgotten(Nanoseconds exit, Nanoseconds interval,
                                         Nanoseconds keepAfter = Nanoseconds::max())
{
    Directory directory;
    directory.advance(frameWithEverything());
    for (Frame frame{.time = interval}; frame.time < 10min; frame = {.time = frame.time + interval}) {
        if (frame.time == exit) {
            frame.events = {{Event::Kind::Exit, exit, framedProcess, framedThread}};
        }
        if (const auto series = directory.advance(frame, keepAfter); !series.empty()) {
            EXPECT_THAT(series, testing::ElementsAre(0));
            EXPECT_EQ(directory.thread(framedThread), nullptr);
            EXPECT_NE(directory.process(framedProcess), nullptr);
            return frame.time;
        }
    }
    return std::nullopt;
}

TEST(Directory, ForgetsATaskTenToTwentySecondsAfterItsExit)
{
    for (Nanoseconds exit = 3s; exit < 30s; exit += 1s) {
        EXPECT_GT(whenForgotten(exit, 1s), exit + 10s);
        EXPECT_LE(whenForgotten(exit, 1s), exit + 20s);
    }
    EXPECT_EQ(whenForgotten(1min, 1min), 3min); // It is still known throughout the next tick.
    EXPECT_EQ(whenForgotten(5s, 1s, 4s), std::nullopt);
}

TEST(RepeatedCheckpoints, OnlyAProbeThatIsFoundAgainRepeatsItself)
{
    const auto madeAt = [](Nanoseconds time) {
        return Event{.process = framedProcess, .checkpoint = Checkpoint{time}};
    };
    RepeatedCheckpoints repeats;
    EXPECT_FALSE(repeats.isRepeat(madeAt(5s), 0));
    EXPECT_FALSE(repeats.isRepeat(madeAt(5s), 0));
    EXPECT_TRUE(repeats.isRepeat(madeAt(1s), 1, 4s));
    EXPECT_FALSE(repeats.isRepeat(madeAt(2s), 1, 4s));
    repeats.expectRepeats(framedProcess);
    EXPECT_TRUE(repeats.isRepeat(madeAt(2s), 1, 4s));
}

} // namespace
} // namespace loadline
