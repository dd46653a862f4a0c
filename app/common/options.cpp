#include "app/common/options.h"

#include "app/common/option_parser.h"
#include "core/collect/process/identify.h"
#include "core/formats/prometheus/choice.h"
#include "core/model/error.h"
#include "core/model/source.h"
#include "core/model/text.h"
#include "core/model/units.h"
#include "core/platform/system/os.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace loadline {
namespace {

/// --prometheus and the options that go with it. `choice` must outlive the parser.
void addPrometheusOptions(OptionParser& parser, prometheus::Choice& choice)
{
    const auto filled = [](const std::string& name, const std::string& text) {
        if (text.empty()) {
            throw UsageError(name + ": the value is empty");
        }
        return text;
    };
    const auto once = [&](const std::string& name, const char* placeholder, const char* help, std::string& value) {
        parser.value(name, placeholder, help, [name, filled, &value](const std::string& text) {
            if (!value.empty()) {
                throw UsageError(name + " may be given only once");
            }
            value = filled(name, text);
        });
    };
    once("--prometheus", "URL", "Read what this Prometheus server scraped from loadline-cli serve", choice.url);
    parser.value("--host", "GLOB", "Read only these hosts from Prometheus",
                 [filled, &choice](const std::string& text) { choice.hosts.push_back(filled("--host", text)); });
    once("--since", "WHEN", "From this long ago (30m, 2d) or this time (2026-03-01T10:15); default 1h before the end",
         choice.since);
    once("--until", "WHEN", "Up to this long ago or this time (default now)", choice.until);
    once("--step", "T", "At most one reading of a series in this time (default 1s, more for long ranges)", choice.step);
    once("--token-file", "FILE", "Prometheus's bearer token; else it is $LOADLINE_PROMETHEUS_TOKEN", choice.tokenFile);
    once("--ca-file", "FILE", "Trust these certificates for Prometheus, in place of the system's", choice.caFile);
}

/// After parsing: whether there is a server to read. Throws UsageError for its options without one.
bool asksForPrometheus(const prometheus::Choice& choice)
{
    if (choice.url.empty() && choice != prometheus::Choice()) {
        throw UsageError("--host, --since, --until, --step, --token-file and --ca-file need --prometheus");
    }
    return !choice.url.empty();
}

Pid parsePid(const std::string& text)
{
    const auto pid = parseNumber<Pid>(text);
    if (!pid || *pid <= 0) {
        throw UsageError(fmt::format("--pid: '{}' is not a process id", text));
    }
    return *pid;
}

Nanoseconds parseInterval(const std::string& text)
{
    const Nanoseconds interval = parseTimeOption("--interval", text);
    if (interval < shortestInterval || interval > longestInterval) {
        throw UsageError(fmt::format("--interval: {} is not between {} and {}", text, formatDuration(shortestInterval),
                                     formatDuration(longestInterval)));
    }
    return interval;
}

/// The unit is required, since a bare 57.6 could be meant in any of them.
double parseDramPeak(const std::string& text)
{
    constexpr auto units = std::to_array<std::pair<std::string_view, double>>({{"B/s", 1},
                                                                               {"MB/s", 1e6},
                                                                               {"GB/s", 1e9},
                                                                               {"TB/s", 1e12},
                                                                               {"MiB/s", 0x1p20},
                                                                               {"GiB/s", 0x1p30},
                                                                               {"TiB/s", 0x1p40}});
    for (const auto& [unit, bytes] : units) {
        const auto number =
            text.ends_with(unit) ? parseNumber<double>(text.substr(0, text.size() - unit.size())) : std::nullopt;
        if (!number) {
            continue;
        }
        if (const double rate = *number * bytes; rate >= 1e6 && rate <= 1e15) {
            return rate;
        }
        throw UsageError(fmt::format("--dram-peak: {} is not between 1 MB/s and 1000 TB/s", text));
    }
    throw UsageError(fmt::format("--dram-peak: '{}' is not a rate such as 57.6GB/s, 800MB/s or 50GiB/s", text));
}

void switchOff(const std::string& source, Settings& settings)
{
    if (std::ranges::count(optionalSources(), source) > 0) {
        settings.without.push_back(source);
    } else {
        throw UsageError(fmt::format("--without: '{}' is not one of {}", source, fmt::join(optionalSources(), ", ")));
    }
}

void addList(OptionParser& parser, const std::string& name, const std::string& placeholder, const std::string& help,
             std::vector<std::string>& list)
{
    parser.value(name, placeholder, help, [name, &list](const std::string& text) {
        if (text.empty()) { // Most often a shell variable that was not set.
            throw UsageError(fmt::format("{}: the value is empty", name));
        }
        list.push_back(text);
    });
}

bool picksProcesses(const WatchList& watch)
{
    return !watch.processes.empty() || !watch.names.empty() || !watch.commandLines.empty() || !watch.cgroups.empty();
}

} // namespace

