// Phases keep their borders and counts on every path that moves frames in time.

#include "core/analysis/comparison/matching.h"
#include "core/analysis/phases.h"
#include "core/formats/combine.h"
#include "core/formats/export.h"
#include "core/history/history.h"
#include "core/remote/splicer.h"
#include "tests/support/made_up_build.h"
#include "tests/unit/capture/captures.h"

#include <fmt/format.h>
#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <sstream>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

/// A job whose probe is made at 100 s since boot, and then counts 1000 operations a second.
struct ProbedJob {
    static constexpr TaskId process{700, 99s};
    static constexpr double created = 100;
    static constexpr auto checkpoints = std::to_array<std::pair<double, const char*>>(
        {{101.25, "load"}, {103.5, "train"}, {106.75, "save"}, {109.5, "done"}});

    /// What a recorder gives that runs from `start` to `end`, in whole seconds since boot. Like the real one, it first
    /// reports all the checkpoints so far.
    static Frames recorded(int start, int end)
    {
        Frames frames;
        for (int now = start + 1; now <= end; ++now) {
            Frame& frame = frames.emplace_back(Frame{.time = std::chrono::seconds(now - start)});
            const bool first = now == start + 1;
            const auto add = [&](SeriesId id, MetricId name, double value) {
                frame.series.push_back({id, &metric(name), {.process = process}, "probe"});
                frame.samples.push_back({id, 1s, value});
            };
            add(0, "probe.operations.total", (now - created) * 1000);
            if (first) {
                frame.processes.push_back({.id = process, .name = "train", .watched = true});
                add(1, "probe.created", created - start);
            }
            for (const auto& [time, label] : checkpoints) {
                if (time <= now && (first || time > now - 1)) {
                    frame.events.push_back({.time = fromSeconds(std::max(time - start, 0.0)),
                                            .process = process,
                                            .text = label,
                                            .checkpoint = Checkpoint{fromSeconds(time - start),
                                                                     {frame.time - 1s, frame.time},
                                                                     (time - created) * 1000}});
                }
            }
        }
        return frames;
    }
};

class PhaseBorders : public testing::Test {
protected:
    using Lines = std::vector<std::string>;

    static SnapshotPtr snapshotOf(const Frames& frames)
    {
        History history(someRecording());
        for (const Frame& frame : frames) {
            history.append(std::make_shared<const Frame>(frame));
        }
        return history.snapshot();
    }

    /// "NAME FROM-TO OPERATIONS" for each phase between two markers.
    static Lines phasesIn(const Frames& frames)
    {
        Lines lines;
        for (const Phase& phase : phasesOf(*snapshotOf(frames), TimeRange::everything())) {
            const Reading& operations = phase.figures.at(1);
            if (!phase.name.starts_with("start") && !phase.name.ends_with("end")) {
                lines.push_back(fmt::format(
                    "{} {:.3f}-{:.3f} {}{:.0f}", phase.name, toSeconds(phase.range.from), toSeconds(phase.range.to),
                    operations.qualifier() == Qualifier::None ? "" : "~", operations.value().value_or(-1)));
            }
        }
        return lines;
    }

    /// Passes on an agent's frames, whose start is at `ourTime`.
    void splice(int start, int end, Nanoseconds ourTime)
    {
        splicer.beginAgent({}, std::chrono::seconds(start));
        Directory theirs;
        for (const Frame& frame : ProbedJob::recorded(start, end)) {
            theirs.update(frame);
            spliced.push_back(*splicer.add(frame, theirs, ourTime + frame.time));
        }
    }

    static HostRecording opened(std::string bytes)
    {
        return openHosts(std::make_shared<MemoryFile>(std::move(bytes)), "file").front();
    }

    static HostRecording fileOf(const Frames& frames, Nanoseconds delay = {})
    {
        Recording recording = someRecording();
        recording.start += delay;
        BlockList capture;
        const auto writer = makeWriter(recording, capture, {.format = ExportFormat::Capture});
        for (const Frame& frame : frames) {
            writer->write(frame);
        }
        writer->finish();
        return opened(joined(capture.blocks));
    }

    static std::string exportOf(const Frames& frames, const ExportOptions& options)
    {
        BlockList output;
        exportRecording(fileOf(frames).open, output, options);
        return joined(output.blocks);
    }

    static Frames framesOf(const HostRecording& host) { return readAll(*host.open({})); }

    static Frames withAlert()
    {
        Frames frames = ProbedJob::recorded(100, 110);
        frames.at(4).events.push_back({.kind = Event::Kind::Alert, .time = 4500ms, .text = "GPU idle"});
        return frames;
    }

