#include "core/analysis/comparison/comparison.h"
#include "core/analysis/comparison/matching.h"
#include "core/model/foreign_metrics.h"
#include "tests/support/scripted_history.h"

#include <gtest/gtest.h>

#include <cmath>

namespace loadline {
namespace {

using namespace std::chrono_literals;

struct ComparedJob : test::ScriptedHistory {
    TaskId start(Pid pid, const std::string& name, double cpu, TaskId parent = {}, const std::string& line = {})
    {
        const TaskId id = addProcess(pid, name);
        next.processes.back().parent = parent;
        next.processes.back().commandLine = line;
        hold("process.cpu", {.process = id}, cpu);
        return id;
    }
    void thread(TaskId process, Pid tid, const std::string& name, double cpu)
    {
        hold("thread.cpu", {.process = process, .thread = addThread(process, tid, name)}, cpu);
    }
    void gpu(const std::string& id, int index, double utilization)
    {
        next.devices.push_back({.id = id, .index = index});
        hold("gpu.utilization", {.device = id}, utilization);
    }
    void mark(const std::string& text) { next.events.push_back({.time = now(), .text = text}); }
};

std::string textOf(const std::optional<Reading>& reading)
{
    if (!reading) {
        return "absent";
    }
    return reading->value() ? std::to_string(std::lround(*reading->value())) : describe(*reading->gap());
}

/// "A/B" by owner.
using Figures = std::map<std::string, std::string>;

Figures figuresOf(const ComparedSpan& span, std::string_view id)
{
    Figures figures;
    for (const Difference& row : span.differences) {
        if (row.id == id) {
            figures[row.owner] = textOf(row.a) + "/" + textOf(row.b);
        }
    }
    return figures;
}

class Comparing : public testing::Test {
protected:
    Comparison compare() const { return compareRuns(*a.snapshot(), *b.snapshot()); }
    Figures overall(std::string_view id)
    {
        a.tick(2);
        b.tick(2);
        return figuresOf(compare().spans.at(0), id);
    }

