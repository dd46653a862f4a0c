#include "core/formats/import/survey.h"

#include "core/formats/import/script_lines.h"
#include "core/formats/import/smi/smi_fields.h"
#include "core/formats/import/text/numbers.h"

#include <algorithm>
#include <array>

namespace loadline::importing {
namespace {

constexpr std::size_t maxTitleRows = 100;
constexpr std::size_t rhythmRows = 512;
constexpr std::string_view separators = ",;\t|";

std::optional<Format> formatOf(const Row& row)
{
    std::vector<std::string> names(row.cells.size());
    std::ranges::transform(row.cells, names.begin(), columnName);
    const auto has = [&names](std::string_view name) { return std::ranges::count(names, name) > 0; };
    if (has("metric") && has("value")) {
        return Format::Long;
    }
    // memory.used is both a metric and a field, and a script that adds the time may well call it so.
    const auto isOnlyField = [](std::string_view cell) {
        return findSmiField(columnName(cell)) && !headingMetric(cell);
    };
    const bool hasMetrics = std::ranges::any_of(row.cells, headingMetric);
    const bool hasTime = has("elapsed_s") || (has("time") && std::ranges::none_of(row.cells, isOnlyField));
    // All of its metrics may be a newer Loadline's.
    const bool startsAsWide = names.size() > 2 && names[0] == "time" && names[1] == "elapsed_s" &&
                              !columnUnit(row.cells[2]).empty() && std::ranges::none_of(names, findSmiField);
    if ((hasTime && hasMetrics) || startsAsWide) {
        return Format::Wide;
    }
    const bool smi =
        std::ranges::any_of(names, findSmiField) || (has("timestamp") && has("pid")) || findAmdOutput(names) != nullptr;
    return smi ? std::optional(Format::Smi) : std::nullopt;
}

bool isFigureHeading(std::string_view cell)
{
    return findSmiField(columnName(cell)) != nullptr || headingMetric(cell) != nullptr;
}

/// A count of bytes looks like a Unix time, so only the first cell is taken for one.
std::optional<std::size_t> findTimeCell(const Row& row)
{
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        const std::string_view cell = row.cells[column];
        if ((column == 0 || cell.find(':') != std::string_view::npos) && isClockTime(cell)) {
            return column;
        }
    }
    return std::nullopt;
}

bool looksLikeSmiRow(const Row& row)
{
    const auto hasUnit = [](std::string_view cell) {
        cell = bare(cell);
        return !cell.empty() && isDigit(cell.front()) && cell.find_first_of(",;\t|") == std::string_view::npos &&
               (cell.ends_with(" MiB") || cell.ends_with(" %") || cell.ends_with(" W"));
    };
    // Any program's log has lines that start with a time, and with a comma before the milliseconds.
    const auto isFigure = [](std::string_view cell) {
        const bool isNumber = bare(cell).find_first_not_of("0123456789.,%WMiBHz ") == std::string_view::npos;
        return startsWithDigit(cell) ? isNumber : !bare(cell).empty() && isMissing(cell);
    };
    const auto time = row.cells.size() > 1 ? findTimeCell(row) : std::nullopt;
    if (time) {
        return std::ranges::count_if(row.cells, isFigure) > (isFigure(row.cells[*time]) ? 1 : 0);
    }
    const bool dateAndClock = row.cells.size() > 2 && isClockTime(row.cells[0] + ' ' + row.cells[1]);
    return dateAndClock ? std::ranges::any_of(row.cells.begin() + 2, row.cells.end(), isFigure)
                        : row.cells.size() > 1 && std::ranges::any_of(row.cells, hasUnit);
}

bool hasFiguresOf(const Row& row, const std::vector<std::string>& fields)
{
    for (std::size_t column = 0; column < fields.size() && fields.size() == row.cells.size(); ++column) {
        if (findSmiField(columnName(fields[column])) != nullptr && startsWithDigit(row.cells[column])) {
            return true;
        }
    }
    return false;
}

/// The first of the rows at the top that `matches`, as a table's header.
template <typename Predicate>
std::optional<Table> findRow(ByteSource& bytes, std::uint64_t size, Predicate matches)
{
    // A header starts within this many bytes, which keeps the refusal of a huge file quick.
    constexpr double searched = 16 << 20;
    std::optional<Table> best;
    for (const char separator : separators) {
        RowReader reader(bytes, size, separator);
        Row row;
        for (std::size_t rows = 0; rows < maxTitleRows && (!best || reader.line() <= best->firstLine); ++rows) {
            try {
                if (reader.progress() * static_cast<double>(size) > searched || !reader.next(row)) {
                    break;
                }
            } catch (const BadRow&) {
                break; // This may not be the file's separator.
            }
            splitLeadingTime(row);
            if (!isQueryCommand(row) && matches(row)) {
                if (!best || row.cells.size() > best->headings.size()) {
                    best = Table{.separator = separator, .headings = row.cells, .firstLine = reader.line()};
                }
                break;
            }
        }
    }
    return best;
}

/// `field`, with the unit that the user's own `heading` ends in, as "mem (GiB)" or "power_mw" do. People write MB for
/// nvidia-smi's MiB.
std::string withUnitOf(std::string_view heading, const std::string& field)
{
    constexpr auto units = std::to_array<std::string_view>(
        {"B", "bytes", "KB", "KiB", "GB", "GiB", "TB", "TiB", "mW", "kW", "Hz", "kHz", "GHz", "°F", "F", "%"});
    heading = bare(heading);
    const bool bracketed = heading.ends_with(')') || heading.ends_with(']');
    heading.remove_suffix(bracketed ? 1 : 0);
    const std::string word = folded(heading.substr(heading.find_last_of("([ _-./") + 1));
    const auto* unit = std::ranges::find(units, word, folded);
    // A letter alone may be part of a name, as in "gpu_b".
    const bool given = unit != units.end() && (bracketed || word.size() > 1 || word == "%");
    return given && findSmiField(columnName(field)) != nullptr && columnUnit(field).empty()
               ? field + " [" + std::string(*unit) + "]"
               : field;
}

/// Gives a header that is partly the user's own the names in `fields`. A header that names other figures stays: one
/// field list goes to all the files that are opened together.
void renameColumns(Table& table, const std::vector<std::string>& fields)
{
    std::vector<std::string> headings = table.headings;
    if (headings.size() != fields.size()) {
        return;
    }
    for (std::size_t column = 0; column < fields.size(); ++column) {
        if (const std::string name = columnName(headings[column]); name != columnName(fields[column])) {
            if (isFigureHeading(headings[column]) || name == "metric") {
                return;
            }
            headings[column] = withUnitOf(headings[column], fields[column]);
        }
    }
    table.format = Format::Smi;
    table.headings = std::move(headings);
    ++table.firstLine;
}

/// pdsh and clush put the host before each line of a query, its header too.
void findHostLabels(Table& table)
{
    if (table.format != Format::Smi || table.hostColumn()) {
        return;
    }
    if (Table labelled = table; splitHostLabel(labelled.headings) && labelled.timeColumn()) {
        table.headings = std::move(labelled.headings);
        table.headings.front() = "host";
        table.labelled = true;
    }
}

/// Whether the first row of readings has a date line above it, and another follows. One alone dates the job.
bool hasDateLines(ByteSource& bytes, std::uint64_t size, const Table& table)
{
    RowReader reader(bytes, size, table.separator);
    Row row;
    DateLines dates;
    bool sawReadings = false;
    try {
        for (std::size_t rows = 0; rows < 2 * maxTitleRows && reader.next(row); ++rows) {
            if (dates.read(row)) {
                if (sawReadings) {
                    return true;
                }
            } else if (reader.line() >= table.firstLine && std::ranges::any_of(row.cells, startsWithDigit)) {
                if (dates.time().empty()) {
                    return false;
                }
                sawReadings = true;
            }
        }
    } catch (const BadRow&) {
        return false; // It is reported, with its line, when the rows are read.
    }
    return false;
}

/// For `date +%F,%T`. False unless there is a column for each.
bool pairDateAndClock(Table& table)
{
    const auto clock = table.timeColumn() ? table.timeColumn() : table.find("time");
    table.dateColumn = clock ? table.find("date") : std::nullopt;
    if (table.dateColumn) {
        table.headings[*table.dateColumn].clear();
        table.headings[*clock] = "timestamp";
    }
    return table.dateColumn.has_value();
}

/// Finds the time of a log whose query had no timestamp, in a column that a script added or else in lines.
void findOtherTimes(ByteSource& bytes, std::uint64_t size, Table& table, const std::optional<Table>& firstData)
{
    const bool fits =
        firstData && firstData->separator == table.separator && firstData->headings.size() == table.headings.size();
    const auto column = fits ? findTimeCell(Row{firstData->headings}) : std::nullopt;
    if (column && !isFigureHeading(table.headings[*column])) {
        table.headings[*column] = "timestamp";
    } else if (hasDateLines(bytes, size, table)) {
        table.headings.insert(table.headings.begin(), "timestamp");
        table.timesFromDateLines = true;
    }
}

} // namespace

