#include "app/cli/record.h"

#include "app/cli/output_name.h"
#include "app/cli/program.h"
#include "app/cli/record_summary.h"
#include "app/cli/recorder.h"
#include "app/cli/stop_on_signals.h"
#include "app/common/messages.h"
#include "core/collect/host/host_collector.h"
#include "core/model/units.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/signals.h"
#include "core/platform/system/log.h"
#include "core/platform/system/system.h"
#include "core/platform/system/terminal.h"

#include <fmt/format.h>

#include <cstdlib>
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

/// Completes the output and tells how that went. False if readings were lost.
bool finish(const Recorder& recorder, RecordingOutput& output, const std::optional<Ending>& ending,
            const std::function<std::string()>& afterword)
{
    const RecordingOutput::Result result = output.finish(ending ? std::optional(ending->status) : std::nullopt);
    tellSummary(fmt::format("recorded {}{}{}", formatDuration(recorder.recorded()),
                            result.path.empty() ? "" : (result.lost ? ", in part, to " : " to ") + result.path,
                            afterword()),
                recorder.summary());
    for (const std::string& remark : result.remarks) {
        tellUser(cliName, remark);
    }
    return !result.lost;
}

/// Saves what can be saved after an error, of which the user is to hear.
void salvage(RecordingOutput& output)
{
    try {
        for (const std::string& remark : output.finish(std::nullopt).remarks) {
            tellUser(cliName, remark);
        }
    } catch (const Failure& error) {
        log::fault(error.what());
    }
}

void runOrSalvage(Recorder& recorder, SamplingLoop& loop, RecordingOutput& output)
{
    try {
        recorder.run(loop);
    } catch (const std::exception&) {
        salvage(output);
        throw;
    }
}

int recordAlone(const Options& options, const RecordOptions& recordOptions)
{
    RecordingOutput output(recordOptions);
    Recorder recorder(options, output, recordOptions.duration);
    SamplingLoop loop;
    std::stop_source starting;
    const SignalWatcher signals = stopOnSignals(loop, starting);
    start(recorder, starting);
    tellProgress("recording; Ctrl-C ends it");
    runOrSalvage(recorder, loop, output);
    const bool whole = finish(recorder, output, std::nullopt, [] { return std::string(); });
    if (const std::string patterns = describePatterns(options.settings.watch);
        !patterns.empty() && !recorder.watchedAnyProcess()) {
        tellUser(cliName, "no process matched " + patterns);
    }
    return whole ? 0 : 1;
}

struct RecordedCommand {
    LaunchedCommand command;
    bool whole = false;
};

/// Returns when the command has exited, however the recording went.
RecordedCommand recordCommand(const Options& options, const RecordOptions& recordOptions, const Launcher& launcher)
{
    launcher.check(options.command);
    RecordingOutput output(recordOptions);
    std::optional<Recorder> recorder(std::in_place, options, output, recordOptions.duration);
    SamplingLoop loop;
    std::stop_source starting;
    std::atomic<int> commandStatus = -1;
    SignalWatcher signals([&](std::string_view name) {
        log::info("got " + std::string(name));
        starting.request_stop();
        // The command gets these too, and how it then saves its state is part of its run.
        if (name == "SIGTERM" || name == "SIGHUP") {
            output.prepareForKill();
            loop.hurry();
        } else if (commandStatus >= 0 && output.isStuck()) {
            std::_Exit(exit_status::ofRecorded(commandStatus, false));
        } else {
            loop.stop();
        }
    });
    start(*recorder, starting);

    RecordedCommand recorded{signals.launch(launcher, options.command)};
    const LaunchedCommand command = recorded.command;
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
            commandStatus = command.ending().value_or(Ending{}).status;
            loop.stop();
        });
        recorder->watchCommand(command.pid());
        runOrSalvage(*recorder, loop, output);
        recorded.whole = finish(*recorder, output, command.ending(), stillRunning);
    } catch (const std::exception& error) {
        tellUser(cliName, fmt::format("recording stopped: {}{}", error.what(), stillRunning()));
    }
    recorder.reset(); // The command may run on for days; let go of the counters and drivers.
    return recorded;
}

} // namespace

int record(const Options& options, const RecordOptions& recordOptions, const Launcher& launcher)
{
    RecordOptions named = recordOptions;
    named.output.path = expandOutputName(named.output.path, [&] { return describeHost(options.machine).host; });
    if (options.command.empty()) {
        return recordAlone(options, named);
    }
    const auto [command, whole] = recordCommand(options, named, launcher);
    return exit_status::ofRecorded(command.reap(), whole);
}

} // namespace loadline
