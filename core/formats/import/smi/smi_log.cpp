#include "core/formats/import/smi/smi_log.h"

#include "core/formats/import/script_lines.h"
#include "core/formats/import/smi/smi_log_parser.h"
#include "core/formats/import/smi/smi_polls.h"
#include "core/formats/import/text/numbers.h"
#include "core/formats/import/text/text_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;

/// Removes the control sequences (ECMA-48) that colour text and move the cursor.
void removeEscapes(std::string& text)
{
    auto out = text.find('\x1b');
    if (out == std::string::npos) {
        return;
    }
    for (std::size_t in = out; in < text.size(); ++in) {
        if (text[in] == '\x1b' && text[in + 1] == '[') {
            for (in += 2; in < text.size() && text[in] >= ' ' && text[in] < '@';) {
                ++in;
            }
        } else {
            text[out++] = text[in];
        }
    }
    text.resize(out);
}

/// Undoes what a terminal, or a web page that the text was copied from, has added.
void cleanLine(std::string& text)
{
    removeEscapes(text);
    constexpr std::string_view noBreakSpace = "\u00A0";
    for (auto at = text.find(noBreakSpace); at != std::string::npos; at = text.find(noBreakSpace, at)) {
        text.replace(at, noBreakSpace.size(), 1, ' ');
    }
}

/// Takes a label off the front of `line`, and returns the host that it names: " 3: " of `srun --label`, "node7: " of
/// pdsh and clush, "web-1  | " of docker compose or "[1,3]<stdout>:" of `mpirun --tag-output`. Empty if there is none.
std::string takeHostLabel(std::string_view& line)
{
    constexpr auto npos = std::string_view::npos;
    const std::string_view front = line.substr(0, 96);
    const auto start = std::min(front.find_first_not_of(' '), front.size());
    const auto end = std::min(front.find_first_of(":<| ", start), front.size());
    const std::string_view name = front.substr(start, end - start);
    const std::string_view rest = line.substr(end);
    if (rest.starts_with("<stdout>:") && name.ends_with(']') && name.find(',') != npos) {
        line = rest.substr(9);
        return fmt::format("task {}", name.substr(name.find(',') + 1, name.size() - name.find(',') - 2));
    }
    const auto mark = rest.starts_with(':') ? 0 : rest.find_first_not_of(' ');
    if (name.empty() || mark == npos || rest[mark] != (mark == 0 ? ':' : '|') ||
        (mark + 1 < rest.size() && rest[mark + 1] != ' ')) {
        return {};
    }
    // Other numbers are times.
    const auto task = name.size() <= 5 ? parseIndex(name) : std::nullopt;
    if (!task && name.find_first_not_of("0123456789.-_T[]") == npos && std::ranges::count(name, '.') != 3) {
        return {};
    }
    line = rest.substr(std::min(mark + 2, rest.size()));
    return task ? fmt::format("task {}", *task) : std::string(name);
}

/// The date and time of day that `line` starts with, if the date is like 01/03/2026.
std::string_view findLeadingTime(std::string_view line)
{
    line = withoutOrnaments(line.substr(0, 48));
    const auto colon = line.find(':');
    const bool fits = colon != std::string_view::npos && isDigit(line.front()) && line.find_first_of("/-") <= 2;
    return fits ? line.substr(0, colon + 3) : std::string_view();
}

/// As in a CSV, a day past the 12th decides, or else a midnight.
DateOrder findDateOrder(ByteSource& bytes, std::uint64_t size, bool labelled)
{
    TextReader reader(bytes, size);
    DateOrder byMidnight = DateOrder::Unknown;
    std::string before;
    for (Line line; reader.nextLine(line);) {
        std::string_view text = line.text;
        if (labelled) {
            takeHostLabel(text);
        }
        if (const std::string_view time = findLeadingTime(text); !time.empty() && time != before) {
            if (const DateOrder order = provenDateOrder(time); order != DateOrder::Unknown) {
                return order;
            }
            byMidnight = byMidnight != DateOrder::Unknown ? byMidnight : midnightDateOrder(before, time);
            before = time;
        }
    }
    return byMidnight;
}

/// Gives the polls of one host their times.
class PollTimer {
public:
    PollTimer(bool tables, Notes& notes) : tables_(tables), notes_(notes) {}

    /// Appends the polls that are ready to `ready`. Throws BadRow.
    void add(Poll poll, std::deque<Poll>& ready)
    {
        notes_.moveTo(poll.line);
        if (poll.stamp && undated_ && !start_) { // The top of the log was cut off.
            notes_.moveTo(held_.front().line);
            noteNoTime();
            held_.clear();
            clock_ = {};
            last_.reset();
            undated_ = false;
            notes_.moveTo(poll.line);
        }
        if (!settleStamp(poll)) {
            return;
        }
        const WallTime time = clock_.advance(*poll.stamp, poll.timeText, notes_);
        if (time != heldTime_) {
            release(time - heldTime_, ready);
        }
        heldTime_ = time;
        heldRecords_ += poll.records.size() + 1;
        if (held_.size() == 1000 || heldRecords_ > 100'000) {
            throw BadRow("more than the limit of 1,000 polls or 100,000 rows have the time " + shown(poll.timeText));
        }
        held_.push_back(std::move(poll));
    }