std::optional<Table> findTable(ByteSource& bytes, std::uint64_t size, std::string_view columns, Notes& notes)
{
    const auto list = split(columns.substr(columns.find('=') + 1), ',');
    const std::vector<std::string> fields(list.begin(), list.end());
    auto table = findRow(bytes, size, formatOf);
    const auto firstData = findRow(bytes, size, [&fields](const Row& row) {
        return (looksLikeSmiRow(row) || hasFiguresOf(row, fields)) && !dateLine(row);
    });
    if (table) {
        const std::size_t headerLine = table->firstLine;
        notes.moveTo(headerLine);
        table->format = *formatOf(Row{table->headings});
        renameColumns(*table, fields);
        findHostLabels(*table);
        // Rows above a header are data too if they are as wide as it is: the top of the log was cut off.
        if (firstData && firstData->firstLine < headerLine && firstData->separator == table->separator &&
            firstData->headings.size() == table->headings.size() &&
            isClockTime(cellAt(Row{firstData->headings}, table->timeColumn()))) {
            table->firstLine = firstData->firstLine;
        }
    } else if (firstData) {
        notes.moveTo(firstData->firstLine);
        if (fields.empty()) {
            throw BadRow("there is no header that Loadline knows, so the columns are ambiguous. For an nvidia-smi log, "
                         "give the field list of its query, as in --columns timestamp,utilization.gpu,memory.used");
        }
        table = firstData;
        table->format = Format::Smi;
        table->headings = fields;
        const auto own = findRow(bytes, size, [&fields](const Row& row) {
            return row.cells.size() == fields.size() && std::ranges::none_of(row.cells, startsWithDigit);
        });
        for (std::size_t column = 0; own && own->firstLine < table->firstLine && column < fields.size(); ++column) {
            table->headings[column] = withUnitOf(own->headings[column], fields[column]);
        }
    }
    if (table && table->format == Format::Smi && !pairDateAndClock(*table) && !table->timeColumn()) {
        findOtherTimes(bytes, size, *table, firstData);
    }
    return table;
}

