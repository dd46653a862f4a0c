#include "core/formats/import/data_rows.h"

#include "core/formats/import/smi/smi_fields.h"
#include "core/formats/import/survey.h"
#include "core/formats/import/text/numbers.h"
#include "core/model/text.h"

#include <algorithm>
#include <span>

namespace loadline::importing {
namespace {

constexpr std::size_t maxKeptCellSize = 256;

bool startsLikeNumber(std::string_view cell)
{
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    return !cell.empty() && isDigit(cell.front());
}

std::size_t digitsAfterMark(std::string_view number)
{
    const auto mark = number.find_last_of(".,");
    return mark == std::string_view::npos ? 0 : number.size() - mark - 1;
}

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
    const Metric* known = field != nullptr ? &metric(field->metric) : headingMetric(heading);
    return known != nullptr ? known->maximum : std::nullopt;
}

/// Four letters in a row, which no figure or unit has.
bool hasWord(std::string_view cell)
{
    const auto isLetter = [](char c, bool) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    return std::search_n(cell.begin(), cell.end(), 4, true, isLetter) != cell.end() && !isMissing(cell);
}

} // namespace

void LastCells::add(std::string_view cell)
{
    if (!cell.empty()) {
        cells_.at(count_++ % cells_.size()) = cell.substr(0, maxKeptCellSize);
    }
}

Ending LastCells::judge(std::string_view cell, std::optional<double> maximum) const
{
    const auto recent = std::span(cells_).first(std::min(count_, cells_.size()));
    const auto continues = [cell](std::string_view other) {
        return other.size() > cell.size() && other.starts_with(cell);
    };
    if (std::ranges::any_of(recent, continues)) {
        return Ending::Cut;
    }
    if (cell.ends_with('.') || cell.ends_with(',')) {
        return startsLikeNumber(cell) ? Ending::Cut : Ending::Whole;
    }
    if (!startsLikeNumber(cell) || !isDigit(cell.back()) || std::ranges::count(recent, cell) > 0) {
        return Ending::Whole;
    }
    std::size_t maxSize = 0;
    std::size_t maxDecimals = 0;
    for (const std::string& other : recent) {
        if (startsLikeNumber(other)) {
            if (!isDigit(other.back())) {
                return Ending::Cut; // The unit is missing.
            }
            maxSize = std::max(maxSize, other.size());
            maxDecimals = std::max(maxDecimals, digitsAfterMark(other));
        }
    }
    if (maxDecimals > 0) {
        return digitsAfterMark(cell) >= maxDecimals ? Ending::Whole : Ending::Cut;
    }
    const bool noRoomForDigit = cell == "0" || (maximum && parseNumber<double>(cell).value_or(0) * 10 > *maximum);
    return noRoomForDigit ? Ending::Whole : maxSize > 0 && cell.size() >= maxSize ? Ending::Unsure : Ending::Cut;
}

DataRows::DataRows(ByteSource& bytes, std::uint64_t size, const Table& table, Notes& notes)
    : reader_(bytes, size, table.separator), table_(table), notes_(notes)
{
    notes.moveTo(table.firstLine);
    keyColumn_ = keyColumnOf(table);
    if (table.format != Format::Smi) {
        return;
    }
    const std::vector<std::string> names = table.names();
    const SmiOutput* amd = findAmdOutput(names);
    for (std::size_t column = 0; column < names.size(); ++column) {
        if (names[column] == "index" || (amd != nullptr ? *amd : smiQuery()).find(names[column]) != nullptr) {
            figureColumns_.push_back(column);
        }
    }
    if (keyColumn_ && !table.timesFromDateLines && !figureColumns_.empty()) {
        const std::size_t stampCells = std::max(*keyColumn_, table.dateColumn.value_or(0)) + 1;
        stampCells_ = stampCells <= figureColumns_.front() ? stampCells : 0;
    }
}

const Row* DataRows::next()
{
    while (readRow()) {
        if (table_.labelled && row_.cells.size() > 1) {
            splitHostLabel(row_.cells);
        }
        if (table_.format == Format::Smi) {
            splitLeadingTime(row_);
        }
        carryTimeDown();
        stamp_.clear();
        if (skipBetweenPolls() || skipProse()) {
            continue;
        }
        completeTime();
        if ((count_ == 0 ? skipUnits() : skipTotals() || skipCutRow()) || skipJobLine()) {
            continue;
        }
        if (lineWithoutTime_) {
            notes_.moveTo(*lineWithoutTime_);
            throw BadRow("the row has no " + columnName(table_.headings[*keyColumn_]));
        }
        lastCells_.add(bare(cellAt(row_, table_.headings.size() - 1)));
        stamp_.assign(row_.cells.begin(),
                      row_.cells.begin() + static_cast<std::ptrdiff_t>(std::min(stampCells_, row_.cells.size())));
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

/// `echo "$(date +%s),$(nvidia-smi ...)"` puts the time before the first GPU's row only.
void DataRows::carryTimeDown()
{
    const auto isFigure = [this](std::size_t column) {
        const std::string_view cell = bare(row_.cells[column - stamp_.size()]);
        return isMissing(cell) ? !cell.empty() : isDigit(cell.front()) && !hasWord(cell);
    };
    row_.timeCarriedDown = !stamp_.empty() && stamp_.size() + row_.cells.size() == table_.headings.size() &&
                           std::ranges::all_of(figureColumns_, isFigure) && !isClockTime(cellAt(row_, keyColumn_)) &&
                           !dateLine(row_) && (row_.terminated || carriesTimes_);
    if (row_.timeCarriedDown) {
        row_.cells.insert(row_.cells.begin(), stamp_.begin(), stamp_.end());
        carriesTimes_ = true;
    }
}

/// A job's line can start with a time too, and Python's logging puts a comma in it.
bool DataRows::skipJobLine()
{
    const auto isText = [this](std::size_t column) {
        return hasWord(cellAt(row_, std::min(column, row_.cells.size() - 1)));
    };
    const auto text = std::ranges::find_if(figureColumns_, isText);
    if (text != figureColumns_.end()) {
        notes_.add("damage", "skipped a row that has " +
                                 shown(bare(row_.cells[std::min(*text, row_.cells.size() - 1)])) + " in place of " +
                                 columnName(table_.headings[*text]));
    }
    return text != figureColumns_.end();
}

/// What a logging loop prints as a matter of course, and so needs no warning.
bool DataRows::skipBetweenPolls()
{
    // A date alone, at the very end, is more likely a row that was cut.
    const bool ofScript = table_.format == Format::Smi && row_.terminated;
    if ((ofScript ? dateLines_.read(row_) || isQueryCommand(row_) : dateLine(row_).has_value()) || isRuleRow(row_)) {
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
        row_.cells.insert(row_.cells.begin(), dateLines_.time());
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
    const bool complete =
        row_.endsWithQuote || row_.cells.size() > columns || (cell.empty() && table_.format != Format::Smi);
    const Ending ending = complete ? Ending::Whole : lastCells_.judge(cell, maximumOfColumn(table_.headings.back()));
    if (ending == Ending::Cut) {
        notes_.add("end", "skipped the last row, which seems cut short: it ends in " + shown(cell) +
                              " with no line break. If it is whole, add one");
    } else if (ending == Ending::Unsure) {
        notes_.add("unsure", "kept the last row, but its " + shown(cell) +
                                 " has no line break after it and may have lost digits. If it is whole, add one");
    }
    return ending == Ending::Cut;
}

} // namespace loadline::importing
