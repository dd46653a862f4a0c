#include "app/cli/report_command.h"

#include "app/cli/phase_report.h"
#include "app/cli/program.h"
#include "app/cli/report_findings.h"
#include "app/common/messages.h"
#include "app/common/option_parser.h"
#include "core/analysis/read_snapshot.h"
#include "core/analysis/statistics.h"
#include "core/formats/csv/csv_text.h"
#include "core/formats/export_excerpt.h"
#include "core/model/text.h"
#include "core/model/units.h"
#include "core/platform/output_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace loadline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int jsonVersion = 1;

/// All that is said about one host.
struct HostReport {
    Statistics statistics;
    std::vector<Phase> phases;
    Findings findings;
};

HostReport examine(const HostRecording& host, TimeRange range)
{
    Excerpt excerpt(host.open, {.range = range}, {});
    RememberingSource source(excerpt);
    HostReport report;
    report.statistics = gatherStatistics(source, range.from);
    const SnapshotPtr snapshot = source.snapshot();
    report.phases = phasesOf(*snapshot, range);
    report.findings = findIn(*snapshot, report.statistics.times).value();
    for (const std::string& warning : excerpt.warnings()) {
        tellUser(cliName, warning);
    }
    return report;
}

/// From the first reading of any host to the last.
TimeRange timesOf(std::span<const HostReport> reports)
{
    std::optional<TimeRange> all;
    for (const HostReport& report : reports) {
        if (const TimeRange times = report.statistics.times; !report.statistics.series.empty()) {
            all = all ? TimeRange{std::min(all->from, times.from), std::max(all->to, times.to)} : times;
        }
    }
    return all.value_or(reports.front().statistics.times);
}

std::string startOf(const Recording& recording)
{
    std::string text;
    csv::appendTime(text, std::chrono::round<std::chrono::milliseconds>(recording.start));
    return text;
}

/// What a series is about, but for its part.
std::string titleOf(const NamedSeries& series)
{
    const Subject& subject = series.subject;
    std::string title;
    if (subject.process) {
        title = fmt::format("{} (PID {})", series.process, subject.process.id);
    }
    if (subject.thread) {
        title += fmt::format(", thread {} ({})", series.thread, subject.thread.id);
    }
    if (!subject.device.empty()) {
        title += subject.process ? " on " : "Device ";
        const bool named = !series.device.empty() && series.device != subject.device;
        title += named ? fmt::format("{} ({})", series.device, subject.device) : subject.device;
    }
    return title.empty() ? "Machine" : printable(trimmed(title));
}

std::string tableRow(std::string_view name, std::string_view count, std::string_view minimum, std::string_view mean,
                     std::string_view maximum)
{
    constexpr std::size_t nameWidth = 32;
    const bool fits = name.size() <= nameWidth; // A cgroup's path has no bound, and must not push its figures aside.
    return fmt::format("{}  {:<{}} {:>6} {:>11} {:>11} {:>11}", fits ? "" : fmt::format("  {}\n", name),
                       fits ? name : "", nameWidth, count, minimum, mean, maximum);
}

std::string seriesLines(const SeriesStatistics& entry)
{
    const Metric& metric = *entry.series.metric;
    const Summary& summary = entry.summary;
    const auto figure = [&](double value) { return summary.count > 0 ? formatValue(value, metric.unit) : "-"; };
    std::string text =
        tableRow(printable(fmt::format("{} {}", metric.id, entry.series.subject.part)), std::to_string(summary.count),
                 figure(summary.minimum), figure(summary.mean), figure(summary.maximum));
    text += summary.qualifier == Qualifier::None ? "\n" : fmt::format("  {}\n", nameOf(summary.qualifier));
    for (const GapTotal& total : entry.gaps) {
        text +=
            fmt::format("    no value for {}, {}\n", formatDuration(total.duration), printable(describe(total.gap)));
    }
    return text;
}

/// Of a metric with a series for each of many cores, the text has only the cores with the least and greatest mean.
std::set<const SeriesStatistics*> middlingCores(const Statistics& statistics)
{
    constexpr std::size_t mostCores = 8;
    std::map<const Metric*, std::vector<const SeriesStatistics*>> byMetric;
    for (const SeriesStatistics& entry : statistics.series) {
        if (entry.series.metric->id.starts_with("cpu.") && !entry.series.subject.part.empty() &&
            entry.summary.count > 0) {
            byMetric[entry.series.metric].push_back(&entry);
        }
    }
    std::set<const SeriesStatistics*> middling;
    for (auto& [ofMetric, cores] : byMetric) {
        if (cores.size() > mostCores) {
            std::ranges::sort(cores, {},
                              [](const SeriesStatistics* core) { return std::pair(core->summary.mean, core); });
            middling.insert(cores.begin() + 1, cores.end() - 1);
        }
    }
    return middling;
}

