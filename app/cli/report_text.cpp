#include "app/cli/host_report.h"
#include "app/cli/phase_report.h"
#include "app/cli/report_findings.h"
#include "core/formats/csv/csv_text.h"
#include "core/model/control_characters.h"
#include "core/model/text.h"
#include "core/model/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace loadline {
namespace {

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
        title = fmt::format("{} (PID {})", printable(series.process), subject.process.id);
    }
    if (subject.thread) {
        title += fmt::format(", thread {} ({})", printable(series.thread), subject.thread.id);
    }
    if (!subject.device.empty()) {
        title += subject.process ? " on " : "Device ";
        const bool named = !series.device.empty() && series.device != subject.device;
        title += named ? fmt::format("{} ({})", printable(series.device), subject.device) : subject.device;
    }
    return title.empty() ? "Machine" : printable(trimmed(title));
}

std::string tableRow(std::string_view name, std::string_view count, std::string_view minimum, std::string_view mean,
                     std::string_view maximum)
{
    constexpr std::size_t nameWidth = 32;
    // A cgroup's path has no bound, and must not push its figures aside. A terminal that shows right-to-left text may
    // ignore the mark after it, and reverse them.
    const bool fits = name.size() <= nameWidth && !name.ends_with(leftToRightMark);
    return fmt::format("{}  {:<{}} {:>6} {:>11} {:>11} {:>11}", fits ? "" : fmt::format("  {}\n", name),
                       fits ? name : "", nameWidth, count, minimum, mean, maximum);
}

std::string seriesLines(const SeriesStatistics& entry)
{
    const Metric& metric = *entry.series.metric;
    const Summary& summary = entry.summary;
    const auto figure = [&](double value) { return summary.count > 0 ? formatValue(value, metric.unit) : "-"; };
    std::string text =
        tableRow(printable(fmt::format("{} {}", metric.id.text(), entry.series.subject.part)),
                 std::to_string(summary.count), figure(summary.minimum), figure(summary.mean), figure(summary.maximum));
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
    constexpr std::size_t maxCores = 8;
    std::map<const Metric*, std::vector<const SeriesStatistics*>> byMetric;
    for (const SeriesStatistics& entry : statistics.series) {
        if (entry.series.metric->scope == Metric::Scope::Core && !entry.series.subject.part.empty() &&
            entry.summary.count > 0) {
            byMetric[entry.series.metric].push_back(&entry);
        }
    }
    std::set<const SeriesStatistics*> middling;
    for (auto& [ofMetric, cores] : byMetric) {
        if (cores.size() > maxCores) {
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
        if (leftOut.contains(&entry) || entry.series.metric->scope == Metric::Scope::Checkpoint) {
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

} // namespace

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

} // namespace loadline
