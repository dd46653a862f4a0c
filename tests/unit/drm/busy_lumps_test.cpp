#include "core/sampling/frame_builder.h"
#include "tests/unit/drm/drm_machine.h"

#include <algorithm>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

/// Records clients whose counters move only now and then, and looks at the frames, since spans matter here.
class DrmLumps : public DrmMachine {
protected:
    struct Client {
        FakeTask process;
        double load = 1;
        Nanoseconds period = 2s;
        Nanoseconds phase{};
        Nanoseconds from = -1h;
        Nanoseconds to = 1h;

        /// In seconds, as of the last update.
        double busyAt(Nanoseconds time) const
        {
            const Nanoseconds updated = time - (time + 10 * period - phase) % period;
            return load * toSeconds(std::clamp(updated, from, to) - from);
        }
    };
    struct Series {
        std::vector<double> values;
        double busySeconds = 0;
        double seconds = 0; ///< Covered by values.

        double mean() const { return 100 * busySeconds / seconds; }
        double lowest() const { return std::ranges::min(values); }
        double highest() const { return std::ranges::max(values); }
    };

    void record(const std::vector<Client>& clients, Nanoseconds length, Nanoseconds interval = 250ms)
    {
        constexpr double cyclesPerSecond = 19.2e6;
        FrameBuilder builder;
        std::map<SeriesId, std::pair<std::string_view, Pid>> keys;
        for (Nanoseconds time{}; time <= length; time += interval) {
            for (const Client& client : clients) {
                const double seconds = client.busyAt(time);
                setClient(client.process, 3, client.process.pid,
                          countsCycles
                              ? fmt::format("drm-cycles-ccs:\t{:.0f}\ndrm-total-cycles-ccs:\t{:.0f}\n"
                                            "drm-engine-capacity-ccs:\t{}",
                                            seconds * cyclesPerSecond, toSeconds(time) * cyclesPerSecond, capacity)
                              : fmt::format("drm-engine-gpu:\t{:.0f} ns", seconds * 1e9));
            }
            collect(interval);
            if (time == 0s) {
                builder.addBaseline("drm", batch);
                continue;
            }
            builder.begin(time);
            builder.add("drm", batch);
            const FramePtr frame = builder.finish({}, {});
            for (const SeriesInfo& info : frame->series) {
                keys[info.id] = {info.metric->id.text(), info.subject.process.id};
            }
            for (const Sample& sample : frame->samples) {
                if (const auto value = sample.reading.value()) {
                    Series& series = recorded[keys.at(sample.series)];
                    series.values.push_back(*value);
                    series.busySeconds += *value / 100 * toSeconds(sample.span);
                    series.seconds += toSeconds(sample.span);
                }
            }
        }
    }
    const Series& device() const { return recorded.at({"gpu.utilization", 0}); }
    const Series& process(const FakeTask& task) const { return recorded.at({"process.gpu.utilization", task.pid}); }
    const Series& engine() const { return recorded.at({"process.gpu.engine.utilization", job.pid}); }

    bool countsCycles = true;
    int capacity = 1;
    std::map<std::pair<std::string_view, Pid>, Series> recorded;
    const FakeTask other{.pid = 600};
};

TEST_F(DrmLumps, AFullLoadIsAHundredThroughout)
{
    addGpu("xe");
    tree.write("/proc/sys/kernel/osrelease", "6.14.0-27-generic\n");
    record({{.process = job, .phase = 700ms}}, 21s);
    for (const Series* series : {&device(), &process(job), &engine()}) {
        EXPECT_EQ(series->lowest(), 100);
        EXPECT_EQ(series->highest(), 100);
        EXPECT_NEAR(series->seconds, 20, 1e-6);
    }
}

TEST_F(DrmLumps, OneOfFourEnginesIsAQuarterAtAnIntervalOfASecond)
{
    addGpu("xe");
    capacity = 4;
    record({{job}}, 20s, 1s);
    EXPECT_EQ(process(job).lowest(), 25);
    EXPECT_EQ(process(job).highest(), 25);
}

TEST_F(DrmLumps, LumpsOutOfStepWithTheTicksKeepTheMean)
{
    addGpu("xe");
    record({{.process = job, .load = 0.6, .period = 2100ms}, {.process = other, .load = 0.4, .phase = 900ms}}, 60s);
    EXPECT_NEAR(process(job).mean(), 60, 0.5);
    EXPECT_NEAR(process(other).mean(), 40, 0.5);
    EXPECT_NEAR(device().mean(), 100, 2);
    EXPECT_GT(process(job).lowest(), 50);
    EXPECT_GT(device().lowest(), 70);
    EXPECT_LE(device().highest(), 100);
}

TEST_F(DrmLumps, ABurstBesideASteadyClientIsRecordedInFull)
{
    addGpu("xe");
    record({{.process = job, .load = 0.9, .from = 8s, .to = 18s}, {.process = other, .load = 0.1, .period = 10ms}},
           30s);
    EXPECT_NEAR(process(job).busySeconds, 9, 0.01);
    EXPECT_NEAR(device().busySeconds, 9 + 3, 0.01);
    EXPECT_EQ(process(job).values.back(), 0);
    EXPECT_EQ(process(other).values.size(), 120U);
}

TEST_F(DrmLumps, ALumpLongerThanTheUsualWaitIsRecordedInFull)
{
    addGpu("xe");
    record({{.process = job, .period = 10s, .from = 10s, .to = 40s}}, 80s);
    EXPECT_NEAR(process(job).busySeconds, 30, 0.01);
    EXPECT_EQ(process(job).highest(), 100);
}

TEST_F(DrmLumps, AnotherDriversLumpsAreRecognisedFromTheFirst)
{
    addGpu("msm");
    countsCycles = false;
    record({{.process = job, .load = 0.5, .from = 0s, .to = 20s}}, 30s);
    EXPECT_NEAR(process(job).busySeconds, 10, 0.01);
    EXPECT_EQ(std::ranges::count(process(job).values, 50),
              8); // All but the first lump and the one that makes up for it.
}

TEST_F(DrmLumps, FromLinux615AnIdleClientIsZeroOnEveryTick)
{
    addGpu("xe");
    tree.write("/proc/sys/kernel/osrelease", "6.15.2\n");
    record({{.process = job, .load = 0}}, 2s);
    EXPECT_EQ(process(job).values, std::vector<double>(8, 0));
}

TEST_F(DrmLumps, AmdgpusRingsSideBySideAreNoLumps)
{
    addGpu("amdgpu");
    countsCycles = false;
    record({{.process = job, .load = 2, .period = 1ms, .from = 2s, .to = 4s}}, 6s, 1s);
    EXPECT_EQ(process(job).values, (std::vector<double>{0, 0, 100, 100, 0, 0}));
}

} // namespace
} // namespace loadline::test