std::string hostText(const Statistics& statistics, const Findings& findings)
{
    if (statistics.series.empty()) {
        return "There are no readings to report.\n";
    }
    const Recording& recording = statistics.recording;
    std::string text = formatDuration(statistics.times.length());
    if (statistics.times.from > Nanoseconds{0}) {
        text += fmt::format(", from {} into a recording", formatDuration(statistics.times.from));
    }
    text += recording.host.empty() ? "" : " on " + printable(recording.host);
    text += fmt::format(", started {}\n\n{}\n", startOf(recording), findingsText(findings));
    text += tableRow("", "count", "min", "mean", "max") + "\n";
    const auto leftOut = middlingCores(statistics);
    std::optional<Subject> group;
    for (const SeriesStatistics& entry : statistics.series) {
        // The series of checkpoints can be thousands, and the phase table says what they hold.
        if (leftOut.contains(&entry) || entry.series.metric->id.starts_with("probe.checkpoint.")) {
            continue;
        }
        Subject subject = entry.series.subject;
        subject.part.clear();
        if (group != subject) {
            text += titleOf(entry.series) + "\n";
            group = std::move(subject);
        }
        text += seriesLines(entry);
    }
    if (!leftOut.empty()) {
        text += "\nOnly the cores with the least and the greatest mean are shown; --json has them all.\n";
    }
    return text;
}

/// A line for each host, to show which of the long reports below it to read.
std::string overviewText(std::span<const HostReport> reports)
{
    std::size_t width = 0;
    for (const HostReport& report : reports) {
        width = std::max(width, printable(report.statistics.recording.host).size());
    }
    std::string text = fmt::format("{} hosts, {}\n", reports.size(), formatDuration(timesOf(reports).length()));
    for (const HostReport& report : reports) {
        std::set<std::string_view> ids;
        for (const Finding& finding : report.findings.found) {
            ids.insert(finding.id);
        }
        const char* nothing = report.statistics.series.empty()     ? "no readings"
                              : nothingWasChecked(report.findings) ? "nothing could be checked"
                                                                   : "no findings";
        text += fmt::format("  {:<{}}  {}\n", printable(report.statistics.recording.host), width,
                            ids.empty() ? nothing : fmt::to_string(fmt::join(ids, ", ")));
    }
    return text;
}

std::string reportText(std::span<const HostReport> reports)
{
    const bool several = reports.size() > 1;
    std::string text = several ? overviewText(reports) : "";
    for (const HostReport& report : reports) {
        if (!several || !report.statistics.series.empty()) {
            text += (several ? "\n" : "") + hostText(report.statistics, report.findings) + phasesText(report.phases);
        }
    }
    return text;
}

template <typename Value>
Json orNull(bool present, const Value& value)
{
    return present ? Json(value) : Json();
}

Json textOrNull(const std::string& text)
{
    return orNull(!text.empty(), validUtf8(text));
}

Json seriesJson(const SeriesStatistics& entry, const std::string& host)
{
    const NamedSeries& series = entry.series;
    const Subject& subject = series.subject;
    const Summary& summary = entry.summary;
    Json gaps = Json::array();
    for (const GapTotal& total : entry.gaps) {
        gaps.push_back({{"reason", nameOf(total.gap.reason)},
                        {"detail", total.gap.detail},
                        {"duration_s", toSeconds(total.duration)}});
    }
    return {{"host", textOrNull(host)},
            {"device", textOrNull(subject.device)},
            {"pid", orNull(subject.process.id != 0, subject.process.id)},
            {"process", textOrNull(series.process)},
            {"tid", orNull(subject.thread.id != 0, subject.thread.id)},
            {"thread", textOrNull(series.thread)},
            {"started_s", orNull(series.started().count() >= 0, toSeconds(series.started()))},
            {"part", textOrNull(subject.part)},
            {"metric", series.metric->id},
            {"unit", series.metric->unit},
            {"count", summary.count},
            {"min", orNull(summary.count > 0, summary.minimum)},
            {"mean", orNull(summary.count > 0, summary.mean)},
            {"max", orNull(summary.count > 0, summary.maximum)},
            {"qualifier", textOrNull(std::string(nameOf(summary.qualifier)))},
            {"gaps", gaps}};
}

double secondsOf(Nanoseconds time)
{
    return toSeconds(std::chrono::round<std::chrono::milliseconds>(time));
}

std::string reportJson(std::span<const HostReport> reports)
{
    Json document{{"version", jsonVersion}, {"duration_s", secondsOf(timesOf(reports).length())}};
    for (const char* list : {"hosts", "series", "phases", "findings", "unchecked"}) {
        document[list] = Json::array();
    }
    for (const HostReport& report : reports) {
        const Statistics& statistics = report.statistics;
        const std::string& host = statistics.recording.host;
        const auto append = [&](const char* list, Json entries) {
            for (Json& entry : entries) {
                entry["host"] = textOrNull(host);
                document[list].push_back(std::move(entry));
            }
        };
        const bool measured = !statistics.series.empty();
        document["hosts"].push_back({{"host", textOrNull(host)},
                                     {"from_s", orNull(measured, secondsOf(statistics.times.from))},
                                     {"to_s", orNull(measured, secondsOf(statistics.times.to))}});
        for (const SeriesStatistics& entry : statistics.series) {
            document["series"].push_back(seriesJson(entry, host));
        }
        append("phases", phasesJson(report.phases));
        append("findings", findingsJson(report.findings));
        append("unchecked", uncheckedJson(report.findings));
    }
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace

void ReportCommand::addTo(OptionParser& parser)
{
    input_.addTo(parser);
    parser.flag("--json", "Print JSON", [this] { json_ = true; });
}

void ReportCommand::run() const
{
    input_.check("report");
    std::vector<HostReport> reports;
    for (const HostRecording& host : input_.hosts({})) {
        reports.push_back(examine(host, input_.range));
    }
    OutputFile("-", OutputFile::Mode::InPlace, false).write(json_ ? reportJson(reports) : reportText(reports));
}

} // namespace loadline
