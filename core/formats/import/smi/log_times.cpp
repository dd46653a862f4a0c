#include "core/formats/import/smi/log_times.h"

#include "core/formats/import/script_lines.h"
#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;

bool startsWithTimeOfDay(std::string_view text)
{
    return std::ranges::count(text.substr(0, 8), ':') == 2;
}

} // namespace

std::optional<Stamp> LogTimes::read(std::string_view text)
{
    if (last_ && text == lastText_) {
        return last_;
    }
    if (text.size() > 80) {
        return std::nullopt;
    }
    const std::string_view time = withoutOrnaments(text);
    std::optional<Stamp> stamp;
    if (startsWithTimeOfDay(time)) {
        // A job's "Elapsed: 00:10:00" is no time of day.
        stamp = text.find(": ") > text.find(time) ? readTimeOfDay(time) : std::nullopt;
    } else if (stamp = parseTime(time, order_); stamp && stamp->needsOrder && order_ == DateOrder::Unknown) {
        if (!notes_.all().contains("date") && time.find(':') != std::string_view::npos) {
            notes_.add("date", "no date in the file shows whether the day or the month comes first in " + shown(time) +
                                   ", so the day is taken to");
        }
    } else if (!stamp) {
        stamp = readWithoutYear(time);
    }
    if (!stamp || (!stamp->zoned && time.find(':') == std::string_view::npos)) {
        return std::nullopt;
    }
    last_ = stamp;
    lastText_ = text;
    return stamp;
}

std::optional<Stamp> LogTimes::readTimeOfDay(std::string_view text)
{
    auto stamp = parseTime(fmt::format("1970-01-01 {}", text), order_);
    if (stamp && last_) {
        // Summer time sets the clock back an hour at most. After a time in UTC, the local clock may be hours behind.
        const WallTime earliest = last_->time - (last_->zoned ? 12h : 1h);
        stamp->time += std::chrono::ceil<std::chrono::days>(earliest - stamp->time);
    } else if (stamp) {
        notes_.add("date", "the times have no date, so the log is taken to start on 1 January 1970");
    }
    return stamp;
}

/// As ts(1) and syslog write it: "Mar 05 23:59:50".
std::optional<Stamp> LogTimes::readWithoutYear(std::string_view text)
{
    if (text.empty() || isDigit(text.front()) || text.find(':') == std::string_view::npos) {
        return std::nullopt;
    }
    const WallTime before = last_ ? last_->time : WallTime();
    const int year =
        static_cast<int>(std::chrono::year_month_day(std::chrono::floor<std::chrono::days>(before)).year());
    auto stamp = parseTime(fmt::format("{} {}", text, year), order_);
    if (stamp && before - stamp->time > std::chrono::days(183)) {
        stamp = parseTime(fmt::format("{} {}", text, year + 1), order_);
    }
    if (stamp && !last_) {
        notes_.add("date", "the times have no year, so the log is taken to start in 1970");
    }
    return stamp;
}

ColumnTimes::Kind ColumnTimes::kindOf(std::string_view first)
{
    if (startsWithTimeOfDay(first)) {
        return Kind::TimeOfDay;
    }
    // From five digits on, a number can be a spreadsheet's count of days.
    const auto digits = std::min(first.find_first_not_of("0123456789"), first.size());
    const bool number = first.find_first_not_of("0123456789", digits + 1) == std::string_view::npos &&
                        (digits == first.size() || first[digits] == '.' || first[digits] == ',');
    return number && digits > 0 && digits < 5 ? Kind::Elapsed : Kind::Dated;
}

Stamp ColumnTimes::read(std::string_view cell)
{
    cell = bare(cell);
    const bool first = !kind_;
    kind_ = first ? kindOf(cell) : kind_;
    if (kind_ == Kind::Elapsed) {
        if (first) {
            notes_.add("date", "the times are taken as seconds since the start, and that as 1 January 1970");
        }
        const Number number = readNumber(cell, table_.decimalMark);
        if (!number.unit.empty() || number.step > 1 || number.value < 0 || number.value > 1e9) {
            throw BadRow(shown(cell) + " is not a number of seconds, as the first time is");
        }
        const auto time = std::chrono::round<Nanoseconds>(std::chrono::duration<double>(number.value));
        return {WallTime(time), cell.find_first_of(".,") == std::string_view::npos ? 1s : 1ms, true};
    }
    const auto timeOfDay = kind_ == Kind::TimeOfDay ? timesOfDay_.read(cell) : std::nullopt;
    const Stamp stamp = timeOfDay ? *timeOfDay : readTime(cell, table_.dateOrder);
    if (first) {
        noteFirstTime(stamp, cell, notes_);
    }
    return stamp;
}

} // namespace loadline::importing