Nanoseconds parseTimeOption(std::string_view option, const std::string& text)
{
    if (const auto time = parseDuration(text)) {
        return *time;
    }
    throw UsageError(fmt::format("{}: '{}' is not a time such as 100ms, 2s, 5m or 1h", option, text));
}

void SharedOptions::addGeneral(OptionParser& parser)
{
    parser.value("--sysroot", "DIR", "Read /proc, /sys and /dev below this folder",
                 [this](const std::string& text) { sysroot_ = text; });
    parser.flag("--verbose", "Log more, and copy the log to standard error", [this] { verbose_ = true; });
}

void SharedOptions::addWatch(OptionParser& parser)
{
    WatchList& watch = settings_.watch;
    parser.value("--pid", "N", "Watch this process",
                 [this](const std::string& text) { pids_.push_back(parsePid(text)); });
    addList(parser, "--name", "GLOB", "Watch processes by their name, executable's file name or script", watch.names);
    addList(parser, "--cmdline", "GLOB", "Watch processes by their whole command line", watch.commandLines);
    addList(parser, "--cgroup", "PATH", "Watch the processes in this control group and below it", watch.cgroups);
    parser.flag("--gpu-processes", "Watch every process that uses a GPU (the default)",
                [&watch] { watch.gpuProcesses = true; });
    parser.flag("--no-children", "Leave out the descendants of watched processes",
                [&watch] { watch.children = false; });
    addList(parser, "--device", "INDEX|UUID|PCI", "Read only this GPU", settings_.devices);
    parser.value("--without", "SOURCE", fmt::format("Switch off {}", fmt::join(optionalSources(), ", ")),
                 [this](const std::string& text) { switchOff(text, settings_); });
    parser.flag("--counters", "Count the watched processes' cycles, instructions, cache misses and branches",
                [this] { settings_.options.hardwareCounters = true; });
    parser.value("--interval", "T", "Time between readings, from 10ms to 1h (default 250ms)",
                 [this](const std::string& text) { settings_.interval = parseInterval(text); });
    parser.value("--dram-peak", "RATE", "The DRAM's peak bandwidth, such as 57.6GB/s, in place of the estimate",
                 [this](const std::string& text) { settings_.options.dramPeak = parseDramPeak(text); });
    parser.flag("--no-command-lines", "Leave out command lines, which can hold secrets",
                [this] { settings_.commandLines = false; });
    parser.footer("End with -- COMMAND [ARG...] to launch a command and watch it.\n"
                  "Options that pick processes, devices or sources may be repeated.");
}

void SharedOptions::addDramSudo(OptionParser& parser)
{
    parser.flag("--dram-sudo", "Open the DRAM counters through sudo; nothing else runs as root",
                [this] { settings_.options.dramAuthorisation = {DramAuthorisation::Through::Sudo, 1}; });
}