    void finish(std::deque<Poll>& ready) { release(1s, ready); }
    WallTime start() const { return start_.value_or(WallTime()); }

private:
    /// The default of `nvidia-smi -l`, or of dmon and pmon.
    Nanoseconds defaultPeriod() const { return tables_ ? 5s : 1s; }

    void noteNoTime() { notes_.add("undated", "skipped readings that have lost their time"); }

    /// False if the poll has no place in time.
    bool settleStamp(Poll& poll)
    {
        undated_ = undated_ || (!poll.stamp && !last_);
        if (!poll.stamp && tables_ && !undated_) {
            noteNoTime();
            return false;
        }
        if (!poll.stamp || undated_) {
            poll.stamp = Stamp{last_.value_or(WallTime()) + defaultPeriod(), 1s, true};
            if (!undated_) {
                noteCounting();
            }
        } else if (!last_) {
            noteFirstTime(*poll.stamp, poll.timeText, notes_);
        } else if (poll.stamp->time < *last_ && *last_ - poll.stamp->time <= 1min) {
            notes_.add("order",
                       "skipped the readings of " + shown(poll.timeText) +
                           ", which come after later ones. Keep the log of each machine or task in a file of its own");
            return false;
        }
        last_ = poll.stamp->time;
        return true;
    }

    void noteCounting()
    {
        noteAssumedPeriod(defaultPeriod(), !undated_,
                          tables_ ? "Keep the line with the date above each table"
                                  : "That is the default period; with -o DT, nvidia-smi writes the times",
                          notes_);
    }

    /// nvidia-smi gives whole seconds, so the polls of one second share it evenly.
    void release(Nanoseconds untilNext, std::deque<Poll>& ready)
    {
        const std::size_t line = notes_.line();
        for (std::size_t position = 0; position < held_.size(); ++position) {
            Poll& poll = held_[position];
            notes_.moveTo(poll.line);
            if (undated_) {
                noteCounting();
            } else if (position == 1) {
                notes_.add("second", "several polls have the time " + shown(poll.timeText) +
                                         ", and are spread over that second as the polls of one machine");
            }
            start_ = start_.value_or(heldTime_);
            const auto offset = std::chrono::floor<std::chrono::milliseconds>(
                std::min<Nanoseconds>(untilNext, 1s) * static_cast<int>(position) / static_cast<int>(held_.size()));
            for (Record& record : poll.records) {
                record.time = heldTime_ - *start_ + offset;
            }
            ready.push_back(std::move(poll));
        }
        held_.clear();
        heldRecords_ = 0;
        notes_.moveTo(line);
    }

    bool tables_;
    Notes& notes_;
    PollClock clock_;
    bool undated_ = false;         ///< The first poll had no time, so all are counted.
    std::optional<WallTime> last_; ///< As the log gives it.
    std::optional<WallTime> start_;
    std::vector<Poll> held_; ///< Those at `heldTime_`.
    std::size_t heldRecords_ = 0;
    WallTime heldTime_;
};

class SmiLogPass final : public RecordSource {
public:
    SmiLogPass(ByteSource& bytes, std::uint64_t size, const SmiLog& log, Notes& notes, std::optional<std::string> only)
        : reader_(bytes, size), log_(log), notes_(notes), only_(std::move(only))
    {
        if (log.otherKindAt != 0) {
            notes.moveTo(log.otherKindAt);
            notes.add("kind", log.header.empty() ? "read only the tables, and not the rows of dmon or pmon"
                                                 : "read only the rows of dmon or pmon, and not the tables");
        }
    }

    std::optional<Record> next() override
    {
        for (;;) {
            if (!ready_.empty() && position_ < ready_.front().records.size()) {
                notes_.moveTo(ready_.front().line);
                return std::move(ready_.front().records[position_++]);
            }
            if (!ready_.empty()) {
                ready_.pop_front();
                position_ = 0;
            } else if (!readLine() && !finishHost()) {
                return std::nullopt;
            }
        }
    }

    const std::string& host() const override { return current_->first; }
    WallTime startOf(const std::string& host) const override { return hosts_.at(host).timer.start(); }
    double progress() const override { return reader_.progress(); }

private:
    struct Host {
        std::unique_ptr<SmiLogParser> parser;
        PollTimer timer;
        bool polled = false;
    };
    using Hosts = std::map<std::string, Host>;

