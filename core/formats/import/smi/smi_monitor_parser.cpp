// `nvidia-smi dmon` and `pmon`, with spaces or, after --format csv, commas between the cells:
//
//   #Date       Time         gpu         pid   type     sm    mem     fb    command
//   #YYYYMMDD   HH:MM:SS     Idx           #    C/G      %      %     MB    name
//    20260101   10:00:00       0        4121     C      10      5   4000    python

#include "core/formats/import/script_lines.h"
#include "core/formats/import/smi/log_times.h"
#include "core/formats/import/smi/smi_fields.h"
#include "core/formats/import/smi/smi_log_parser.h"
#include "core/formats/import/smi/smi_polls.h"
#include "core/formats/import/text/numbers.h"

#include <algorithm>
#include <span>
#include <utility>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;
using Words = std::span<const std::string_view>;

constexpr std::size_t maxMonitorLine = 2048;

struct MonitorHeader {
    std::size_t prefix = 0; ///< Words that another program has put before each line.
    std::vector<std::string> names;
};

std::optional<MonitorHeader> parseMonitorHeader(Words words)
{
    const auto isGpu = [](std::string_view word) { return word.size() <= 4 && folded(word).ends_with("gpu"); };
    if (std::ranges::none_of(words, isGpu)) {
        return std::nullopt;
    }
    const auto nameOf = [](std::string_view word) { return folded(word.substr(word.starts_with('#') ? 1 : 0)); };
    const auto mark = std::ranges::find_if(words, [](std::string_view word) { return word.starts_with('#'); });
    MonitorHeader header{.prefix = mark != words.end() ? static_cast<std::size_t>(mark - words.begin()) : 0};
    for (const std::string_view word : words.subspan(header.prefix)) {
        if (word != "#") {
            header.names.push_back(nameOf(word));
        }
    }
    auto name = header.names.begin();
    const auto take = [&](std::string_view wanted) {
        const bool found = name != header.names.end() && *name == wanted;
        name += found ? 1 : 0;
        return found;
    };
    take("date");
    take("time");
    if (!take("gpu")) {
        return std::nullopt;
    }
    const bool ofProcesses = take("pid") && take("type");
    const SmiOutput& output = ofProcesses ? smiPmon() : smiDmon();
    const auto known = std::count_if(name, header.names.end(), [&](const auto& each) { return output.find(each); });
    // Without the mark, a header of someone's own such as "gpu,mem,temp" would pass.
    const bool marked = mark != words.end() || std::ranges::count(header.names, "pwr") > 0 ||
                        std::ranges::count(header.names, "sm") > 0;
    const bool fits = ofProcesses ? header.names.back() == "command" : 3 * known >= header.names.end() - name;
    return known > 0 && marked && fits ? std::optional(std::move(header)) : std::nullopt;
}

bool isMonitorFigure(std::string_view word)
{
    const auto isNumeric = [](char c) { return isDigit(c) || c == '.'; };
    return isDigit(word.front()) ? std::ranges::all_of(word, isNumeric) : word == "-" || word == "N/A";
}

/// From the end of `first` to the end of `last`, which are parts of one line.
std::string_view textAfter(std::string_view first, std::string_view last)
{
    return {first.data() + first.size(), last.data() + last.size()};
}

bool isPadded(std::string_view text)
{
    return text.find("  ") != std::string_view::npos;
}

class MonitorParser final : public SmiLogParser {
public:
    MonitorParser(std::string_view header, DateOrder order, Notes& notes) : notes_(notes), times_(order, notes)
    {
        splitWords(header, true, words_);
        useHeader(parseMonitorHeader(words_).value());
    }

