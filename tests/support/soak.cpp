#include "tests/support/soak.h"

#include "core/analysis/running_summary.h"
#include "core/collect/thread/thread_collector.h"
#include "core/formats/capture/capture_writer.h"
#include "core/platform/system/system.h"
#include "core/sampling/sampler.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include <malloc.h>

// Only there under a sanitizer, whose allocator takes the place of glibc's.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace loadline::test {
namespace {

std::size_t heapInUse()
{
    if (__sanitizer_get_current_allocated_bytes != nullptr) {
        return __sanitizer_get_current_allocated_bytes();
    }
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

using namespace std::chrono_literals;

struct NoOutput final : ByteSink {
    void write(std::string_view /*bytes*/) override {}
};

/// A /proc with one job. Its ids wrap round, as a small pid_max makes them.
class ChurningJob {
public:
    static constexpr Pid jobPid = 100;

    explicit ChurningJob(const Clock& clock) : clock_(clock)
    {
        tree_.writeProcess({.pid = 1, .name = "init", .parent = 0, .started = 1});
        tree_.write(fmt::format("/proc/{}/status", jobPid), status);
        writeThread(jobPid, {.pid = jobPid});
        for (int each = 0; each < alive; ++each) {
            startTasks();
        }
        run();
    }

    FileRoot root() const { return tree_.root(); }

    void step()
    {
        tree_.remove(fmt::format("/proc/{}", children_.front().pid));
        // A descriptor that is still open must give nothing more.
        const std::string thread = fmt::format("/proc/{}/task/{}", jobPid, threads_.front().pid);
        tree_.write(thread + "/schedstat", "");
        tree_.remove(thread);
        children_.pop_front();
        threads_.pop_front();
        startTasks();
        run();
    }

private:
    static constexpr int alive = 3;
    static constexpr std::string_view status = "VmHWM:\t4096 kB\nVmRSS:\t3072 kB\nRssAnon:\t1024 kB\nVmSwap:\t0 kB\n";

    long now() const { return clock_.sinceBoot() / 10ms; }

    Pid nextPid()
    {
        newestPid_ = newestPid_ < 32767 ? newestPid_ + 1 : 300;
        return newestPid_;
    }

    void startTasks()
    {
        threads_.push_back({.pid = nextPid(), .name = fmt::format("loader-{}", now()), .started = now()});
        const FakeTask& child = children_.emplace_back(nextPid(), fmt::format("child-{}", now()), jobPid, now());
        tree_.writeProcess(child);
        tree_.write(fmt::format("/proc/{}/status", child.pid), status);
        writeThread(child.pid, child);
    }

    void run()
    {
        tree_.writeProcess({.pid = jobPid, .cpu = now(), .threads = alive + 1});
        for (FakeTask& thread : threads_) {
            thread.cpu = (now() - thread.started) / alive;
            writeThread(jobPid, thread);
        }
    }

    void writeThread(Pid process, const FakeTask& thread) const
    {
        const std::string folder = fmt::format("/proc/{}/task/{}", process, thread.pid);
        tree_.write(folder + "/stat", thread.statLine());
        tree_.write(folder + "/schedstat", fmt::format("{} 0 {}\n", thread.cpu * 10'000'000 + 1, thread.cpu));
    }

    const Clock& clock_;
    ScratchTree tree_;
    std::deque<FakeTask> children_;
    std::deque<FakeTask> threads_;
    Pid newestPid_ = 300;
};

} // namespace

std::vector<SoakDay> soak(int days, Nanoseconds interval, HistoryLimits limits)
{
    const auto clock = std::make_shared<ManualClock>();
    ChurningJob job(*clock);
    Settings settings;
    settings.interval = interval;
    settings.processList = true;
    settings.watch.processes.push_back(FakeTask{.pid = ChurningJob::jobPid}.id());
    Sampler sampler({job.root(), clock}, settings, {{.source = "thread", .make = makeThreadCollector}});
    sampler.start(1min);
    NoOutput output;
    const auto writer = makeCaptureWriter(sampler.recording(), output);
    RunningSummary summary(sampler.recording());
    History history(sampler.recording(), limits);

    std::vector<SoakDay> result(static_cast<std::size_t>(days));
    const std::int64_t ticks = 24h / interval;
    for (SoakDay& day : result) {
        for (std::int64_t tick = 0; tick < ticks; ++tick) {
            clock->advance(interval);
            job.step();
            const Nanoseconds before = ownCpuTime();
            const FramePtr frame = sampler.tick();
            sampler.processList();
            writer->write(*frame);
            summary.append(*frame);
            history.append(frame);
            day.series = history.snapshot()->directory()->series().size();
            day.cpuOfTick += (ownCpuTime() - before) / ticks;
            day.exits += static_cast<std::size_t>(std::ranges::count(frame->events, Event::Kind::Exit, &Event::kind));
        }
        day.heapBytes = heapInUse();
        day.historyBytes = history.memoryUsed();
        day.descriptors = FileRoot().list("/proc/self/fd").valueOr({}).size();
    }
    return result;
}

} // namespace loadline::test
