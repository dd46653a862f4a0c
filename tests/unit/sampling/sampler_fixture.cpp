#include "tests/unit/sampling/sampler_fixture.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::test {

using namespace std::chrono_literals;

SamplerTest::SamplerTest()
{
    settings.interval = 1s;
    putProcess({.pid = 1, .name = "init", .parent = 0, .started = 1}, "init");
}

void SamplerTest::putProcess(const FakeTask& process, const std::string& commandLine) const
{
    tree.writeProcess(process);
    tree.write(fmt::format("/proc/{}/cmdline", process.pid), commandLine);
    tree.write(fmt::format("/proc/{}/status", process.pid),
               "Name:\tjob\nUid:\t0\t0\t0\t0\nVmHWM:\t    4096 kB\nVmRSS:\t    3072 kB\nRssAnon:\t    1024 kB\n"
               "VmSwap:\t     512 kB\n");
}

void SamplerTest::putThread(Pid process, const FakeTask& thread, std::optional<Nanoseconds> running,
                            Nanoseconds waiting) const
{
    const std::string folder = fmt::format("/proc/{}/task/{}", process, thread.pid);
    tree.write(folder + "/stat", thread.statLine());
    if (running) {
        tree.write(folder + "/schedstat", fmt::format("{} {} 7\n", running->count(), waiting.count()));
    }
}

void SamplerTest::endThread(Pid process, Pid thread) const
{
    const std::string folder = fmt::format("/proc/{}/task/{}", process, thread);
    tree.write(folder + "/schedstat", "");
    tree.remove(folder);
}

void SamplerTest::endProcess(Pid process) const
{
    putProcess({.pid = process, .name = "unrelated", .started = now(), .cpu = 5000}, "unrelated");
}

long SamplerTest::now() const
{
    return clock->sinceBoot() / 10ms;
}

void SamplerTest::start(std::vector<CollectorEntry> collectors)
{
    sampler = std::make_unique<Sampler>(Machine{tree.root(), clock}, settings, std::move(collectors));
    sampler->start(1min);
}

const Frame& SamplerTest::tick(Nanoseconds after)
{
    const Nanoseconds before = frame ? frame->time : 0ns;
    const Directory earlier = directory;
    clock->advance(after);
    frame = sampler->tick();
    directory.update(*frame);

    EXPECT_GT(frame->time, before);
    EXPECT_EQ(std::ranges::adjacent_find(frame->samples, std::greater_equal(), &Sample::series), frame->samples.end());
    for (const Sample& each : frame->samples) {
        const Subject& subject = directory.series().at(each.series).subject;
        EXPECT_TRUE(!subject.process || directory.process(subject.process));
        EXPECT_TRUE(!subject.thread || directory.thread(subject.thread));
        EXPECT_FALSE(earlier.exitTime(subject.process, subject.thread));
        EXPECT_TRUE(each.span > 0ns && each.span <= frame->time);
        EXPECT_GE(each.reading.value().value_or(0), 0);
    }
    for (const Event& event : frame->events) {
        EXPECT_TRUE(before <= event.time && event.time <= frame->time);
    }
    return *frame;
}

const Sample* SamplerTest::sample(MetricId metricId, const Subject& subject) const
{
    const auto found = std::ranges::find_if(frame->samples, [&](const Sample& each) {
        const SeriesInfo& series = directory.series().at(each.series);
        return series.metric->id == metricId && series.subject == subject;
    });
    return found == frame->samples.end() ? nullptr : &*found;
}

std::optional<double> SamplerTest::value(MetricId metricId, const Subject& subject) const
{
    const Sample* found = sample(metricId, subject);
    return found != nullptr ? found->reading.value() : std::nullopt;
}

std::optional<GapReason> SamplerTest::gap(MetricId metricId, const Subject& subject) const
{
    const Sample* found = sample(metricId, subject);
    return found != nullptr && found->reading.gap() != nullptr ? std::optional(found->reading.gap()->reason)
                                                               : std::nullopt;
}

bool SamplerTest::hasEvent(Event::Kind kind, TaskId process, TaskId thread) const
{
    return std::ranges::any_of(frame->events, [&](const Event& event) {
        return event.kind == kind && event.process == process && event.thread == thread;
    });
}

SourceStatus SamplerTest::status(std::string_view id) const
{
    const auto found = std::ranges::find(directory.sources(), id, &SourceStatus::id);
    return directory.sources().at(static_cast<std::size_t>(found - directory.sources().begin()));
}

} // namespace loadline::test