    std::optional<Poll> read(std::string_view line, bool terminated) override
    {
        line.remove_prefix(line.size() - std::min(line.size(), maxMonitorLine));
        splitWords(line, true, words_);
        if (words_.empty()) {
            return std::nullopt;
        }
        const std::size_t length = trimmed(line).size();
        if (const auto start = findRow()) {
            // The columns have fixed widths, so a whole row is as long as the one before.
            if (!terminated && poll_ && (length < rowLength_ || line.find(',') != std::string_view::npos)) {
                notes_.add("end", "skipped the last row, which seems cut short");
                return std::nullopt;
            }
            if (!fitsWidths(Words(words_).subspan(*start)) || (*start == 0 && !fitsMargin(line))) {
                notes_.add("damage",
                           "skipped " + shown(trimmed(line)) + ", which does not line up with the other rows");
                return std::nullopt;
            }
            rowLength_ = length;
            return readRow(*start);
        }
        if (auto header = parseMonitorHeader(words_)) {
            // A process list can change wholly from one run to the next.
            pollEnded_ = pollEnded_ || pid_ || header->names != header_.names;
            useHeader(std::move(*header));
        } else if (const auto stamp = readTimeLine(trimmed(line))) {
            announced_ = Poll{.stamp = stamp, .timeText = std::string(trimmed(line))};
            pollEnded_ = true;
        } else if (isPartOfRow(trimmed(line))) {
            notes_.add(terminated ? "damage" : "end",
                       "skipped " + shown(trimmed(line)) + ", which does not fit the header");
        }
        return std::nullopt;
    }

    std::optional<Poll> finish() override { return std::exchange(poll_, {}); }

private:
    struct Gpu {
        const DeviceInfo* device = nullptr;
        std::size_t position = 0; ///< In a poll.
    };

    Gpu addGpu(int index)
    {
        const DeviceInfo& device = devices_.add({.id = idOfGpuIndex(index), .driver = "nvidia", .index = index}, {});
        return gpus_.try_emplace(index, Gpu{&device, gpus_.size()}).first->second;
    }

    void useHeader(MonitorHeader header)
    {
        const bool changed = header.names != header_.names;
        header_ = std::move(header);
        if (changed) {
            SmiHeader columns(header_.names);
            date_ = columns.claim({"date"});
            time_ = columns.claim({"time"});
            gpu_ = columns.claim({"gpu"}).value();
            type_ = columns.claim({"type"});
            pid_ = type_ && header_.names.back() == "command" ? columns.claim({"pid"}) : std::nullopt;
            columns.claim({"command"});
            values_ = columns.claimValues(pid_ ? smiPmon() : smiDmon(), pid_.has_value());
            unnoted_ = std::move(columns);
            width_ = 0;
            margin_ = 0;
        }
        const Words names = Words(words_).last(header_.names.size());
        const std::string_view figures = figuresOf(names);
        headerWidth_ = isPadded(figures) ? figures.size() : 0;
    }

    bool fitsColumn(std::string_view word, std::size_t column) const
    {
        if (column == date_ || column == time_) {
            return isDigit(word.front()) && (word.find(':') != std::string_view::npos) == (column == time_);
        }
        return column == gpu_    ? parseIndex(word).has_value()
               : column == type_ ? word.find_first_not_of("CGMO+-") == std::string_view::npos
                                 : isMonitorFigure(word);
    }

    /// Where the log has better times, a time of day alone is a job's.
    std::optional<Stamp> readTimeLine(std::string_view line)
    {
        const bool dated = line.size() <= 80 && dateLine(Row{{std::string(line)}});
        hasDateLines_ = hasDateLines_ || dated;
        return dated || (!time_ && !hasDateLines_ && header_.prefix == 0) ? times_.read(line) : std::nullopt;
    }

    /// nvidia-smi writes whole numbers in columns of fixed widths, which neither a job's line of numbers nor a row that
    /// one has landed in will have. Nothing shows that in a log that has lost its padding.
    bool fitsWidths(Words row)
    {
        const std::string_view text = figuresOf(row);
        if (pid_ && row[*pid_] == "-") {
            return true;
        }
        const bool whole = text.find('.') == std::string_view::npos;
        if (text.size() == width_ || text.size() == headerWidth_ || (width_ == 0 && whole && isPadded(text))) {
            width_ = text.size();
            return true;
        }
        if (width_ == 0) {
            return headerWidth_ == 0 || whole || isPadded(text);
        }
        const auto overflows = [](std::string_view word) { return word.size() >= 6 && *(word.data() - 2) != ' '; };
        const Words figures = row.first(fixedColumns()).subspan(gpu_ + 1);
        return whole && isPadded(text) && text.size() > width_ && std::ranges::any_of(figures, overflows);
    }

