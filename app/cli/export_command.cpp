#include "app/cli/export_command.h"

#include "app/cli/output_name.h"
#include "app/cli/program.h"
#include "app/common/messages.h"
#include "app/common/option_parser.h"
#include "core/formats/csv/csv_writer.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/file_system.h"
#include "core/platform/files/output_file.h"
#include "core/platform/process/signals.h"
#include "core/platform/system/log.h"
#include "core/platform/system/system.h"
#include "core/platform/system/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>

namespace loadline {
namespace {

bool anyMatches(const std::vector<std::string>& globs, std::string_view id)
{
    return std::ranges::any_of(globs, [id](const std::string& glob) { return globMatches(glob, std::string(id)); });
}

/// A percentage that overwrites itself on a terminal, and is wiped at the end.
class ProgressLine {
public:
    explicit ProgressLine(bool wanted) : wanted_(wanted) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine()
    {
        if (percent_ > 0) {
            std::fputs("\r     \r", stderr);
        }
    }

    void show(double share)
    {
        if (const int percent = static_cast<int>(share * 100); wanted_ && percent > percent_) {
            percent_ = percent;
            std::fputs(("\r" + std::to_string(percent) + " %").c_str(), stderr);
        }
    }

private:
    bool wanted_;
    int percent_ = 0;
};

} // namespace

void ExportCommand::addTo(OptionParser& parser)
{
    input_.addTo(parser);
    output_.addTo(parser);
    parser.value("--metric", "GLOB", "Keep only the metrics that match, as in 'gpu.*'; may be repeated",
                 [this](const std::string& text) { metrics_.push_back(text); });
    parser.flag("--wide", "CSV with a column for each series", [this] { options_.wide = true; });
    parser.flag("--semicolons", "CSV with semicolons and decimal commas", [this] { options_.semicolons = true; });
    parser.flag("--no-command-lines", "Leave out command lines, which can hold secrets",
                [this] { options_.commandLines = false; });
}

ExportOptions ExportCommand::checkedOptions() const
{
    input_.check("export");
    ExportOptions options = options_;
    options.format = output_.check("export");
    options.range = input_.range;
    if (options.format != ExportFormat::Csv && (options.wide || options.semicolons)) {
        throw UsageError(std::string(options.wide ? "--wide" : "--semicolons") + " is for CSV only");
    }
    if (!metrics_.empty()) {
        options.chosen = [this](const SeriesInfo& series) { return anyMatches(metrics_, series.metric->id.text()); };
        options.chosenEvents = [this](Event::Kind kind) {
            return anyMatches(metrics_, eventMetrics.at(static_cast<std::size_t>(kind)));
        };
    }
    return options;
}

/// A file to write, and the hosts that go into it.
struct ExportCommand::Target {
    std::unique_ptr<OutputFile> file;
    std::vector<OpenFrames> hosts;
};

std::unique_ptr<OutputFile> ExportCommand::create(const std::string& path) const
{
    for (const std::string& input : input_.files()) {
        std::error_code ignored; // Opening the files says what is wrong with them.
        if (std::filesystem::equivalent(asPath(input), asPath(path == "-" ? "/dev/stdout" : path), ignored)) {
            throw Failure("the output would overwrite the input, " + input + "; choose another name");
        }
    }
    return std::make_unique<OutputFile>(path, OutputFile::Mode::WhenComplete, output_.force);
}

std::vector<ExportCommand::Target> ExportCommand::prepare(ExportFormat format, const std::stop_token& stop) const
{
    for (const std::string& input : input_.files()) {
        if (std::error_code ignored; options_.wide && std::filesystem::is_fifo(input, ignored)) {
            throw Failure("--wide reads its input twice, which a pipe does not allow; save it to a file first");
        }
    }
    std::vector<Target> targets;
    if (!namesHost(output_.path)) {
        Target& all = targets.emplace_back();
        all.file = create(expandOutputName(output_.path, {})); // First, since checking a large CSV takes a while.
        for (HostRecording& host : input_.hosts(stop)) {
            all.hosts.push_back(std::move(host.open));
        }
        if (format == ExportFormat::Capture && all.hosts.size() > 1) {
            throw UsageError(fmt::format("a capture holds one host, and there are {}; put %h in the output's name for "
                                         "a file each, or export them together to CSV",
                                         all.hosts.size()));
        }
        return targets;
    }
    std::map<std::string, std::string> hostOfPath;
    for (HostRecording& host : input_.hosts(stop)) {
        const std::string& name = host.recording.host;
        const auto [entry, isNew] = hostOfPath.try_emplace(expandOutputName(output_.path, [&] { return name; }), name);
        if (!isNew) {
            throw Failure(fmt::format("the hosts {} and {} would both be written to {}", printable(entry->second),
                                      printable(name), entry->first));
        }
        Target& own = targets.emplace_back();
        own.file = create(entry->first);
        own.hosts.push_back(std::move(host.open));
    }
    return targets;
}

void ExportCommand::tellOfNoReadings() const
{
    const std::vector<std::string> files = input_.files();
    tellUser(cliName, fmt::format("no readings were exported: {} none{}{}",
                                  files.size() == 1 ? files.front() + " has" : "the files have",
                                  metrics_.empty() ? "" : " of those metrics",
                                  input_.range == TimeRange::everything() ? "" : " in that range"));
}

void ExportCommand::run() const
{
    const ExportOptions options = checkedOptions();
    std::stop_source stop;
    const SignalWatcher signals([&stop](std::string_view name) {
        stop.request_stop();
        log::info("got " + std::string(name));
    });
    const std::vector<Target> targets = prepare(options.format, stop.get_token());
    std::uint64_t readings = 0;
    for (std::size_t done = 0; done < targets.size(); ++done) {
        const ExportResult result = [&] {
            ProgressLine line(standardErrorIsTerminal() && output_.path != "-");
            return exportHosts(targets[done].hosts, *targets[done].file, options, stop.get_token(), [&](double share) {
                line.show((static_cast<double>(done) + share) / static_cast<double>(targets.size()));
            });
        }();
        for (const std::string& warning : result.warnings) {
            tellUser(cliName, warning);
        }
        if (!result.complete) {
            throw Failure("the export was stopped before it was complete");
        }
        readings += result.readings;
    }
    for (const Target& target : targets) {
        target.file->finish();
    }
    if (readings == 0) {
        tellOfNoReadings();
    }
}

} // namespace loadline
