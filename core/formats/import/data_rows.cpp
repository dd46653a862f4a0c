#include "core/formats/import/data_rows.h"

#include "core/formats/import/numbers.h"
#include "core/formats/import/smi_fields.h"
#include "core/formats/import/survey.h"

#include <algorithm>

namespace loadline::importing {
namespace {

bool isRuleRow(const Row& row)
{
    return std::ranges::all_of(row.cells, [](std::string_view cell) {
        cell = bare(cell);
        return cell.empty() || (cell.size() > 1 && cell.find_first_not_of("-=*#_~+ ") == std::string_view::npos);
    });
}

std::optional<std::size_t> keyColumnOf(const Table& table)
{
    if (!table.timesFromDateLines) {
        const auto time = table.timeColumn();
        return time ? time : table.find("elapsed_s");
    }
    const std::string first = columnName(table.headings.at(1));
    return first == "index" || findSmiField(first) != nullptr ? std::optional<std::size_t>(1) : std::nullopt;
}

/// The most that a column can hold, if its metric has such a limit.
std::optional<double> maximumOfColumn(std::string_view heading)
{
    const SmiField* field = findSmiField(columnName(heading));
    const Metric* known = field != nullptr ? findMetric(field->metric) : headingMetric(heading);
    return known != nullptr ? known->maximum : std::nullopt;
}

} // namespace

DataRows::DataRows(ByteSource& bytes, std::uint64_t size, const Table& table, Notes& notes)
    : reader_(bytes, size, table.separator), table_(table), notes_(notes)
{
    notes.moveTo(table.firstLine);
    keyColumn_ = keyColumnOf(table);
}

const Row* DataRows::next()
{
    while (readRow()) {
        if (skipBetweenPolls() || skipProse()) {
            continue;
        }
        completeTime();
        if (count_ == 0 ? skipUnits() : skipTotals() || skipCutRow()) {
            continue;
        }
        if (lineWithoutTime_) {
            notes_.moveTo(*lineWithoutTime_);
            throw BadRow("the row has no " + columnName(table_.headings[*keyColumn_]));
        }
        lastCells_.add(bare(cellAt(row_, table_.headings.size() - 1)));
        ++count_;
        return &row_;
    }
    return nullptr;
}

bool DataRows::readRow()
{
    try {
        if (!reader_.next(row_)) {
            return false;
        }
    } catch (const BadRow&) {
        notes_.moveTo(reader_.line());
        throw;
    }
    notes_.moveTo(reader_.line());
    return true;
}

/// What a logging loop prints as a matter of course, and so needs no warning.
bool DataRows::skipBetweenPolls()
{
    if (auto date = dateLine(row_)) {
        lastDateLine_ = std::move(*date);
        return true;
    }
    if (isRuleRow(row_)) {
        return true;
    }
    if (reader_.line() < table_.firstLine) {
        userHeader_ = row_.cells;
        return true;
    }
    return row_.cells == userHeader_ || repeatsHeader(row_, table_);
}

bool DataRows::skipProse()
{
    const std::string_view first = bare(row_.cells.front());
    const bool prose = first.starts_with('#') || (hasOneCell(row_) && !isDigit(first.front()) &&
                                                  !(table_.timesFromDateLines && isMissing(first)));
    if (prose) {
        notes_.add("prose", "skipped " + shown(first) + ", which is not a row of readings");
    }
    return prose;
}

void DataRows::completeTime()
{
    if (table_.timesFromDateLines) {
        row_.cells.insert(row_.cells.begin(), lastDateLine_);
    } else if (table_.dateColumn && bare(cellAt(row_, keyColumn_)).find(':') <= 2) {
        row_.cells[*keyColumn_].insert(0, std::string(cellAt(row_, table_.dateColumn)) + ' ');
    }
}

/// Some people keep the units in a row below the header.
bool DataRows::skipUnits()
{
    const auto hasDigit = [](std::string_view cell) { return std::ranges::any_of(cell, isDigit); };
    const bool units = std::ranges::none_of(row_.cells, hasDigit);
    if (units) {
        notes_.add("units", "skipped a row that has no figures");
    }
    return units;
}

/// A spreadsheet's totals have a label, in any language, or nothing where the time belongs. With nothing there, they
/// have to be at the end: elsewhere, that is a reading that has lost its time.
bool DataRows::skipTotals()
{
    const std::string_view key = bare(cellAt(row_, keyColumn_));
    if (!keyColumn_ || (!key.empty() && isDigit(key.front()))) {
        return false;
    }
    if (isMissing(key)) {
        if (table_.timesFromDateLines || (!row_.terminated && *keyColumn_ + 1 >= row_.cells.size())) {
            return false;
        }
        lineWithoutTime_ = lineWithoutTime_.value_or(notes_.line());
        notes_.add("totals", "skipped a row at the end that has no time, such as one of totals");
        return true;
    }
    const bool number = key.find_first_of("-+.,") == 0;
    if (number || key == "ERR!" || parseTime(key, DateOrder::DayFirst) || parseTime(key, DateOrder::MonthFirst)) {
        return false;
    }
    notes_.add("totals", "skipped the row " + shown(key) + ", which is not a row of readings");
    return true;
}

/// A log whose writer was killed often ends within a row. But editors and spreadsheets also end a whole row without a
/// line break.
bool DataRows::skipCutRow()
{
    if (row_.terminated) {
        return false;
    }
    const std::size_t columns = table_.headings.size();
    if (row_.cells.size() < columns) {
        notes_.add("end", "skipped the last row, which seems cut short: it has too few cells");
        return true;
    }
    const std::string_view cell = bare(row_.cells.back());
    // Loadline's own CSV leaves cells empty all the time.
    const bool whole = row_.endsWithQuote || row_.cells.size() > columns ||
                       (cell.empty() && table_.format != Format::Smi) ||
                       lastCells_.showWhole(cell, maximumOfColumn(table_.headings.back()));
    if (!whole) {
        notes_.add("end", "skipped the last row, which seems cut short: it ends in " + shown(cell) +
                              " with no line break. If it is whole, add one");
    }
    return !whole;
}

} // namespace loadline::importing
