#pragma once

#include "core/formats/import/text/problems.h"
#include "core/formats/import/text/row_reader.h"
#include "core/formats/import/text/times.h"
#include "core/model/frame.h"

namespace loadline::importing {

struct SmiOutput;

/// One reading or event, as a row gives it.
struct Entry {
    const Metric* metric = nullptr; ///< Null for an event.
    Subject subject;                ///< With a thread, the start of its process is not known.
    std::string processName;
    std::string threadName;
    Reading reading = 0.0;
    Event::Kind kind = Event::Kind::Marker;
    std::string text;                ///< An event's.
    std::string_view method = "CSV"; ///< For SeriesInfo.
};

/// What a row says.
struct Record {
    Nanoseconds time{};                 ///< From Layout::start().
    const DeviceInfo* device = nullptr; ///< The source of the record owns it.
    std::vector<Entry> entries;
};

/// One pass over the records of a file.
class RecordSource {
public:
    virtual ~RecordSource() = default;

    /// None at the end. Throws BadRow.
    virtual std::optional<Record> next() = 0;
    /// Of the last record.
    virtual const std::string& host() const = 0;
    /// The time that a host's records count from, once it has had one.
    virtual WallTime startOf(const std::string& host) const = 0;
    virtual double progress() const = 0;
};

/// Smi is any log of a GPU vendor's tool, whose rows are polls.
enum class Format : std::uint8_t { Long, Wide, Smi };

/// How a file is laid out and spelled.
struct Table {
    Format format = Format::Long;
    char separator = ',';
    std::vector<std::string> headings;
    std::size_t firstLine = 0; ///< Of the header, or of the first row if there is none.
    /// The rows have no time, but a line from date(1) precedes each poll. DataRows makes it the first cell.
    bool timesFromDateLines = false;
    bool labelled = false; ///< Each row starts with its host, as pdsh writes it. DataRows makes that the first cell.
    bool timesCarriedDown = false;         ///< Only the first row of each poll has the time.
    std::optional<std::size_t> dateColumn; ///< If the date is apart from the time of day. DataRows joins them.
    std::optional<char> decimalMark;
    DateOrder dateOrder = DateOrder::Unknown;
    std::vector<std::string> firstTimes;                         ///< Of the first rows of a GPU log's first host.
    std::map<std::string, std::vector<std::size_t>> hostColumns; ///< Of the wide CSV: the series of each host.

    /// The columnName() of each heading.
    std::vector<std::string> names() const;
    /// The column whose columnName() is `name`. Throws BadRow if there are two.
    std::optional<std::size_t> find(std::string_view name) const;
    std::optional<std::size_t> timeColumn() const { return find(format == Format::Smi ? "timestamp" : "time"); }
    /// None for the wide CSV, whose headings name the hosts.
    std::optional<std::size_t> hostColumn() const;
};

/// Reads the rows of one format and one host, in one pass over a file.
class Layout {
public:
    virtual ~Layout() = default;

    /// Throws BadRow.
    virtual Record read(const Row& row) = 0;
    /// After the first row: the time that the records count from.
    virtual WallTime start() const = 0;
    /// By how much that can be off, where the file's times have lost digits.
    virtual Nanoseconds startDoubt() const { return {}; }
};

// Each throws BadRow if the header will not do. The arguments must outlive the layout.
std::unique_ptr<Layout> makeLongLayout(const Table& table, Notes& notes);
std::unique_ptr<Layout> makeWideLayout(const Table& table, const std::string& host, Notes& notes);
/// For the CSV of nvidia-smi or of amd-smi.
std::unique_ptr<Layout> makeSmiLayout(const Table& table, Notes& notes);
std::unique_ptr<Layout> makeAmdLayout(const Table& table, const SmiOutput& output, Notes& notes);

/// For Table::hostColumns. Throws BadRow.
std::map<std::string, std::vector<std::size_t>> findHostColumns(const Table& table, Notes& notes);
/// A cell's text, without the apostrophe that keeps a spreadsheet from running it.
std::string readText(std::string_view cell);

/// A heading in lower case, with underscores for spaces and without its unit: "memory.used" for " Memory.Used [MiB]".
std::string columnName(std::string_view heading);
/// "MiB" for that heading; empty if it has none.
std::string_view columnUnit(std::string_view heading);
/// The first word of a heading of the wide CSV, in lower case.
std::string headingId(std::string_view heading);
/// The catalogue's metric of that id, or null.
const Metric* headingMetric(std::string_view heading);

/// Empty if there is no such column, or the row ends before it.
std::string_view cellAt(const Row& row, std::optional<std::size_t> column);
/// Makes two cells of a first one such as "node7: 35 %". False if it has no such label.
bool splitHostLabel(std::vector<std::string>& cells);
/// Whether nothing follows the first cell.
bool hasOneCell(const Row& row);
/// Throws BadRow if the row has more in it than the header has columns.
void requireFit(const Row& row, const Table& table);
/// The same, or if it ends before the header does.
void requireAllCells(const Row& row, const Table& table);
/// A process or thread id; 0 for an empty cell.
Pid readId(std::string_view cell, std::optional<char> decimalMark);
/// Any more is an error.
double largestValue(const Metric& metric);
/// `value` at the metric's resolution. Throws BadRow, quoting `cell`, if the metric cannot have it.
double checkedValue(double value, const Metric& metric, std::string_view cell);
/// Notes what the first time of a file leaves open.
void noteFirstTime(const Stamp& stamp, std::string_view cell, Notes& notes);

} // namespace loadline::importing
