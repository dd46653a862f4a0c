#include "core/formats/csv/csv_writer.h"
#include "core/formats/import/layout.h"
#include "core/formats/import/text/numbers.h"
#include "core/model/foreign_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;
using Column = std::optional<std::size_t>;

std::chrono::milliseconds readSeconds(std::string_view cell, std::optional<char> decimalMark)
{
    const Number number = readNumber(cell, decimalMark);
    if (number.value < 0 || number.value > 1e9 || (!number.unit.empty() && number.unit != "s")) {
        throw BadRow(shown(bare(cell)) + " is not a number of seconds");
    }
    return std::chrono::round<std::chrono::milliseconds>(fromSeconds(number.value));
}

void requireUnit(std::string_view unit, const Metric& metric)
{
    const std::string_view symbol = symbolOf(metric.unit);
    if (!unit.empty() && unit != symbol && folded(unit) != folded(symbol)) {
        throw BadRow(fmt::format("the unit of {} is {}, not {}", metric.id.text(), symbol, shown(unit)));
    }
}

/// A CSV file has only the id, the unit and the values of a metric that a newer Loadline wrote. Null if they are of no
/// use.
const Metric* resolveMetric(ForeignMetrics& metrics, std::string_view id, std::string_view symbol)
{
    const Metric* known = metrics.find(id);
    if (known == nullptr) {
        const auto isAnyOf = [symbol](auto... units) { return ((symbol == symbolOf(units)) || ...); };
        const bool isRate = isAnyOf(Unit::Percent, Unit::PerSecond, Unit::BytesPerSecond);
        metrics.describe({.id = id,
                          .unit = symbol,
                          .kind = isRate ? Metric::Kind::Rate : Metric::Kind::Level,
                          .role = Metric::Role::Line});
        known = metrics.find(id);
    }
    return known != nullptr && (!isForeign(*known) || symbolOf(known->unit) == symbol) ? known : nullptr;
}

Reading readValue(std::string_view cell, const Metric& metric, Qualifier qualifier, const Table& table, Notes& notes)
{
    try {
        const Number number = readNumber(cell, table.decimalMark);
        requireUnit(number.unit, metric);
        const double value = checkedValue(number.value, metric, cell);
        const bool lostDigits = number.step > metric.fromSteps(1) * 1.5 && std::abs(value) >= 1e5;
        if (lostDigits) {
            notes.add("rounded",
                      shown(bare(cell)) + " has been rounded, and is marked approximate. For the exact " +
                          "value, use the original file, or format the column as a number with all its digits");
        }
        const bool tooManyDecimals = isForeign(metric) && std::abs(value - number.value) > std::abs(value) * 1e-12;
        return {value,
                (lostDigits || tooManyDecimals) && qualifier == Qualifier::None ? Qualifier::Approximate : qualifier};
    } catch (const BadRow& problem) {
        if (!isForeign(metric)) {
            throw;
        }
        // What is wrong may be only that this Loadline is older, so it costs no more than the one reading.
        notes.add("unknown value", fmt::format("{}, and the value is read as a gap", problem.what()));
        return Gap{GapReason::Failed, "the imported value could not be read", {}};
    }
}

void setTasks(Subject& subject, Pid pid, Pid tid, std::string_view started, std::optional<char> decimalMark)
{
    if (tid != 0 && pid == 0) {
        throw BadRow("there is a tid but no pid");
    }
    subject.process.id = pid;
    subject.thread.id = tid;
    if (pid != 0 && !isMissing(started)) {
        (tid != 0 ? subject.thread : subject.process).started = readSeconds(started, decimalMark);
    }
}

/// Reads `elapsed_s`, which spreadsheets leave more exact than `time`, and holds the two against each other.
class Clock {
public:
    Clock(const Table& table, Notes& notes)
        : table_(table), notes_(notes), time_(table.timeColumn()), elapsed_(table.find("elapsed_s"))
    {
        if (!time_ && !elapsed_) {
            throw BadRow("there is neither a time nor an elapsed_s column");
        }
        if (!time_) {
            notes.add("start", "there is no time column, so the recording is dated 1 January 1970");
        }
    }