Options SharedOptions::resolve(std::vector<std::string> command) const
{
    if (onWindows && !settings_.watch.cgroups.empty()) {
        throw UsageError("--cgroup is for Linux only; use --pid, --name or --cmdline");
    }
    Options options{{FileRoot(sysroot_)}, settings_, std::move(command), verbose_};
    const FileRoot& root = options.machine.root;
    if (!sysroot_.empty()) {
        if (const auto entries = root.list("/"); !entries) {
            throw Failure(fmt::format("--sysroot: cannot read {}: {}", sysroot_, entries.error().message()));
        }
    }
    if (!options.command.empty() && !root.sharesPidNamespace()) {
        throw Failure(fmt::format("cannot watch a command, since {} is not of this PID namespace; start it yourself "
                                  "and use --name or --pid",
                                  root.resolve("/proc")));
    }
    WatchList& watch = options.settings.watch;
    for (const Pid pid : pids_) {
        watch.processes.push_back(requireProcess(root, pid));
    }
    watch.gpuProcesses = watch.gpuProcesses || (options.command.empty() && !picksProcesses(watch));
    return options;
}

WindowOptions SharedOptions::resolveOn(const std::vector<std::string>& hosts, const std::string& recorder) const
{
    WindowOptions options;
    options.settings = settings_;
    options.verbose = verbose_;
    options.live = false;
    WatchList& watch = options.settings.watch;
    for (const Pid pid : pids_) {
        watch.processes.push_back({pid, TaskId::unknownStart});
    }
    watch.gpuProcesses = watch.gpuProcesses || !picksProcesses(watch);
    for (const std::string& host : hosts) {
        const SshTarget target{host, recorder, sysroot_};
        try {
            checkSshTarget(target);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("--ssh: {}", error.what()));
        }
        if (std::ranges::count(options.hosts, host, &SshTarget::host) == 0) {
            options.hosts.push_back(target);
        }
    }
    return options;
}

void addColumnsOption(OptionParser& parser, std::string& columns)
{
    parser.value("--columns", "FIELDS", "The query's fields, for a GPU log with no header or your own",
                 [&columns](const std::string& text) { columns = text; });
}

std::optional<WindowOptions> parseWindowOptions(int argc, const char* const* argv)
{
    SharedOptions shared;
    OptionParser parser("loadline", "Shows a job's GPU, DRAM bandwidth and threads on one live timeline.");
    shared.addWatch(parser);
    shared.addGeneral(parser);
    std::vector<std::string> files;
    parser.arguments("FILE", "Captures, CSV files, or logs of nvidia-smi or amd-smi to open", files);
    std::string columns;
    addColumnsOption(parser, columns);
    prometheus::Choice fleet;
    addPrometheusOptions(parser, fleet);
    std::vector<std::string> hosts;
    addList(parser, "--ssh", "HOST", "Watch this host through ssh, in place of this machine; may be repeated", hosts);
    std::string recorder;
    parser.value("--recorder", "PATH", "Where loadline-cli is on those hosts",
                 [&recorder](const std::string& text) { recorder = text; });
    std::vector<std::string> command;
    if (!parser.parse(argc, argv, command)) {
        return std::nullopt;
    }
    if (files.empty() && !columns.empty()) {
        throw UsageError("--columns needs a file to open");
    }
    if (hosts.empty() && !recorder.empty()) {
        throw UsageError("--recorder needs --ssh");
    }
    if (!hosts.empty() && !command.empty()) {
        throw UsageError("a command cannot go with --ssh; start it on the host, and watch it with --name or --pid");
    }
    const bool live = (!asksForPrometheus(fleet) && files.empty()) || !command.empty() || shared.asksToWatch();
    WindowOptions options = hosts.empty() ? WindowOptions{shared.resolve(std::move(command)), {}, {}, live}
                                          : shared.resolveOn(hosts, recorder);
    options.files = std::move(files);
    options.columns = std::move(columns);
    options.fleet = std::move(fleet);
    return options;
}

} // namespace loadline