    /// The same for the text up to the GPU's index, which is also aligned to the right.
    bool fitsMargin(std::string_view line)
    {
        const auto end = static_cast<std::size_t>(words_[gpu_].data() - line.data()) + words_[gpu_].size();
        if (margin_ == 0 || gpus_.contains(*parseIndex(words_[gpu_]))) {
            margin_ = margin_ == 0 && width_ != 0 && line.starts_with(' ') ? end : margin_;
            return true;
        }
        return end == margin_;
    }

    /// A command can be any number of words.
    std::size_t fixedColumns() const { return header_.names.size() - (pid_ ? 1 : 0); }
    /// What follows the GPU's index in a row or the header, up to the command.
    std::string_view figuresOf(Words row) const { return textAfter(row[gpu_], row[fixedColumns() - 1]); }

    /// Of a row that is torn in two, one part or the other is.
    bool isPartOfRow(std::string_view line) const
    {
        const bool starts = words_.size() > header_.prefix + gpu_ + 1 && fitsColumn(words_[header_.prefix], 0) &&
                            fitsColumn(words_[header_.prefix + gpu_], gpu_) &&
                            isMonitorFigure(words_[header_.prefix + gpu_ + 1]);
        const auto figures = static_cast<std::size_t>(std::ranges::count_if(words_, isMonitorFigure));
        return starts || (isPadded(line) && figures > 0 && figures + 3 >= fixedColumns() - gpu_);
    }

    /// A job's own line can end in a few numbers too.
    bool isRowAfterText(std::size_t start) const
    {
        return !isMonitorFigure(words_[start - 1]) &&
               (time_ || pid_ || gpus_.contains(parseIndex(words_[start + gpu_]).value_or(-1)));
    }

    /// The word at which a row starts. A progress bar, which ends no line, may stand before it.
    std::optional<std::size_t> findRow() const
    {
        const std::size_t fixed = fixedColumns();
        if (words_.size() < fixed) {
            return std::nullopt;
        }
        const std::size_t last = words_.size() - fixed;
        for (std::size_t start = pid_ ? 0 : last; start <= last; ++start) {
            std::size_t column = 0;
            while (column < fixed && fitsColumn(words_[start + column], column)) {
                ++column;
            }
            if (column == fixed && (start == 0 || start == header_.prefix || isRowAfterText(start))) {
                return start;
            }
        }
        return std::nullopt;
    }

    std::optional<Poll> readRow(std::size_t start)
    {
        const Words row = Words(words_).subspan(start);
        const int index = *parseIndex(row[gpu_]);
        const TaskId process{pid_ ? parseIndex(row[*pid_]).value_or(0) : 0};
        const auto known = gpus_.find(index);
        const std::string id = known != gpus_.end() ? known->second.device->id : idOfGpuIndex(index);
        const std::optional<Stamp> before = stamp_;
        Record record;
        try {
            readClock(row);
            readValues(row, id, process, record);
        } catch (const BadRow& problem) {
            stamp_ = before;
            notes_.add("damage", std::string("skipped a row: ") + problem.what());
            return std::nullopt;
        }
        if (unnoted_) {
            std::exchange(unnoted_, {})->noteUnused(notes_);
        }
        const Gpu gpu = known != gpus_.end() ? known->second : addGpu(index);
        record.device = gpu.device;

        // Each poll goes through the GPUs in the same order, and may take some time for each. pmon gives a GPU with no
        // process one row of dashes.
        const std::size_t position = gpu.position;
        const Nanoseconds step = stamp_ && before ? std::chrono::abs(stamp_->time - before->time) : 0s;
        const bool late = std::exchange(pollEnded_, false) || position < position_ || step > 1s ||
                          (position == position_ && (step > 0s || !process || !hadProcess_));
        position_ = position;
        hadProcess_ = static_cast<bool>(process);
        std::optional<Poll> closed;
        if (members_.add(gpu.device, process.id, late)) {
            closed = std::exchange(poll_, beginPoll(Words(words_).first(start)));
        }
        addToPoll(*poll_, std::move(record));
        return closed;
    }