    Nanoseconds read(const Row& row)
    {
        const std::string_view timeCell = cellAt(row, time_);
        const std::string_view elapsedCell = cellAt(row, elapsed_);
        if (!first_ || timeCell != lastTime_ || elapsedCell != lastElapsed_) {
            last_ = read(timeCell, elapsedCell);
            lastTime_ = timeCell;
            lastElapsed_ = elapsedCell;
        }
        return last_;
    }

    /// False, with a note, for a metric whose values count from a start that the file no longer gives.
    bool canPlace(const Metric& metric)
    {
        if (elapsed_ || !holdsTimes(metric)) {
            return true;
        }
        notes_.add("origin", fmt::format("skipped {}, which needs the elapsed_s column", metric.id.text()));
        return false;
    }

    WallTime start() const { return first_ ? first_->time : WallTime(); }
    /// Without `elapsed_s`, the records count from their first time, whatever it is.
    Nanoseconds startDoubt() const { return first_ && elapsed_ ? first_->resolution : Nanoseconds{0}; }

private:
    Nanoseconds read(std::string_view timeCell, std::string_view elapsedCell)
    {
        if (elapsed_ && isMissing(elapsedCell)) {
            throw BadRow("the row has no elapsed_s");
        }
        const Nanoseconds elapsed = elapsed_ ? readSeconds(elapsedCell, table_.decimalMark) : 0ms;
        if (!time_) {
            return elapsed;
        }
        const Stamp stamp = readTime(timeCell, table_.dateOrder);
        const auto time = std::chrono::round<std::chrono::milliseconds>(stamp.time);
        if (!first_) {
            noteFirstTime(stamp, timeCell, notes_);
            first_ = Stamp{time - elapsed, stamp.resolution};
        }
        if (!elapsed_) {
            return time - start();
        }
        if (std::chrono::abs(time - start() - elapsed) > first_->resolution + stamp.resolution + 1s) {
            throw BadRow(fmt::format("the time {} and elapsed_s {} give another start than the first row does. "
                                     "Keep each recording in a file of its own, or remove the column that is wrong",
                                     shown(bare(timeCell)), shown(bare(elapsedCell))));
        }
        return elapsed;
    }

    const Table& table_;
    Notes& notes_;
    Column time_;
    Column elapsed_;
    std::optional<Stamp> first_; ///< The start that the first row gives.
    std::string lastTime_;
    std::string lastElapsed_;
    Nanoseconds last_{};
};

class LongLayout final : public Layout {
public:
    LongLayout(const Table& table, Notes& notes) : table_(table), notes_(notes), clock_(table, notes)
    {
        std::string missing;
        for (std::size_t field = 0; field < names.size(); ++field) {
            columns_.at(field) = table.find(names.at(field));
            if (!columns_.at(field)) {
                missing.append(missing.empty() ? "" : ", ").append(names.at(field));
            }
        }
        if (!missing.empty()) {
            notes.add("columns", "these columns are missing, and are taken as empty: " + missing);
        }
    }

    Record read(const Row& row) override
    {
        requireFit(row, table_);
        const auto cell = [&](Field field) { return bare(cellAt(row, columns_.at(field))); };
        // A name may start or end with a space, unless the metric shows that this row's cells are padded.
        const bool padded = cell(MetricId) != cellAt(row, columns_[MetricId]);
        const auto text = [&](Field field) { return readText(padded ? cell(field) : cellAt(row, columns_.at(field))); };

        Record record{.time = clock_.read(row)};
        Entry entry{.subject = {.device = readText(cell(Device)), .part = readText(cell(Part))},
                    .processName = text(Process),
                    .threadName = text(Thread)};
        setTasks(entry.subject, readId(cell(ProcessId), table_.decimalMark), readId(cell(ThreadId), table_.decimalMark),
                 cell(Started), table_.decimalMark);
        const std::string id = folded(cell(MetricId));
        if (id.empty()) {
            throw BadRow("the row names no metric");
        }
        if (const auto* event = std::ranges::find(eventMetrics, id); event != eventMetrics.end()) {
            entry.kind = static_cast<Event::Kind>(event - eventMetrics.begin());
            if (entry.kind == Event::Kind::Marker && folded(entry.subject.part) == alertPart) {
                entry.kind = Event::Kind::Alert;
            }
            entry.text = text(Note);
        } else if (const Metric* known = resolveMetric(metrics_, id, cell(Unit))) {
            if (!clock_.canPlace(*known)) {
                return record;
            }
            requireUnit(cell(Unit), *known);
            entry.metric = known;
            entry.reading = isMissing(cell(Value))
                                ? readGap(text(Note))
                                : readValue(cell(Value), *known, readQualifier(cell(Note)), table_, notes_);
        } else {
            notes_.add("metric",
                       "skipped the unknown metric " + shown(id) +
                           ". To be read, it needs a plain id, one plain unit, and to be among the first 100");
            return record;
        }
        record.entries.push_back(std::move(entry));
        return record;
    }

