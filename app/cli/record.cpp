#include "app/cli/record.h"

#include "app/cli/output_name.h"
#include "app/cli/program.h"
#include "app/cli/record_summary.h"
#include "app/cli/recorder.h"
#include "app/cli/stop_on_signals.h"
#include "app/common/messages.h"
#include "core/collect/host/host_collector.h"
#include "core/model/units.h"
#include "core/platform/log.h"
#include "core/platform/signals.h"
#include "core/platform/system.h"
#include "core/platform/terminal.h"

#include <fmt/format.h>

#include <thread>

namespace loadline {
namespace {

/// Progress is for people. A script gets only the summary while all goes well.
void tellProgress(std::string_view message)
{
    if (standardErrorIsTerminal()) {
        tellUser(cliName, message);
    } else {
        log::info(message);
    }
}

void start(Recorder& recorder, const std::stop_source& starting)
{
    recorder.start(starting.get_token());
    for (const SourceStatus& source : recorder.sources()) {
        if (source.enabled && source.problem && source.problem != GapReason::Unsupported) {
            tellProgress(fmt::format("{} is {}: {}; `{} doctor` says more", source.id, nameOf(*source.problem),
                                     source.detail, cliName));
        }
    }
}

std::string headline(const Recorder& recorder, const std::string& output)
{
    return fmt::format("recorded {} to {}", formatDuration(recorder.recorded()),
                       output == "-" ? "standard output" : output);
}

void recordAlone(const Options& options, const RecordOptions& recordOptions)
{
    Recorder recorder(options, recordOptions);
    SamplingLoop loop;
    std::stop_source starting;
    const SignalWatcher signals = stopOnSignals(loop, starting);
    start(recorder, starting);
    tellProgress("recording; Ctrl-C ends it");
    recorder.run(loop);
    tellSummary(headline(recorder, recordOptions.output.path), recorder.summary());
    if (const std::string patterns = describePatterns(options.settings.watch);
        !patterns.empty() && !recorder.watchedAnyProcess()) {
        tellUser(cliName, "no process matched " + patterns);
    }
}

/// Returns when the command has exited, however the recording went.
LaunchedCommand recordCommand(const Options& options, const RecordOptions& recordOptions, const Launcher& launcher)
{
    launcher.check(options.command);
    std::optional<Recorder> recorder(std::in_place, options, recordOptions);
    SamplingLoop loop;
    std::stop_source starting;
    SignalWatcher signals = stopOnSignals(loop, starting);
    start(*recorder, starting);

    const LaunchedCommand command = signals.launch(launcher, options.command);
    const auto stillRunning = [&] {
        return command.exited()
                   ? std::string()
                   : fmt::format("; waiting for {} (PID {}) to end", options.command.front(), command.pid());
    };
    std::jthread waiter;
    try {
        // The command stays a zombie meanwhile, so the last frame has all its CPU time.
        waiter = std::jthread([&] {
            becomeBackgroundThread("command");
            command.waitForExit();
            loop.stop();
        });
        recorder->watchCommand(command.pid());
        recorder->run(loop);
        tellSummary(headline(*recorder, recordOptions.output.path) + stillRunning(), recorder->summary());
    } catch (const std::exception& error) {
        tellUser(cliName, fmt::format("recording stopped: {}{}", error.what(), stillRunning()));
    }
    recorder.reset(); // The command may run on for days; let go of the counters and drivers.
    return command;
}

} // namespace

int record(const Options& options, const RecordOptions& recordOptions, const Launcher& launcher)
{
    RecordOptions named = recordOptions;
    named.output.path = expandOutputName(named.output.path, [&] { return describeHost(options.machine).host; });
    if (options.command.empty()) {
        recordAlone(options, named);
        return 0;
    }
    return recordCommand(options, named, launcher).reap();
}

} // namespace loadline