    const Lines fromZero{"load → train 1.250-3.500 2250", "train → save 3.500-6.750 3250",
                         "save → done 6.750-9.500 2750"};
    const Lines fromTenMinutes{"load → train 601.250-603.500 2250", "train → save 603.500-606.750 3250",
                               "save → done 606.750-609.500 2750"};
    remote::Splicer splicer;
    Frames spliced;
};

TEST_F(PhaseBorders, OfAHostThatIsAddedTenMinutesIn)
{
    splice(100, 110, 10min);
    EXPECT_EQ(phasesIn(spliced), fromTenMinutes);
}

TEST_F(PhaseBorders, OfAJobThatBeganBeforeItsHostWasAdded)
{
    splice(105, 110, 605s);
    EXPECT_EQ(phasesIn(spliced), fromTenMinutes);
}

TEST_F(PhaseBorders, AReconnectRepeatsNoneAndLosesNone)
{
    splice(100, 105, 10min);
    spliced.push_back(*splicer.interrupt({}, 608s));
    splice(108, 110, 608'040ms); // The new link has another estimate of the clock.
    EXPECT_EQ(phasesIn(spliced), (Lines{"load → train 601.250-603.500 2250", "train → save 603.500-606.790 3250",
                                        "save → done 606.790-609.540 2750"}));
}

TEST_F(PhaseBorders, OfFilesThatFollowOrOverlapEachOther)
{
    for (const int second : {102, 104, 105, 108}) {
        const auto hosts = combine({fileOf(ProbedJob::recorded(100, 105)),
                                    fileOf(ProbedJob::recorded(second, 110), std::chrono::seconds(second - 100))});
        EXPECT_EQ(phasesIn(framesOf(hosts.at(0))), fromZero) << second;
    }
}

TEST_F(PhaseBorders, ACheckpointThatTwoFilesShareAtTheirSeamHasOneSetOfRows)
{
    // The first recorder reads "save" in its last tick, and the second in the tick that follows.
    Frames first = ProbedJob::recorded(100, 107);
    first.back().time = first.back().events.at(0).checkpoint->tick.to = 6800ms;
    const auto hosts = combine({fileOf(first), fileOf(ProbedJob::recorded(102, 110), 2s)});
    std::istringstream rows(exportOf(framesOf(hosts.at(0)), {}));
    int count = 0;
    for (std::string row; std::getline(rows, row);) {
        count += row.find("probe.checkpoint.time,6.75,") != std::string::npos ? 1 : 0;
    }
    EXPECT_EQ(count, 1);
}

TEST_F(PhaseBorders, OfAnExportedPart)
{
    splice(100, 110, 10min);
    for (const ExportFormat format : {ExportFormat::Capture, ExportFormat::Csv}) {
        const std::string part = exportOf(spliced, {.format = format, .range = {603s, 610s}});
        EXPECT_EQ(phasesIn(framesOf(opened(part))), Lines(fromTenMinutes.begin() + 1, fromTenMinutes.end()));
    }
}

TEST_F(PhaseBorders, OfACsvThatHasLostItsElapsedTimes)
{
    // The import starts one tick before the first row, at -0.75 s, so every time is that much later.
    Frames frames = ProbedJob::recorded(100, 110);
    frames.front().events.push_back({.kind = Event::Kind::Start, .time = 250ms, .process = ProbedJob::process});
    std::istringstream rows(exportOf(frames, {}));
    std::string csv;
    for (std::string row; std::getline(rows, row);) {
        const std::size_t comma = row.find(',');
        csv += row.erase(comma, row.find(',', comma + 1) - comma) + '\n';
    }
    EXPECT_EQ(
        phasesIn(framesOf(opened(csv))),
        (Lines{"load → train 2.000-4.250 ~2250", "train → save 4.250-7.500 ~3250", "save → done 7.500-10.250 ~2750"}));
}

TEST_F(PhaseBorders, AnAlertIsNoneAndStaysAnAlertInEveryFormat)
{
    const std::string csv = exportOf(withAlert(), {});
    EXPECT_THAT(csv, testing::HasSubstr(",,,,,,,alert,event.marker,,,GPU idle\n"));
    EXPECT_THAT(exportOf(withAlert(), {.format = ExportFormat::Trace}),
                testing::HasSubstr(R"("cat":"alert","name":"GPU idle")"));
    const auto merged = combine({fileOf(withAlert()), opened(csv)});
    for (const Frames& frames :
         {withAlert(), framesOf(fileOf(withAlert())), framesOf(opened(csv)), framesOf(merged.at(0))}) {
        EXPECT_EQ(phasesIn(frames), fromZero);
        const auto events = snapshotOf(frames)->events(TimeRange::everything());
        EXPECT_EQ(std::ranges::count(events, Event::Kind::Alert, &Event::kind), 1);
    }
}

TEST_F(PhaseBorders, RunsAlignOnTheTrueTimesOfCheckpointsAndNotOnAlerts)
{
    const auto shared = sharedMarkers(*snapshotOf(withAlert()), *snapshotOf(ProbedJob::recorded(105, 110)));
    ASSERT_EQ(shared.size(), 4U);
    for (const SharedMarker& marker : shared) {
        EXPECT_EQ(marker.a - marker.b, 5s) << marker.text;
    }
    EXPECT_EQ(sharedMarkers(*snapshotOf(withAlert()), *snapshotOf(withAlert())).size(), 4U);
}

/// One process that holds `bytes` for 10 s, with a marker at 5 s.
Frames holdingMemory(TaskId process, MetricId name, double bytes)
{
    Frames frames = steadyFrames(10, 1s, 1, [=](int, SeriesId) { return bytes; });
    frames.front().processes = {{.id = process, .name = "rank", .watched = true}};
    frames.front().series = {{0, &metric(name), {.process = process}}};
    frames.at(4).events = {{.time = frames.at(4).time, .text = "half"}};
    return frames;
}

TEST_F(PhaseBorders, PeakMemoryAddsUpRanksWhoseTicksDiffer)
{
    const auto hosts = combine({fileOf(holdingMemory({701}, "process.memory.rss", 300)),
                                fileOf(holdingMemory({702}, "process.memory.rss", 400), 300ms)});
    EXPECT_EQ(phasesOf(*snapshotOf(framesOf(hosts.at(0))), TimeRange::everything()).front().figures.at(4),
              Reading(700));
}

/// For 100 s, eight compilers at a time hold 1 MB and use 50 % each, beside make's 4 MB. The history keeps 40 of them.
class ThinnedPhases : public testing::Test {
protected:
    void addToMake(MetricId name, double value)
    {
        frames.front().series.push_back({nextId, &metric(name), {.process = {2, 0ms}}});
        for (Frame& frame : frames) {
            frame.samples.push_back({nextId, 250ms, value});
        }
        ++nextId;
    }

    /// As when they are watched by name.
    void makeEachCompilerATree()
    {
        for (Frame& frame : frames) {
            for (const ProcessInfo& process : frame.processes) {
                frame.series.push_back({nextId, &metric("tree.cpu"), {.process = process.id}});
                frame.samples.push_back({nextId++, 250ms, process.name == "make" ? 0.0 : 50.0});
            }
        }
    }

    /// Of the first 50 s.
    Reading figure(std::string_view id, std::size_t exitedTasks = 40)
    {
        History history(someRecording(), {.exitedTasks = exitedTasks});
        for (Frame frame : frames) {
            if (frame.time == 50s) {
                frame.events.push_back({.time = frame.time, .text = "half"});
            }
            history.append(std::make_shared<const Frame>(std::move(frame)));
        }
        const auto place = std::ranges::find(phaseFigures(), id, &PhaseFigure::id) - phaseFigures().begin();
        return phasesOf(*history.snapshot(), TimeRange::everything()).at(0).figures.at(static_cast<std::size_t>(place));
    }

    Frames frames = madeUpBuild(3200, 8, [](int /*step*/) { return 1e6; });
    SeriesId nextId = 10'000;
};

TEST_F(ThinnedPhases, TakeTheirFiguresFromTheTree)
{
    addToMake("tree.cpu", 400);
    addToMake("tree.memory.anonymous", 7e6);
    addToMake("tree.memory.file", 4e6);
    addToMake("tree.memory.shared", 1e6);
    EXPECT_EQ(figure("mean_cpu"), Reading(400));
    EXPECT_EQ(figure("peak_memory"), Reading(12e6, Qualifier::LowerBound));
}

TEST_F(ThinnedPhases, HaveLowerBoundsWhereNoTreeCountsTheForgotten)
{
    makeEachCompilerATree();
    EXPECT_EQ(figure("mean_cpu").qualifier(), Qualifier::LowerBound);
    EXPECT_EQ(figure("peak_memory").qualifier(), Qualifier::LowerBound);
    EXPECT_EQ(figure("mean_cpu", 4000), Reading(400));
    EXPECT_EQ(figure("peak_memory", 4000), Reading(12e6));
}

} // namespace
} // namespace loadline::test
