#include "app/cli/snapshot/snapshot_command.h"

#include "app/cli/dram_sudo.h"
#include "app/cli/program.h"
#include "app/cli/snapshot/call_log.h"
#include "app/cli/snapshot/source_run.h"
#include "app/common/messages.h"
#include "core/collect/dram/dram_collector.h"
#include "core/model/error.h"
#include "core/model/version.h"
#include "core/platform/files/output_file.h"
#include "core/platform/process/signals.h"
#include "core/platform/system/worker.h"

#include <fmt/format.h>

#include <list>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds defaultDuration = 10s;
constexpr Nanoseconds maxDuration = 5min; // Every answer is kept in memory.

/// By default this lets NVML take 30 s to start, as it has on large machines.
Nanoseconds timeoutFor(Nanoseconds duration)
{
    return duration + std::min<Nanoseconds>(3 * duration, 30s) + 3s;
}

/// A counter that the privileged helper opened is saved as if the kernel had allowed it.
std::vector<CollectorEntry> collectorsUsing(const DramSudo& sudo)
{
    std::vector<CollectorEntry> entries = snapshotCollectors();
    std::ranges::find(entries, "dram", &CollectorEntry::source)->make = [sudo](const Machine& machine) {
        return makeDramCollectorWith(machine, [sudo](const PerfEvent& event) {
            const Interception<Interceptor> interceptor;
            return interceptor->openCounter(event, [&] { return sudo.openCounter(event); });
        });
    };
    return entries;
}

/// The duration counts from the end of the baseline, in which the driver starts.
void runFor(SourceRun& run, const CollectorEntry& entry, const Machine& machine, Nanoseconds duration)
{
    const auto collector = entry.make(machine);
    run.tick(*collector);
    const Clock& clock = *machine.clock;
    const Nanoseconds end = clock.monotonic() + duration;
    for (Nanoseconds next = end - duration + snapshotInterval; next <= end;) {
        std::this_thread::sleep_for(next - clock.monotonic());
        run.tick(*collector);
        next += ((clock.monotonic() - next) / snapshotInterval + 1) * snapshotInterval;
    }
}

Json headerOf(const Machine& machine, Nanoseconds start)
{
    const Clock& clock = *machine.clock;
    const Nanoseconds late = clock.monotonic() - start;
    return {{"loadline_snapshot", 1},
            {"recorder", "Loadline " + std::string(version())},
            {"wall_us", microsecondsOf(clock.wall().time_since_epoch() - late)},
            {"since_boot_us", microsecondsOf(clock.sinceBoot() - late)},
            {"monotonic_us", microsecondsOf(start)},
            {"kernel", machine.root.readTrimmed("/proc/sys/kernel/osrelease").valueOr("")}};
}

} // namespace

void saveSnapshot(const Options& options, const SnapshotOptions& snapshot)
{
    const Nanoseconds duration = snapshot.duration.value_or(defaultDuration);
    if (duration < snapshotInterval || duration > maxDuration) {
        throw UsageError("--duration: a snapshot covers 250ms to 5m");
    }
    const std::string path = snapshot.file.value_or("");
    if (path.empty()) {
        throw UsageError("--snapshot needs a file name");
    }
    OutputFile file(path, OutputFile::Mode::WhenComplete, snapshot.force);
    std::stop_source stop;
    const SignalWatcher signals([&stop](std::string_view /*name*/) { stop.request_stop(); });
    const DramSudo sudo;
    sudo.authorise(options, stop.get_token());

    const Machine& machine = options.machine;
    const Nanoseconds start = machine.clock->monotonic();
    std::string text = lineOf(headerOf(machine, start));
    static auto& calls = *new CallLog(machine.clock, start); // Never destroyed: a hung call may yet return.
    Interception<Interceptor>::install(calls);
    Interception<nvml::CallInterceptor>::install(calls);

    tellUser(cliName, fmt::format("taking a snapshot of {:g} s", toSeconds(duration)));
    std::list<Worker> workers;
    std::vector<std::pair<std::shared_ptr<SourceRun>, std::future<void>>> runs;
    for (const CollectorEntry& entry : collectorsUsing(sudo)) {
        auto run = std::make_shared<SourceRun>(entry.source, machine.clock, start, snapshotInterval);
        Worker& worker = workers.emplace_back(std::string(entry.source));
        runs.emplace_back(run, worker.run([=] { runFor(*run, entry, machine, duration); }));
    }
    for (const auto& [run, done] : runs) {
        while (!isReady(done, 50ms) && !stop.stop_requested() &&
               machine.clock->monotonic() < start + timeoutFor(duration)) {
        }
        text += run->lines();
    }
    const std::vector<std::string> unanswered = calls.unanswered();
    file.write(text + calls.lines());
    file.finish();
    tellUser(cliName, fmt::format("saved the snapshot to {}; it is text, so you can read it before you send it", path),
             unanswered);
}

} // namespace loadline
