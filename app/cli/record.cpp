#include "app/cli/record.h"

#include "app/cli/dram_sudo.h"
#include "app/cli/output_name.h"
#include "app/cli/program.h"
#include "app/cli/recording_output.h"
#include "app/cli/report_findings.h"
#include "app/cli/stop_on_signals.h"
#include "app/common/messages.h"
#include "app/common/options.h"
#include "app/common/sampler_start.h"
#include "core/analysis/running_summary.h"
#include "core/collect/host/host_collector.h"
#include "core/model/secrets.h"
#include "core/model/units.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/signals.h"
#include "core/platform/system/log.h"
#include "core/platform/system/system.h"
#include "core/platform/system/terminal.h"
#include "core/sampling/sampling_loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace loadline {
namespace {

constexpr std::size_t maxFindings = 5;

std::string peaksText(const std::vector<Peak>& peaks)
{
    std::string text;
    for (const Peak& peak : peaks) {
        if (peak.value) {
            text += fmt::format("{} {} {}", text.empty() ? "Peaks:" : ",", peak.label,
                                formatValue(*peak.value, peak.metric->unit));
        }
    }
    return text;
}

void addFindings(std::vector<std::string>& lines, const Findings& findings)
{
    const std::size_t shown = std::min(findings.found.size(), maxFindings);
    for (const Finding& finding : std::span(findings.found).first(shown)) {
        lines.push_back(headlineOf(finding));
    }
    if (nothingWasChecked(findings)) {
        lines.push_back(absenceOf(findings));
    } else if (shown == 0) {
        lines.push_back(fmt::format("{} `{} report` says more.", absenceOf(findings), cliName));
    } else {
        const std::size_t more = findings.found.size() - shown;
        lines.push_back(fmt::format("`{} report` has {}the numbers and what to try next.", cliName,
                                    more > 0 ? fmt::format("{} more, ", more) : ""));
    }
}

/// Writes `headline` to standard error as a message, and under it the peaks and the findings.
void tellSummary(std::string_view headline, const RunningSummary& summary)
{
    std::vector<std::string> lines;
    if (std::string peaks = peaksText(summary.peaks()); !peaks.empty()) {
        lines.push_back(std::move(peaks));
    }
    addFindings(lines, summary.findings());
    tellUser(cliName, headline, lines);
}

/// A sampler whose frames go to an output and a summary. Every error is a Failure.
class Recorder {
public:
    Recorder(Options options, RecordingOutput& output, std::optional<Nanoseconds> duration);

    /// Asks for sudo's password if need be, until `stop`. Then takes the baselines and checks the chosen devices.
    void start(const std::stop_token& stop);
    /// Adds a command launched after start() to the watch list. Its end is for the caller to notice.
    void watchCommand(Pid pid);
    /// Records until `loop` is stopped, the duration is over or the named processes have ended. Whatever happens,
    /// the caller is then to finish the output.
    void run(SamplingLoop& loop);

    std::vector<SourceStatus> sources() const { return sampler_.sources(); }
    Nanoseconds recorded() const { return recorded_; }
    /// Only after start().
    const RunningSummary& summary() const { return *summary_; }
    bool watchedAnyProcess() const { return watchedAnyProcess_; }

private:
    Options options_;
    RecordingOutput& output_;
    std::optional<Nanoseconds> duration_;
    DramSudo dramSudo_;
    Sampler sampler_;
    std::unique_ptr<RunningSummary> summary_;
    Nanoseconds recorded_{};
    bool watchedAnyProcess_ = false;
};

Recorder::Recorder(Options options, RecordingOutput& output, std::optional<Nanoseconds> duration)
    : options_(std::move(options)),
      output_(output),
      duration_(duration),
      sampler_(options_.machine, options_.settings, dramSudo_.collectors())
{
}

void Recorder::start(const std::stop_token& stop)
{
    dramSudo_.authorise(options_, stop);
    startSampler(sampler_, driverTimeout, stop);
    summary_ = std::make_unique<RunningSummary>(sampler_.recording()); // The host is not described until now.
    const std::string line = maskedCommandLine(options_.command);
    output_.begin(sampler_.recording(),
                  {.command = options_.settings.commandLines ? line : line.substr(0, line.find(' '))});
}

void Recorder::watchCommand(Pid pid)
{
    options_.settings.watch.processes.push_back(identifyCommand(options_.machine.root, pid));
    sampler_.apply(options_.settings);
}

void Recorder::run(SamplingLoop& loop)
{
    const auto onFrame = [&](const FramePtr& frame) {
        output_.write(*frame);
        summary_->append(*frame);
        recorded_ = frame->time;
        watchedAnyProcess_ = watchedAnyProcess_ || std::ranges::any_of(frame->processes, &ProcessInfo::watched);
        if (options_.command.empty() && sampler_.namedProcessesEnded()) {
            loop.stop();
        }
    };
    loop.run(sampler_, {.frame = onFrame}, duration_);
}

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
