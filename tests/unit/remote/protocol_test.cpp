#include "core/formats/capture/wire.h"
#include "core/model/foreign_metrics.h"
#include "core/remote/agent_reader.h"
#include "core/remote/remote_clock.h"
#include "core/remote/splicer.h"
#include "tests/unit/history/made_up_frames.h"
#include "tests/unit/remote/running_session.h"

#include <gtest/gtest.h>

#include <random>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using namespace remote;
using capture::Malformed;
using capture::OverLimit;

/// An agent's stream and its reader, past the handshake.
struct Wire {
    Wire()
    {
        reader.add(hello("0.0.1"));
        pass(encode(Pong()));
        pass(encode(Started()));
    }

    AgentReader::Item pass(const Message& message)
    {
        reader.add(writer.encode(message));
        return reader.next().value();
    }

    MessageWriter writer;
    FrameEncoder frames;
    AgentReader reader;
};

TEST(AgentProtocol, FramesSurviveLoginTextAndBeingCutIntoSingleBytes)
{
    const Frames frames = eventfulFrames(3, 200, 250ms);
    MessageWriter writer;
    FrameEncoder encoder;
    std::string bytes = "Last login: never\n\x89LDL agen\x89LDL agent 1 0.9.0 later words\n";
    for (const Message& message :
         {encode(Pong()), encode(Started()), Message{MessageKind{99}, "from a later version"}}) {
        bytes += writer.encode(message);
    }
    for (const Frame& frame : frames) {
        bytes += writer.encode(encoder.encode(frame));
    }
    AgentReader reader;
    Frames read;
    for (const char& byte : bytes) {
        reader.add({&byte, 1});
        while (auto item = reader.next()) {
            if (auto* frame = std::get_if<Frame>(&*item)) {
                read.push_back(std::move(*frame));
            }
        }
    }
    EXPECT_TRUE(read == frames);
}

TEST(AgentProtocol, AMetricThatOnlyTheAgentKnowsArrives)
{
    ForeignMetrics ofAgent;
    ofAgent.describe({.id = "fan.speed", .unit = "rpm"});
    const Metric* speed = ofAgent.find("fan.speed");
    ASSERT_NE(speed, nullptr);
    Wire wire;
    // Only the first of them comes with the description.
    for (const Frame& frame :
         {Frame{.time = 1s, .series = {{0, speed, {}, "sysfs"}}, .samples = {{0, 1s, 900}}},
          Frame{.time = 2s, .series = {{1, speed, {.part = "rear"}, "sysfs"}}, .samples = {{1, 1s, 700}}}}) {
        EXPECT_TRUE(std::get<Frame>(wire.pass(wire.frames.encode(frame))) == frame);
    }
}

TEST(AgentProtocol, SettingsArriveWholeButForTheRequestForPrivileges)
{
    Settings settings{.interval = 40ms, .commandLines = false, .processList = true};
    settings.watch = {{{7, 80ms}, {9}}, {"a;b", "$(x)"}, {"*\xff\n"}, {"/jobs"}, true, false, {{11, 0ms}}};
    settings.devices = {"0", "GPU-5f3c"};
    settings.without = {"drm"};
    settings.options = {.hardwareCounters = true, .dramPeak = 57.6e9};
    EXPECT_EQ(decodeSettings(encode(settings).contents), settings);
    EXPECT_EQ(decodeSettings(encode(Settings()).contents), Settings());

    Settings withSudo = settings;
    withSudo.options.dramAuthorisation = {DramAuthorisation::Through::Sudo, 1};
    EXPECT_EQ(encode(withSudo).contents, encode(settings).contents);
}

TEST(AgentProtocol, ProcessRowsKeepZeroApartFromMissing)
{
    ProcessRow full{{7, 80ms}, {1, 0ms}, "py\xff", "ml", "py -c x", true, 64, ProcessRow::Watch::Descendant,
                    612.3,     1e12};
    full.gpu = Reading(87.25, Qualifier::LowerBound);
    full.gpuMemory = Gap{GapReason::Denied, "not yours", "Ask."};
    full.cgroup = "/jobs/7";
    full.container = "job 7";
    full.rank = 3;
    const ProcessRow zero{.id = {8, 0ms}, .cpu = 0, .resident = 0, .gpu = 0.0, .gpuMemory = 0.0, .rank = 0};
    ProcessListChanges sent{.complete = true, .unreadable = 2};
    sent.changed = {full, zero, ProcessRow{.id = {9}}};
    sent.removed = {{5, 10ms}};
    const auto read = std::get<ProcessListChanges>(Wire().pass(encode(sent)));
    EXPECT_TRUE(read.changed == sent.changed);
    EXPECT_EQ(read.removed, sent.removed);
    EXPECT_TRUE(read.complete);
    EXPECT_EQ(read.unreadable, 2);
}

