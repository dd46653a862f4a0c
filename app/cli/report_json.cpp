#include "app/cli/host_report.h"
#include "app/cli/json.h"
#include "app/cli/phase_report.h"
#include "app/cli/report_findings.h"
#include "core/model/text.h"

namespace loadline {
namespace {

constexpr int reportJsonVersion = 1;

template <typename Value>
Json orNull(bool present, const Value& value)
{
    return present ? Json(value) : Json();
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
            {"metric", series.metric->id.text()},
            {"unit", symbolOf(series.metric->unit)},
            {"count", summary.count},
            {"min", orNull(summary.count > 0, summary.minimum)},
            {"mean", orNull(summary.count > 0, summary.mean)},
            {"max", orNull(summary.count > 0, summary.maximum)},
            {"qualifier", textOrNull(std::string(nameOf(summary.qualifier)))},
            {"gaps", gaps}};
}

} // namespace

std::string reportJson(std::span<const HostReport> reports)
{
    Json document{{"version", reportJsonVersion}, {"duration_s", secondsOf(timesOf(reports).length())}};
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
    return jsonText(document);
}

} // namespace loadline
