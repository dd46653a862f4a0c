#include "app/cli/agent_command.h"

#include "app/cli/program.h"
#include "app/common/sampler_start.h"
#include "core/collect/process/identify.h"
#include "core/platform/system/log.h"
#include "core/platform/system/system.h"
#include "core/remote/agent_link.h"
#include "core/remote/frame_codec.h"
#include "core/sampling/sampling_loop.h"

#include <fmt/format.h>

namespace loadline {
namespace {

using namespace remote;

/// Gives each process that was named by its id alone a start time, and returns those. Throws Failure.
std::vector<TaskId> resolve(const FileRoot& root, WatchList& watch)
{
    std::vector<TaskId> resolved;
    for (TaskId& process : watch.processes) {
        if (process.started == TaskId::unknownStart) {
            process = resolved.emplace_back(requireProcess(root, process.id));
        }
    }
    return resolved;
}

bool isGone(const FileRoot& root, const Task& task)
{
    const TaskId id = task.thread ? task.thread : task.process;
    if (id.started == TaskId::unknownStart) { // A driver's id that never matched a process.
        return false;
    }
    const auto stat = task.thread
                          ? parseProcStat(root.read(fmt::format("/proc/{}/task/{}/stat", task.process.id, id.id)))
                          : readProcStat(root, id.id);
    return stat ? stat->id != id || stat->exited() : isAbsence(stat.error());
}

void sample(const Machine& machine, Start start, SamplingLoop& loop, AgentLink& link, const std::stop_token& stop)
{
    Started started;
    if (!start.resuming) {
        started.resolved = resolve(machine.root, start.settings.watch);
    }
    Sampler sampler(machine, start.settings);
    if (start.resuming) {
        sampler.start(driverTimeout, stop);
    } else {
        startSampler(sampler, driverTimeout, stop);
    }
    started.recording = sampler.recording();
    started.sinceBoot = machine.clock->sinceBoot() - sampler.elapsed();
    for (const Task& task : start.known) {
        if (isGone(machine.root, task)) {
            started.gone.push_back(task);
        }
    }
    link.post(encode(started));

    if (start.settings.interval > std::chrono::seconds(1)) {
        loop.hurry(); // Or the window would stay empty for the whole of a long interval.
    }
    // On a slow link, post() holds the sampler up: it misses ticks, and the next frame covers their time.
    FrameEncoder frames;
    loop.run(sampler, {[&](const FramePtr& frame) { link.post(frames.encode(*frame)); },
                       [&](const ProcessListChanges& changes) { link.post(encode(changes)); }});
}

} // namespace

int runAgent(const Machine& machine)
{
    AgentLink link(Duplex::overStandardStreams(), *machine.clock);
    SamplingLoop loop;
    std::atomic<bool> refused = false;
    const auto work = [&](const std::stop_token& stop, Start start) {
        becomeBackgroundThread("sampler");
        try {
            sample(machine, std::move(start), loop, link, stop);
        } catch (const std::exception& error) {
            log::fault(error.what());
            refused = true;
            link.post({MessageKind::Refusal, error.what()});
        }
        link.finish();
    };
    std::jthread worker;
    // No std::stop_callback stops the loop: with MinGW, destroying one that is just being called can hang.
    try {
        link.run({.start = [&](Start start) { worker = std::jthread(work, std::move(start)); },
                  .settings = [&](Settings settings) { loop.apply(std::move(settings)); },
                  .hurry = [&] { loop.hurry(); }});
    } catch (...) {
        loop.stop();
        throw;
    }
    loop.stop();
    return refused ? 1 : 0;
}

} // namespace loadline