bool repeatsHeader(const Row& row, const Table& table)
{
    if (std::ranges::count_if(row.cells, startsWithDigit) > 1 || !formatOf(row)) {
        return false;
    }
    const Row header{{table.headings.begin() + (table.timesFromDateLines ? 1 : 0), table.headings.end()}};
    std::size_t others = 0;
    for (std::size_t column = 0; column < std::max(row.cells.size(), header.cells.size()); ++column) {
        const std::string_view cell = cellAt(row, column);
        const std::string_view heading = cellAt(header, column);
        if (column != table.dateColumn && columnName(cell) != columnName(heading) &&
            (isFigureHeading(cell) || isFigureHeading(heading) || ++others > 1)) {
            throw BadRow("this header has " + shown(bare(cell)) + " where " + shown(bare(heading)) +
                         " was expected. Keep logs of different columns in files of their own");
        }
    }
    return true;
}

Survey::Survey(Table& table)
    : table_(table),
      host_(table.hostColumn()),
      time_(table.timeColumn()),
      elapsed_(table.find("elapsed_s")),
      orderMatters_(time_.has_value())
{
    for (std::size_t column = 0; column < table.headings.size(); ++column) {
        const std::string name = columnName(table.headings[column]);
        if (name == "value" || name == "elapsed_s" || name == "started_s" || findSmiField(name) != nullptr ||
            headingMetric(table.headings[column]) != nullptr) {
            numbers_.push_back(column);
        }
    }
}

bool Survey::add(const Row& row)
{
    for (const std::size_t column : numbers_) {
        const std::string_view cell = cellAt(row, column);
        const auto mark = cell.find_first_of(".,");
        if (!table_.decimalMark && mark != std::string_view::npos) {
            table_.decimalMark = provenDecimalMark(cell);
            sawComma_ = sawComma_ || cell[mark] == ',';
            elapsedMark_ = column == elapsed_ ? std::optional(cell[mark]) : elapsedMark_;
        }
    }
    const std::string_view time = bare(cellAt(row, time_));
    if (orderMatters_ && time != previousTime_) {
        findDateOrder(time);
    }
    const bool wantsTimes = table_.format == Format::Smi && table_.firstTimes.size() < rhythmRows;
    table_.timesCarriedDown = table_.timesCarriedDown || row.timeCarriedDown;
    if (table_.firstTimes.empty()) {
        firstHost_ = bare(cellAt(row, host_));
    }
    if (wantsTimes && bare(cellAt(row, host_)) == firstHost_) {
        table_.firstTimes.emplace_back(time.substr(0, 64));
    }
    return wantsTimes || orderMatters_ || !table_.decimalMark;
}

void Survey::findDateOrder(std::string_view time)
{
    table_.dateOrder = provenDateOrder(time);
    const auto stamp = parseTime(time, table_.dateOrder);
    orderMatters_ = table_.dateOrder == DateOrder::Unknown && (!stamp || stamp->needsOrder);
    // Most rows are of the same day as the one before, which shows without parsing them again.
    const std::size_t dateSize = time.find(':') == std::string_view::npos ? time.size() : time.find(':');
    if (midnightOrder_ == DateOrder::Unknown && !previousTime_.starts_with(time.substr(0, dateSize))) {
        midnightOrder_ = midnightDateOrder(previousTime_, time);
    }
    previousTime_ = time;
}

void Survey::finish()
{
    if (table_.dateOrder == DateOrder::Unknown) {
        table_.dateOrder = midnightOrder_;
    }
    // elapsed_s is written with three decimals, and the time column shows up a wrong reading of it.
    if (!table_.decimalMark && time_) {
        table_.decimalMark = elapsedMark_;
    }
    if (!table_.decimalMark && table_.separator == ',' && !sawComma_) {
        table_.decimalMark = '.';
    }
}

} // namespace loadline::importing