    WallTime start() const override { return clock_.start(); }
    Nanoseconds startDoubt() const override { return clock_.startDoubt(); }

private:
    enum Field : std::uint8_t {
        Host,
        Device,
        ProcessId,
        Process,
        ThreadId,
        Thread,
        Started,
        Part,
        MetricId,
        Value,
        Unit,
        Note
    };
    static constexpr auto names = std::to_array<std::string_view>(
        {"host", "device", "pid", "process", "tid", "thread", "started_s", "part", "metric", "value", "unit", "note"});

    Qualifier readQualifier(std::string_view note)
    {
        const auto qualifier = qualifierNamed(folded(note));
        if (!qualifier && !isMissing(note)) {
            notes_.add("note", "left out the note " + shown(note));
        }
        return qualifier.value_or(Qualifier::None);
    }

    Reading readGap(std::string_view note)
    {
        const auto colon = std::min(note.find(':'), note.size());
        if (const auto reason = gapReasonNamed(folded(note.substr(0, colon)))) {
            note.remove_prefix(std::min(colon + 1, note.size()));
            return Gap::decode(*reason, std::string(note.substr(note.starts_with(' ') ? 1 : 0)));
        }
        notes_.add("value", "the row has neither a value nor a reason, and is read as a gap");
        return Gap{GapReason::Failed, "the imported file has no value", {}};
    }

    const Table& table_;
    Notes& notes_;
    Clock clock_;
    std::array<Column, names.size()> columns_;
    ForeignMetrics metrics_;
};

/// Takes `word` or `"some \"quoted\" words\x0a"` off the front of `text`.
std::string takeHeadingValue(std::string_view& text)
{
    std::string value;
    bool quoted = false;
    for (; !text.empty() && (quoted || text.front() != ' '); text.remove_prefix(1)) {
        const bool escape = quoted && text.front() == '\\' && text.size() > 1;
        const auto byte = escape && text.size() > 3 && text[1] == 'x' ? parseNumber<std::uint8_t>(text.substr(2, 2), 16)
                                                                      : std::nullopt;
        if (escape) {
            value += byte ? static_cast<char>(*byte) : text[1];
            text.remove_prefix(byte ? 3 : 1);
        } else if (text.front() == '"') {
            quoted = !quoted;
        } else {
            value += text.front();
        }
    }
    return value;
}

/// What follows the metric in a heading of the wide CSV, by the names of the long one's columns.
std::map<std::string, std::string> headingCells(const std::string_view heading, const Metric& metric)
{
    std::string_view rest = heading.ends_with(']') ? heading.substr(0, heading.rfind('[')) : heading;
    rest.remove_prefix(metric.id.text().size());
    std::map<std::string, std::string> cells;
    for (const char* name : {"host", "device", "pid", "process", "tid", "thread", "started_s", "part"}) {
        cells[name] = {};
    }
    while (!(rest = bare(rest)).empty()) {
        const auto equals = rest.find('=');
        const auto cell = cells.find(folded(rest.substr(0, equals)));
        if (equals == std::string_view::npos || cell == cells.end()) {
            throw BadRow(fmt::format("cannot read {} in the heading {}", shown(rest), shown(heading)));
        }
        rest.remove_prefix(equals + 1);
        cell->second = takeHeadingValue(rest);
    }
    return cells;
}