    void readValues(Words row, const std::string& device, TaskId process, Record& record) const
    {
        if (pid_ && !process) {
            return;
        }
        std::string_view name;
        if (pid_ && row.size() >= header_.names.size()) {
            name = {row[header_.names.size() - 1].data(), row.back().data() + row.back().size()};
        }
        record.entries.reserve(values_.size());
        for (const SmiColumn& column : values_) {
            column.add(record, column.read(row[column.index], '.'), device, process, name == "-" ? "" : name);
        }
    }

    /// Sets `stamp_` to the row's own time. Throws BadRow.
    void readClock(Words row)
    {
        if (!time_) {
            stamp_.reset();
            return;
        }
        const std::string_view date = date_ ? row[*date_] : "";
        if (stamp_ && timeText_.starts_with(date) && timeText_.ends_with(row[*time_]) &&
            timeText_.size() == row[*time_].size() + (date_ ? date.size() + 1 : 0)) {
            return;
        }
        std::string text = std::string(date).append(date_ ? " " : "").append(row[*time_]);
        stamp_ = date_ ? parseTime(text, DateOrder::Unknown) : times_.read(text);
        if (!stamp_) {
            throw BadRow(shown(text) + " is not a date and time");
        }
        timeText_ = std::move(text);
    }

    /// The time is the row's own, else one that `ts` or `docker logs -t` put before it, else that of a `date` line.
    Poll beginPoll(Words prefix)
    {
        Poll poll = std::exchange(announced_, {});
        poll.line = notes_.line();
        if (stamp_) {
            poll.stamp = stamp_;
            poll.timeText = timeText_;
        } else if (!prefix.empty()) {
            const std::string_view text(prefix.front().data(), prefix.back().data() + prefix.back().size());
            if (const auto stamp = times_.read(text)) {
                poll.stamp = stamp;
                poll.timeText = text;
            }
        }
        return poll;
    }

    Notes& notes_;
    MonitorHeader header_;
    std::optional<SmiHeader> unnoted_; ///< Until the header has had a row.
    std::optional<std::size_t> date_, time_, pid_, type_;
    std::size_t gpu_ = 0;
    std::vector<SmiColumn> values_;
    std::vector<std::string_view> words_;
    std::size_t rowLength_ = 0;
    std::size_t width_ = 0; ///< Of figuresOf() the rows, if they are padded.
    std::size_t margin_ = 0;
    std::size_t headerWidth_ = 0; ///< The same of the header, which not every driver lines up with them.

    LogTimes times_;
    bool hasDateLines_ = false;
    std::optional<Stamp> stamp_; ///< Of the last row.
    std::string timeText_;
    Poll announced_; ///< By a line that is only a time.

    DeviceList devices_;
    std::map<int, Gpu> gpus_; ///< By index.
    std::size_t position_ = 0;
    bool hadProcess_ = false;
    bool pollEnded_ = false;
    PollMembers members_;
    std::optional<Poll> poll_;
};

} // namespace

bool isMonitorHeader(std::string_view line)
{
    if (line.size() > maxMonitorLine) {
        return false;
    }
    std::vector<std::string_view> words;
    splitWords(line, true, words);
    return parseMonitorHeader(words).has_value();
}

std::unique_ptr<SmiLogParser> makeMonitorParser(std::string_view header, DateOrder order, Notes& notes)
{
    return std::make_unique<MonitorParser>(header, order, notes);
}

} // namespace loadline::importing
