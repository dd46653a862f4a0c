#include "app/cli/phase_report.h"

#include "app/cli/json.h"
#include "core/model/text.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace loadline {
namespace {

constexpr std::size_t maxPhases = 20;

/// The places of the longest phases, in order of time.
std::vector<std::size_t> shownOf(std::span<const Phase> phases)
{
    std::vector<std::size_t> shown(phases.size());
    std::iota(shown.begin(), shown.end(), std::size_t{0});
    std::ranges::stable_sort(shown, std::greater(), [&](std::size_t index) { return phases[index].range.length(); });
    shown.resize(std::min(shown.size(), maxPhases));
    std::ranges::sort(shown);
    return shown;
}

std::string cellOf(const Reading& reading, const PhaseFigure& figure)
{
    if (!reading.value()) {
        return "-";
    }
    const Qualifier qualifier = reading.qualifier();
    const char* sign = qualifier == Qualifier::None ? "" : qualifier == Qualifier::LowerBound ? ">=" : "~";
    return sign + formatValue(*reading.value(), figure.unit);
}

} // namespace

std::string phasesText(std::span<const Phase> phases)
{
    if (phases.empty()) {
        return {};
    }
    const std::vector<std::size_t> shown = shownOf(phases);
    std::vector<std::string> rows(shown.size() + 1);
    std::string notes;
    for (std::size_t column = 0; column < phaseFigures().size(); ++column) {
        const PhaseFigure& figure = phaseFigures()[column];
        const auto readingOf = [&](std::size_t index) -> const Reading& { return phases[index].figures[column]; };
        if (std::ranges::none_of(shown, [&](std::size_t index) { return readingOf(index).value().has_value(); })) {
            notes += fmt::format("  {}: {}\n", figure.label, printable(readingOf(shown.front()).gap()->detail));
            continue;
        }
        std::vector<std::string> cells{std::string(figure.shortLabel.empty() ? figure.label : figure.shortLabel)};
        if (!figure.shortLabel.empty()) {
            notes += fmt::format("  {} is {}\n", figure.shortLabel, figure.label);
        }
        for (const std::size_t index : shown) {
            cells.push_back(cellOf(readingOf(index), figure));
        }
        const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[row] += fmt::format("  {:>{}}", cells[row], width);
        }
    }
    std::string text = fmt::format("\nPhases\n{}  Phase\n", rows.front());
    for (std::size_t row = 0; row < shown.size(); ++row) {
        text += fmt::format("{}  {}\n", rows[row + 1], printable(phases[shown[row]].name));
    }
    if (shown.size() < phases.size()) {
        text +=
            fmt::format("  These are the {} longest of {} phases; --json has them all.\n", shown.size(), phases.size());
    }
    return notes.empty() ? text : text + "\n" + notes;
}

nlohmann::ordered_json phasesJson(std::span<const Phase> phases)
{
    Json list = Json::array();
    for (const Phase& phase : phases) {
        Json entry;
        entry["name"] = validUtf8(phase.name);
        entry["from_s"] = toSeconds(phase.range.from);
        entry["to_s"] = toSeconds(phase.range.to);
        Json notes = Json::object();
        for (std::size_t column = 0; column < phase.figures.size(); ++column) {
            const std::string key(phaseFigures()[column].id);
            const Reading& reading = phase.figures[column];
            entry[key] = reading.value() ? Json(*reading.value()) : Json();
            if (reading.gap() != nullptr) {
                notes[key] = describe(*reading.gap());
            } else if (reading.qualifier() != Qualifier::None) {
                notes[key] = nameOf(reading.qualifier());
            }
        }
        entry["notes"] = std::move(notes);
        list.push_back(std::move(entry));
    }
    return list;
}

} // namespace loadline