    bool readLine()
    {
        const std::size_t before = line_.number;
        if (unfinished_ || !reader_.nextLine(line_)) {
            return false;
        }
        notes_.moveTo(line_.number);
        cleanLine(line_.text);
        std::string_view text = line_.text;
        if (log_.labelled) {
            // What follows a carriage return has no label of its own.
            if (std::string name = takeHostLabel(text); !name.empty() || line_.number != before) {
                name_ = std::move(name);
            }
        }
        if (!only_ || name_ == *only_) {
            selectHost();
            add(current_->second.parser->read(text, line_.terminated));
        }
        return true;
    }

    void selectHost()
    {
        if (!hosts_.empty() && current_->first == name_) {
            return;
        }
        current_ = hosts_.find(name_);
        if (current_ == hosts_.end()) {
            if (hosts_.size() == 16'384) {
                throw BadRow("the lines have more than the limit of 16,384 labels");
            }
            const bool tables = log_.header.empty();
            auto parser = tables ? makeTableParser(log_.dateOrder, notes_)
                                 : makeMonitorParser(log_.header, log_.dateOrder, notes_);
            current_ = hosts_.emplace(name_, Host{std::move(parser), PollTimer(tables, notes_)}).first;
        }
    }

    void add(std::optional<Poll> poll)
    {
        if (poll && !poll->records.empty()) {
            if (!std::exchange(current_->second.polled, true) && ++polledHosts_ > 1024) {
                throw BadRow("the file has more than the limit of 1,024 hosts");
            }
            // A poll of pmon that lists no process still has a record, which marks its time.
            std::erase_if(poll->records, [](const Record& record) { return record.entries.empty(); });
            poll->records.resize(std::max<std::size_t>(poll->records.size(), 1));
            current_->second.timer.add(std::move(*poll), ready_);
        }
    }

    bool finishHost()
    {
        current_ = unfinished_.value_or(hosts_.begin());
        if (current_ == hosts_.end()) {
            return false;
        }
        unfinished_ = std::next(current_);
        notes_.moveTo(line_.number);
        add(current_->second.parser->finish());
        current_->second.timer.finish(ready_);
        return true;
    }

    TextReader reader_;
    const SmiLog& log_;
    Notes& notes_;
    std::optional<std::string> only_;
    Line line_;
    std::string name_; ///< Of the line's host.
    Hosts hosts_;
    std::size_t polledHosts_ = 0;
    Hosts::iterator current_;
    std::optional<Hosts::iterator> unfinished_; ///< After the last line.
    std::deque<Poll> ready_;                    ///< Of the current host.
    std::size_t position_ = 0;                  ///< In the first of them.
};

} // namespace

std::optional<SmiLog> findSmiLog(ByteSource& bytes, std::uint64_t size, std::string_view columns)
{
    if (const std::string header = fmt::format("#{}", columns); isMonitorHeader(header)) {
        return SmiLog{.header = header};
    }
    constexpr std::uint64_t maxSearched = std::uint64_t{40} << 20; // It keeps the refusal of a huge file quick.
    constexpr std::size_t enough = 8;
    TextReader reader(bytes, std::min(size, maxSearched));
    SmiLog log;
    std::vector<std::size_t> banners;
    std::vector<std::size_t> headers;
    std::size_t labels = 0;
    bool needsOrder = false;
    for (Line line; std::max(banners.size(), headers.size()) < enough && reader.nextLine(line);) {
        cleanLine(line.text);
        std::string_view text = line.text;
        const bool labelled = !takeHostLabel(text).empty() && isTableBanner(text) == isTableBanner(line.text);
        text = labelled ? text : line.text;
        needsOrder = needsOrder || !findLeadingTime(text).empty();
        if (isTableBanner(text)) {
            banners.push_back(line.number);
        } else if (isMonitorHeader(text)) {
            log.header = headers.empty() ? text : log.header;
            headers.push_back(line.number);
        } else {
            continue;
        }
        labels += labelled ? 1 : 0;
    }
    if (banners.empty() && headers.empty()) {
        return std::nullopt;
    }
    // A job's "Loading: " with no line break is no label.
    log.labelled = 2 * labels > banners.size() + headers.size();
    log.dateOrder = needsOrder ? findDateOrder(bytes, size, log.labelled) : DateOrder::Unknown;
    log.sparse = headers.empty() && banners.size() <= 2;
    const bool tables = headers.empty() || (banners.size() > 2 && banners.size() + 1 >= headers.size());
    const auto& other = tables ? headers : banners;
    log.header = tables ? "" : log.header;
    log.otherKindAt = other.empty() ? 0 : other.front();
    return log;
}

std::unique_ptr<RecordSource> readSmiLog(ByteSource& bytes, std::uint64_t size, const SmiLog& log, Notes& notes,
                                         std::optional<std::string> only)
{
    return std::make_unique<SmiLogPass>(bytes, size, log, notes, std::move(only));
}

} // namespace loadline::importing