    ComparedJob a;
    ComparedJob b;
};

TEST_F(Comparing, RunsThatDescribeAnUnknownMetricDifferentlyAreComparedByOneStatistic)
{
    const auto record = [](ComparedJob& job, Metric::Kind kind) {
        ForeignMetrics metrics;
        metrics.describe({.id = "rail.energy", .unit = "J", .kind = kind});
        const Metric* energy = metrics.find("rail.energy");
        job.hold(energy->id, {}, 10);
        job.next.series.back().metric = energy;
        job.tick(2);
        job.hold(energy->id, {}, 30);
    };
    record(a, Metric::Kind::Total); // As in a capture,
    record(b, Metric::Kind::Level); // and in its CSV.
    EXPECT_EQ(overall("rail.energy"), (Figures{{"", "20/20"}}));
}

TEST_F(Comparing, WhenAProbeWasMadeIsNoDifference)
{
    a.hold("probe.created", {.process = a.start(10, "python", 1)}, 0.1);
    b.hold("probe.created", {.process = b.start(20, "python", 1)}, 3);
    EXPECT_EQ(overall("probe.created"), Figures());
}

TEST_F(Comparing, ASeriesIsNotCalledAbsentFromAPhaseTooBriefForIt)
{
    for (ComparedJob* job : {&a, &b}) {
        const SeriesId slow = job->hold("memory.used", {}, 1e9);
        job->tick(3);
        job->mark("save");
        if (job == &b) {
            job->release(slow);
        }
        job->tick();
    }
    const Comparison comparison = compare();
    ASSERT_EQ(comparison.spans.back().phase, "save → end");
    EXPECT_EQ(figuresOf(comparison.spans.back(), "memory.used"), Figures());
}

TEST_F(Comparing, NamesakesMatchByPlaceInTheTreeThenByOrder)
{
    const TaskId root = a.start(10, "python", 1);
    a.start(12, "python", 3, a.start(11, "python", 2, root));
    a.start(13, "python", 4, root);
    const TaskId other = b.start(11, "python", 10);
    const TaskId first = b.start(12, "python", 20, other);
    b.start(13, "python", 40, other);
    b.start(14, "python", 30, first);
    EXPECT_EQ(overall("process.cpu"),
              (Figures{{"python #1", "1/10"}, {"python #2", "2/20"}, {"python #3", "4/40"}, {"python #4", "3/30"}}));
}

TEST_F(Comparing, RanksMatchByCommandLineWhicheverStartsFirst)
{
    a.start(10, "solver", 1, {}, "solver --rank 0");
    a.start(11, "solver", 2, {}, "solver --rank 1");
    b.start(20, "solver", 20, {}, "solver --rank 1");
    b.start(21, "solver", 10, {}, "solver --rank 0");
    EXPECT_EQ(overall("process.cpu"), (Figures{{"solver #1", "2/20"}, {"solver #2", "1/10"}}));
}

TEST_F(Comparing, AWrapperIsNotTakenForTheProgram)
{
    a.start(10, "train", 90);
    b.start(11, "train", 50, b.start(10, "sh", 1));
    EXPECT_EQ(overall("process.cpu"), (Figures{{"sh", "absent/1"}, {"train", "90/50"}}));
}

TEST_F(Comparing, ARenamedProgramMatchesWithItsThreads)
{
    const TaskId before = a.start(10, "before", 100);
    a.thread(before, 10, "before", 1);
    a.thread(before, 11, "before", 2);
    a.thread(before, 12, "io", 3);
    a.thread(before, 13, "io", 4);
    const TaskId after = b.start(20, "after", 200);
    b.thread(after, 20, "after", 10);
    b.thread(after, 21, "io", 30);
    b.thread(after, 22, "after", 20);
    EXPECT_EQ(overall("thread.cpu"), (Figures{{"after, main thread", "1/10"},
                                              {"after, thread after #2", "2/20"},
                                              {"after, thread io", "3/30"},
                                              {"before, thread io #2", "4/absent"}}));
}

TEST_F(Comparing, AnUnwatchedProcessMatchesOnlyWhereItsRunWatchesNoNamesake)
{
    for (const auto& [pid, name] : {std::pair(10, "render"), std::pair(11, "python")}) {
        a.hold("process.cpu", {.process = a.addProcess(pid, name, false)}, pid);
    }
    a.start(12, "python", 1);
    b.start(20, "render", 20);
    b.start(21, "python", 21);
    b.start(22, "python", 22);
    EXPECT_EQ(overall("process.cpu"), (Figures{{"render", "10/20"},
                                               {"python #1", "1/21"},
                                               {"python #2", "absent/22"},
                                               {"python (not watched)", "11/absent"}}));
}

TEST_F(Comparing, APoolOfThreadsLeavesRoomForOtherNews)
{
    const TaskId before = a.start(10, "train", 100);
    const TaskId after = b.start(10, "train", 110);
    for (Pid tid = 11; tid < 40; ++tid) {
        a.thread(before, tid, "worker", 1);
        b.thread(after, tid, "worker", 90);
    }
    a.tick();
    b.tick();
    EXPECT_EQ(figuresOf(abridged(compare(), 5, 0, 0).spans.at(0), "process.cpu"), (Figures{{"train", "100/110"}}));
}

TEST_F(Comparing, GpusMatchByIdElseByOrder)
{
    a.gpu("GPU-x", 0, 1);
    a.gpu("GPU-y", 1, 2);
    b.gpu("GPU-y", 0, 20);
    b.gpu("GPU-z", 1, 10);
    b.gpu("GPU-a", 2, 30);
    EXPECT_EQ(overall("gpu.utilization"), (Figures{{"GPU 0", "2/20"}, {"GPU 1", "1/10"}, {"GPU 2", "absent/30"}}));
}

TEST_F(Comparing, CgroupsMatchThoughTheirPathsDiffer)
{
    a.hold("cgroup.cpu.quota", {.part = "/slurm/job_1"}, 100);
    b.hold("cgroup.cpu.quota", {.part = "/slurm/job_2"}, 400);
    EXPECT_EQ(overall("cgroup.cpu.quota"), (Figures{{"/slurm/job_2", "100/400"}}));
}

TEST_F(Comparing, AGapKeepsItsReasonAndHasNoChange)
{
    a.hold("dram.total", {.device = "all"}, Gap{GapReason::Denied, "no permission"});
    b.hold("dram.total", {.device = "all"}, 7);
    EXPECT_EQ(overall("dram.total"), (Figures{{"", "denied: no permission/7"}}));
    EXPECT_EQ(changeText(compare().spans.at(0).differences.at(1)), "");
}

TEST_F(Comparing, PhasesMatchByNameAndOccurrenceAndTakeOnlyTheirOwnSamples)
{
    const auto epochs = [](ComparedJob& job, const std::vector<int>& lengths) {
        const TaskId id = job.start(10, "train", 0);
        job.tick();
        for (const int length : lengths) {
            job.mark("epoch");
            job.hold("process.cpu", {.process = id}, 10.0 * length);
            job.tick(length);
        }
        job.mark("epoch");
        job.tick();
    };
    epochs(a, {2, 3, 4});
    epochs(b, {5, 6});
    std::vector<std::string> found;
    const Comparison comparison = compare();
    for (const ComparedSpan& span : comparison.spans) {
        if (span.phase == "epoch → epoch") {
            found.push_back(std::to_string(span.occurrence) + " " + figuresOf(span, "duration")[""] + " " +
                            figuresOf(span, "mean_cpu")[""] + " " + figuresOf(span, "process.cpu")["train"]);
        }
    }
    EXPECT_EQ(found, (std::vector<std::string>{"1 2/5 20/50 20/50", "2 3/6 30/60 30/60", "3 4/absent 40/absent "}));

    const Comparison brief = abridged(compare(), 1, 1, 1);
    ASSERT_EQ(brief.spans.size(), 2U);
    EXPECT_EQ(brief.spans[1].occurrence, 3);
}

TEST_F(Comparing, TheJobsLargeChangesComeBeforeNoise)
{
    const auto script = [](ComparedJob& job, double cpu, double core, double memory) {
        const TaskId id = job.start(10, "train", cpu);
        job.start(11, "idler", cpu / 1000, id);
        job.hold("cpu.utilization", {.part = "cpu3"}, core);
        job.hold("process.memory.rss", {.process = id}, memory);
        job.tick();
        job.hold("process.memory.rss", {.process = id}, 1e6);
        job.tick();
    };
    script(a, 100, 60, 4e9);
    script(b, 400, 90, 3e9);
    const Comparison brief = abridged(compare(), 10, 0, 0);
    std::vector<std::string> rows;
    for (const Difference& row : brief.spans.at(0).differences) {
        rows.push_back(std::string(row.id) + " " + changeText(row));
    }
    EXPECT_EQ(rows, (std::vector<std::string>{"duration same", "process.cpu +300 %", "process.memory.rss -25 %"}));
}

TEST_F(Comparing, AChangeIsToldWithoutDividingByZero)
{
    const auto text = [](double before, double after) { return changeText({.a = before, .b = after}); };
    EXPECT_EQ(text(0, 13), "from 0");
    EXPECT_EQ(text(0, 0), "same");
    EXPECT_EQ(text(10'000, 9999), "0 %");
    EXPECT_EQ(text(2, 28), "x14");
    EXPECT_EQ(text(-60, -30), "+50 %");
}

TEST_F(Comparing, SharedMarkersAreTheFirstOfEachText)
{
    for (const char* text : {"load", "step", "step"}) {
        a.tick();
        a.mark(text);
    }
    for (const char* text : {"step", "save", "step"}) {
        b.tick(5);
        b.mark(text);
    }
    a.tick();
    b.tick();
    const auto shared = sharedMarkers(*a.snapshot(), *b.snapshot());
    ASSERT_EQ(shared.size(), 1U);
    EXPECT_EQ(shared[0].text, "step");
    EXPECT_EQ(shared[0].a, 2s);
    EXPECT_EQ(shared[0].b, 5s);
}

} // namespace
} // namespace loadline