const Metric* resolveHeading(ForeignMetrics& metrics, std::string_view heading)
{
    return resolveMetric(metrics, headingId(heading), columnUnit(heading));
}

/// The host and the series of a heading that starts with a metric.
std::pair<std::string, Entry> readHeading(const std::string_view heading, const Metric& metric)
{
    requireUnit(columnUnit(heading), metric);
    auto cells = headingCells(heading, metric);
    Entry entry{.metric = &metric,
                .subject = {.device = cells["device"], .part = cells["part"]},
                .processName = cells["process"],
                .threadName = cells["thread"]};
    const char mark = cells["started_s"].find(',') == std::string::npos ? '.' : ',';
    setTasks(entry.subject, readId(cells["pid"], mark), readId(cells["tid"], mark), cells["started_s"], mark);
    return {std::move(cells["host"]), std::move(entry)};
}

/// Most columns of a long recording are empty in any one row, so a heading is kept parsed only while it has values.
class WideLayout final : public Layout {
public:
    WideLayout(const Table& table, const std::string& host, Notes& notes)
        : table_(table), notes_(notes), clock_(table, notes), columns_(table.hostColumns.at(host))
    {
        entries_.resize(columns_.size());
    }

    Record read(const Row& row) override
    {
        requireFit(row, table_);
        Record record{.time = clock_.read(row)};
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            std::unique_ptr<Entry>& entry = entries_[index];
            const std::string_view cell = cellAt(row, columns_[index]);
            if (cell.empty() || isMissing(cell)) {
                entry = nullptr;
                continue;
            }
            if (!entry) {
                const std::string_view heading = bare(table_.headings[columns_[index]]);
                const Metric* named = resolveHeading(metrics_, heading);
                if (named == nullptr) {
                    throw BadRow("too many unknown metrics are in use to read " + shown(heading));
                }
                entry = std::make_unique<Entry>(readHeading(heading, *named).second);
            }
            if (clock_.canPlace(*entry->metric)) {
                record.entries.emplace_back(*entry).reading =
                    readValue(cell, *entry->metric, Qualifier::None, table_, notes_);
            }
        }
        return record;
    }

    WallTime start() const override { return clock_.start(); }
    Nanoseconds startDoubt() const override { return clock_.startDoubt(); }

private:
    const Table& table_;
    Notes& notes_;
    Clock clock_;
    const std::vector<std::size_t>& columns_;
    std::vector<std::unique_ptr<Entry>> entries_; ///< For each of those.
    ForeignMetrics metrics_;
};

} // namespace

std::unique_ptr<Layout> makeLongLayout(const Table& table, Notes& notes)
{
    return std::make_unique<LongLayout>(table, notes);
}

std::unique_ptr<Layout> makeWideLayout(const Table& table, const std::string& host, Notes& notes)
{
    return std::make_unique<WideLayout>(table, host, notes);
}

std::map<std::string, std::vector<std::size_t>> findHostColumns(const Table& table, Notes& notes)
{
    std::map<std::string, std::vector<std::size_t>> hosts;
    std::unordered_set<std::string> seen;
    ForeignMetrics metrics;
    for (std::size_t column = 0; column < table.headings.size(); ++column) {
        const std::string_view heading = bare(table.headings[column]);
        if (const Metric* named = resolveHeading(metrics, heading)) {
            const auto [host, entry] = readHeading(heading, *named);
            const auto& [device, process, thread, part] = entry.subject;
            const auto started = (thread ? thread : process).started.count();
            if (!seen.insert(fmt::format("{1} {2} {3} {4}{0}{5}{0}{6}{0}{7}", '\0', entry.metric->id.text(), process.id,
                                         thread.id, started, host, device, part))
                     .second) {
                throw BadRow("two columns hold the series " + shown(heading) + ". Remove one");
            }
            hosts[host].push_back(column);
        } else if (const auto name = columnName(heading); !name.empty() && name != "time" && name != "elapsed_s") {
            notes.add("column", "skipped the column " + shown(heading) + ", which names no known metric");
        }
    }
    if (hosts.empty()) {
        throw BadRow("no column names a metric, as in \"cpu.utilization [%]\"");
    }
    return hosts;
}

} // namespace loadline::importing