TEST(AgentProtocol, MessagesOutOfOrderAreRefused)
{
    for (const Message& early :
         {encode(Started()), FrameEncoder().encode({.time = 1s}), encode(ProcessListChanges())}) {
        AgentReader reader;
        reader.add(hello("0.0.1") + MessageWriter().encode(early));
        EXPECT_THROW(reader.next(), Malformed);
    }
    EXPECT_THROW(Wire().pass(encode(Started())), Malformed);
    Wire wire;
    const Message frame = wire.frames.encode({.time = 1s});
    wire.pass(frame);
    EXPECT_THROW(wire.pass(frame), Malformed);
}

TEST(AgentProtocol, AMessageIsHeldToTheSizeThatItClaims)
{
    for (const std::uint32_t claimed : {99U, 101U}) {
        Wire wire;
        const std::string bytes = wire.writer.encode({MessageKind::Refusal, std::string(100, 'x')});
        auto header = capture::decodeHeader(bytes).value();
        header.expandedSize = claimed;
        wire.reader.add(capture::encodeHeader(header) + bytes.substr(capture::headerSize));
        EXPECT_THROW(wire.reader.next(), Malformed);
    }
    Wire wire;
    wire.reader.add(capture::encodeHeader({.storedSize = (64U << 20) + 1}));
    EXPECT_THROW(wire.reader.next(), OverLimit); // Before any of it has been buffered.
}

/// What the reader says of a stream of these messages, which must be within 300 of its limit.
std::string refusalOf(const std::function<Message(Wire&, int)>& nth)
{
    Wire wire;
    try {
        for (int index = 1; index <= 300; ++index) {
            wire.pass(nth(wire, index));
        }
    } catch (const OverLimit& excess) {
        return excess.what();
    }
    return "nothing";
}

TEST(AgentProtocol, WhatAStreamCanPileUpIsBounded)
{
    const std::string mebibyte(1 << 20, 'x');
    EXPECT_EQ(refusalOf([&](Wire&, int) { return Message{MessageKind{99}, mebibyte}; }),
              "messages that expand to more than 250 times their size");
    EXPECT_EQ(refusalOf([&](Wire&, int index) {
                  ProcessListChanges changes;
                  changes.changed.push_back({.id = {index}, .commandLine = mebibyte});
                  return encode(changes);
              }),
              "more than 67108864 bytes of text in the process list");
    EXPECT_EQ(refusalOf([&](Wire& wire, int index) {
                  Frame frame{.time = index * 1s};
                  frame.processes.push_back({.id = {index}, .commandLine = mebibyte});
                  return wire.frames.encode(frame);
              }),
              "more than 33554432 bytes of declarations at one time");
}

TEST(AgentProtocol, TasksThatHaveExitedDoNotCountTowardsTheLimits)
{
    Wire wire;
    for (int index = 1; index <= 60; ++index) {
        Frame frame{.time = index * 5s};
        frame.processes.push_back({.id = {index}, .commandLine = std::string(1 << 20, 'x')});
        frame.events.push_back({Event::Kind::Exit, frame.time, {index}});
        wire.pass(wire.frames.encode(frame));
    }
    EXPECT_LE(wire.reader.frames().directory().processes().size(), 5U);
}

