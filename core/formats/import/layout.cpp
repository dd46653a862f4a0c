#include "core/formats/import/layout.h"

#include "core/formats/import/text/numbers.h"
#include "core/model/foreign_metrics.h"
#include "core/model/resolution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace loadline::importing {

std::vector<std::string> Table::names() const
{
    std::vector<std::string> all(headings.size());
    std::ranges::transform(headings, all.begin(), columnName);
    return all;
}

std::optional<std::size_t> Table::find(std::string_view name) const
{
    std::optional<std::size_t> found;
    for (std::size_t column = 0; column < headings.size(); ++column) {
        // The first letter rules out most of a wide CSV's million headings without a copy.
        const std::string_view heading = bare(headings[column]);
        if (name.starts_with(folded(heading.substr(0, 1))) && columnName(heading) == name) {
            if (found) {
                throw BadRow("two columns are called " + shown(name) + ". Remove one");
            }
            found = column;
        }
    }
    return found;
}

std::optional<std::size_t> Table::hostColumn() const
{
    if (format != Format::Smi) {
        return format == Format::Long ? find("host") : std::nullopt;
    }
    for (const std::string_view name : {"host", "hostname", "host_name", "node", "nodename", "node_name", "machine"}) {
        if (const auto column = find(name)) {
            return column;
        }
    }
    return std::nullopt;
}

std::string columnName(std::string_view heading)
{
    heading = bare(heading);
    std::string name = folded(heading.ends_with(']') ? heading.substr(0, heading.rfind('[')) : heading);
    std::ranges::replace(name, ' ', '_');
    return name;
}

std::string_view columnUnit(std::string_view heading)
{
    heading = bare(heading);
    const auto open = heading.rfind('[');
    if (!heading.ends_with(']') || open == std::string_view::npos) {
        return {};
    }
    return heading.substr(open + 1, heading.size() - open - 2);
}

std::string headingId(std::string_view heading)
{
    heading = bare(heading);
    return folded(heading.substr(0, heading.find_first_of(" [")));
}

const Metric* headingMetric(std::string_view heading)
{
    return findMetric(headingId(heading));
}

std::string_view cellAt(const Row& row, std::optional<std::size_t> column)
{
    return column && *column < row.cells.size() ? std::string_view(row.cells[*column]) : std::string_view();
}

bool splitHostLabel(std::vector<std::string>& cells)
{
    const auto end = cells.front().find(": ");
    if (end == std::string::npos || end == 0 || cells.front().find_first_of(": ") != end) {
        return false;
    }
    cells.insert(cells.begin() + 1, cells.front().substr(end + 2));
    cells.front().resize(end);
    return true;
}

bool hasOneCell(const Row& row)
{
    return std::all_of(row.cells.begin() + 1, row.cells.end(),
                       [](std::string_view cell) { return bare(cell).empty(); });
}

std::string readText(std::string_view cell)
{
    constexpr std::string_view guarded = "=+-@\t\r'";
    const bool guard = cell.size() > 1 && cell[0] == '\'' && guarded.find(cell[1]) != std::string_view::npos;
    return std::string(cell.substr(guard ? 1 : 0));
}

void requireFit(const Row& row, const Table& table)
{
    for (std::size_t column = table.headings.size(); column < row.cells.size(); ++column) {
        if (!bare(row.cells[column]).empty()) {
            throw BadRow(
                fmt::format("the row has {} cells, but there are {} columns", row.cells.size(), table.headings.size()));
        }
    }
}

void requireAllCells(const Row& row, const Table& table)
{
    requireFit(row, table);
    const std::size_t columns = table.headings.size();
    if (row.cells.size() < columns && !bare(table.headings[row.cells.size()]).empty()) {
        throw BadRow(fmt::format("the row has {} cells, but there are {} columns", row.cells.size(), columns));
    }
}

Pid readId(std::string_view cell, std::optional<char> decimalMark)
{
    if (isMissing(cell)) {
        return 0;
    }
    const Number id = readNumber(cell, decimalMark);
    if (id.value < 0 || id.value > std::numeric_limits<Pid>::max() || id.value != std::floor(id.value) || id.step > 1 ||
        !id.unit.empty()) {
        throw BadRow(shown(bare(cell)) + " is not an id");
    }
    return static_cast<Pid>(id.value);
}

double largestValue(const Metric& metric)
{
    // A share can come out a little over its maximum, but not by this much.
    return metric.maximum ? *metric.maximum * 1.5
                          : std::min(isForeign(metric) ? maxStepCount : 1e15, maxStepCount * metric.fromSteps(1));
}

double checkedValue(double value, const Metric& metric, std::string_view cell)
{
    const double most = largestValue(metric);
    // A program's own values can be negative, as can the times of what it did before the recording.
    const bool hasSign = metric.userDefined || holdsTimes(metric) || isForeign(metric);
    if (value < (hasSign ? -most : 0) || value > most) {
        throw BadRow(fmt::format("{} is out of range for {}", shown(bare(cell)), metric.id.text()));
    }
    const int decimals = decimalsFor(metric, value);
    return fromSteps(toSteps(value, decimals), decimals);
}

void noteFirstTime(const Stamp& stamp, std::string_view cell, Notes& notes)
{
    if (!stamp.zoned) {
        notes.add("zone", shown(bare(cell)) + " has no UTC offset, so the times are taken as UTC");
    }
    if (stamp.resolution > std::chrono::seconds(1)) {
        notes.add("cut", shown(bare(cell)) + " has lost its last digits, so clock times may be off by that much");
    }
}

} // namespace loadline::importing
