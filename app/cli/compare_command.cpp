#include "app/cli/compare_command.h"

#include "app/cli/json.h"
#include "app/cli/program.h"
#include "app/common/messages.h"
#include "app/common/option_parser.h"
#include "core/analysis/comparison/comparison.h"
#include "core/analysis/read_snapshot.h"
#include "core/formats/open_recording.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/model/units.h"
#include "core/platform/files/output_file.h"

#include <fmt/format.h>

#include <array>

namespace loadline {
namespace {

constexpr int comparisonJsonVersion = 1;
constexpr std::size_t seriesOverall = 20;
constexpr std::size_t seriesByPhase = 5;
constexpr std::size_t maxComparedPhases = 12;

SnapshotPtr readRun(const std::string& path)
{
    const auto source = openRecording(path == "-" ? "/dev/stdin" : path);
    SnapshotPtr snapshot = readSnapshot(*source);
    for (const std::string& warning : source->warnings()) {
        tellUser(cliName, warning);
    }
    if (snapshot->directory()->series().empty()) {
        throw Failure(printable(path) + " has no readings to compare");
    }
    return snapshot;
}

std::string seriesName(const Difference& row, std::string_view quantity)
{
    return row.owner.empty() ? std::string(quantity) : fmt::format("{} {}", quantity, row.owner);
}

std::string figureText(const std::optional<Reading>& reading, Unit unit)
{
    if (!reading) {
        return "-";
    }
    if (const Gap* gap = reading->gap()) {
        return std::string(nameOf(gap->reason));
    }
    const Qualifier qualifier = reading->qualifier();
    const char* sign = qualifier == Qualifier::LowerBound    ? ">="
                       : qualifier == Qualifier::Approximate ? "~"
                       : qualifier == Qualifier::Unreliable  ? "?"
                                                             : "";
    return sign + formatValue(*reading->value(), unit);
}

std::string_view statisticName(Statistic statistic)
{
    constexpr auto names = std::to_array<std::string_view>({"", "mean", "peak", "total"});
    return names.at(static_cast<std::size_t>(statistic));
}

std::string comparisonRow(std::string_view name, std::string_view statistic, std::string_view a, std::string_view b,
                          std::string_view change)
{
    constexpr std::size_t nameWidth = 48;
    const bool fits = name.size() <= nameWidth;
    const std::string figures =
        fmt::format("  {:<{}} {:<5} {:>12} {:>12} {:>11}", fits ? name : "", nameWidth, statistic, a, b, change);
    return (fits ? "" : fmt::format("  {}\n", name)) + figures.substr(0, figures.find_last_not_of(' ') + 1) + "\n";
}

std::string spanTitle(const ComparedSpan& span)
{
    if (!span.phase) {
        return "Overall";
    }
    return "Phase " + printable(*span.phase) + (span.occurrence > 1 ? fmt::format(" (#{})", span.occurrence) : "");
}

std::string comparisonText(const Comparison& comparison, const std::vector<std::string>& paths)
{
    const Comparison brief = abridged(comparison, seriesOverall, seriesByPhase, maxComparedPhases);
    std::string text = fmt::format("A: {}\nB: {}\n\n{}", printable(paths[0]), printable(paths[1]),
                                   comparisonRow("", "", "A", "B", "change"));
    for (const ComparedSpan& span : brief.spans) {
        text += spanTitle(span) + "\n";
        for (const Difference& row : span.differences) {
            const std::string change = !row.a ? "only in B" : !row.b ? "only in A" : changeText(row);
            text += comparisonRow(seriesName(row, row.label), statisticName(row.statistic), figureText(row.a, row.unit),
                                  figureText(row.b, row.unit), change);
        }
        text += "\n";
    }
    if (brief.spans.size() < comparison.spans.size()) {
        text += fmt::format("Of {} phases, these {} differ most in duration.\n", comparison.spans.size() - 1,
                            brief.spans.size() - 1);
    }
    return text + (brief.spans.front().differences.size() > 1
                       ? "The series that differ most come first; --json has the rest.\n"
                       : "No series differs much overall; --json has the figures.\n");
}

Json valueJson(const std::optional<Reading>& reading)
{
    return reading && reading->value() ? Json(*reading->value()) : Json();
}

Json noteJson(const std::optional<Reading>& reading)
{
    if (!reading) {
        return "absent";
    }
    return reading->gap() != nullptr ? Json(describe(*reading->gap())) : textOrNull(nameOf(reading->qualifier()));
}

Json subjectJson(const std::optional<Subject>& subject)
{
    if (!subject) {
        return {};
    }
    const auto idOf = [](TaskId task) { return task ? Json(task.id) : Json(); };
    Json json;
    json["device"] = textOrNull(subject->device);
    json["pid"] = idOf(subject->process);
    json["tid"] = idOf(subject->thread);
    json["part"] = textOrNull(subject->part);
    return json;
}

std::string comparisonJson(const Comparison& comparison)
{
    Json document{{"version", comparisonJsonVersion}, {"differences", Json::array()}};
    for (const ComparedSpan& span : comparison.spans) {
        for (const Difference& row : span.differences) {
            Json& entry = document["differences"].emplace_back();
            entry["series"] = seriesName(row, row.id);
            entry["phase"] = span.phase ? Json(validUtf8(*span.phase)) : Json();
            entry["a"] = valueJson(row.a);
            entry["b"] = valueJson(row.b);
            entry["change"] = row.change() ? Json(*row.change()) : Json();
            entry["occurrence"] = span.phase ? Json(span.occurrence) : Json();
            entry["metric"] = row.id;
            entry["unit"] = symbolOf(row.unit);
            entry["statistic"] = textOrNull(statisticName(row.statistic));
            entry["a_note"] = noteJson(row.a);
            entry["b_note"] = noteJson(row.b);
            entry["a_subject"] = subjectJson(row.subjectA);
            entry["b_subject"] = subjectJson(row.subjectB);
        }
    }
    return jsonText(document);
}

} // namespace

void CompareCommand::addTo(OptionParser& parser)
{
    parser.arguments("FILES", "A, the baseline, then B: captures, CSVs of Loadline's or GPU logs", paths_);
    parser.flag("--json", "Print JSON", [this] { json_ = true; });
}

void CompareCommand::run() const
{
    if (paths_.size() != 2) {
        throw UsageError("compare needs two files: the baseline, then the run to compare with it");
    }
    if (paths_[0] == "-" && paths_[1] == "-") {
        throw UsageError("only one of the two files can be standard input");
    }
    const SnapshotPtr a = readRun(paths_[0]);
    const SnapshotPtr b = readRun(paths_[1]);
    const Comparison comparison = compareRuns(*a, *b);
    OutputFile("-", OutputFile::Mode::InPlace, false)
        .write(json_ ? comparisonJson(comparison) : comparisonText(comparison, paths_));
}

} // namespace loadline