TEST(RemoteClock, FollowsADriftingClockThroughJitterAndAnHourOfCongestion)
{
    const auto remoteAt = [](Nanoseconds local) { return 5000h + local + local / 10'000; }; // It gains 100 ppm.
    std::minstd_rand random(1);
    RemoteClock clock;
    for (Nanoseconds sent = 0s; sent < 2h; sent += 1s) {
        const Nanoseconds there = sent + 5ms + (random() % 20'000) * 1us;
        const Nanoseconds back = there + 5ms + (random() % 20'000) * 1us + (sent > 1h ? 3s : 0s);
        clock.add(sent, remoteAt(there), back);
        ASSERT_LT(std::chrono::abs(clock.toLocal(remoteAt(back)) - back), sent < 1h ? 15ms : 25ms) << sent.count();
    }
    EXPECT_NEAR(clock.drift(), 100e-6, 5e-6);
}

TEST(RemoteClock, StartsAfreshWhenAClockJumps)
{
    RemoteClock clock;
    clock.add(10s, 500s + 1ms, 10s + 2ms);
    clock.add(20s, 503s + 5ms, 20s + 10ms);
    EXPECT_EQ(clock.toLocal(504s), 21s);
}

/// Feeds a splicer as one agent would, with the CPU of processes.
struct Feeder {
    FramePtr add(Nanoseconds theirs, Nanoseconds ours, const std::vector<Pid>& pids)
    {
        Frame frame{.time = theirs};
        for (const Pid pid : pids) {
            const auto [entry, isNew] = ids.try_emplace(pid, static_cast<SeriesId>(ids.size()));
            if (isNew) {
                frame.processes.push_back({.id = {pid}, .watched = true});
                frame.series.push_back({entry->second, &metric("process.cpu"), {.process = {pid}}});
            }
            frame.samples.push_back({entry->second, 1s, static_cast<double>(pid)});
        }
        directory.update(frame);
        return splicer.add(std::move(frame), directory, ours);
    }

    Splicer& splicer;
    std::map<Pid, SeriesId> ids;
    Directory directory;
};

TEST(Splicer, SpansTouchWhateverTheCorrectionOfTheClock)
{
    Splicer splicer;
    Feeder agent{splicer};
    EXPECT_EQ(agent.add(1s, 5s, {7})->samples.at(0).span, 1s);
    EXPECT_EQ(agent.add(2s, 6003ms, {7})->samples.at(0).span, 1003ms);
    EXPECT_EQ(agent.add(3s, 6998ms, {7})->samples.at(0).span, 995ms);
    EXPECT_EQ(agent.add(6s, 10s, {7})->samples.at(0).span, 1s);
    EXPECT_EQ(agent.add(7s, 9s, {7})->time, 10s + 1us);
}

TEST(Splicer, ANewAgentContinuesTheSeriesThatItNumbersDifferently)
{
    Splicer splicer;
    Feeder first{splicer};
    first.add(1s, 1s, {6, 7, 8, 9});
    first.add(2s, 2s, {7, 8, 9});
    first.add(3s, 3s, {7, 8, 9});
    const Gap gap{GapReason::Late, "the link is down"};
    EXPECT_TRUE(splicer.interrupt(gap, 10s)->samples ==
                (std::vector<Sample>{{1, 7s, gap}, {2, 7s, gap}, {3, 7s, gap}}));

    splicer.beginAgent({{{6}}, {{7}}});
    const FramePtr resumed = Feeder{splicer}.add(1s, 11s, {5, 9});
    EXPECT_TRUE(resumed->samples == (std::vector<Sample>{{3, 1s, 9.0}, {4, 1s, 5.0}}));
    ASSERT_EQ(resumed->series.size(), 1U);
    EXPECT_TRUE(resumed->processes == (std::vector<ProcessInfo>{{.id = {5}, .watched = true}, {.id = {8}}}));
    EXPECT_TRUE(resumed->events == (std::vector<Event>{{Event::Kind::Exit, 10s, {6}}, {Event::Kind::Exit, 10s, {7}}}));
}

TEST(Splicer, KeepsThePromisesOfFramesAcrossManyOutages)
{
    Splicer splicer;
    Frames spliced;
    Directory ours;
    for (unsigned seed = 1; seed <= 4; ++seed) {
        const Nanoseconds start = splicer.time();
        splicer.beginAgent({});
        Directory theirs;
        for (Frame frame : eventfulFrames(seed, 100, 250ms)) {
            theirs.update(frame);
            // Each run uses the same ids, but no real task comes back once its exit has been forgotten.
            std::erase_if(frame.samples, [&](const Sample& sample) {
                const Subject& subject = theirs.series(sample.series)->subject;
                return ours.exitTime(subject.process, subject.thread).value_or(1h) + 10s <= splicer.time();
            });
            const Nanoseconds wobble = (spliced.size() % 3) * 200ms;
            spliced.push_back(*splicer.add(frame, theirs, start + frame.time + wobble));
            ours.update(spliced.back());
        }
        spliced.push_back(*splicer.interrupt({}, splicer.time() + 3s));
    }
    expectPromisesKept(spliced);
}

} // namespace
} // namespace loadline::test
