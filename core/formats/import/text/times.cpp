#include "core/formats/import/text/times.h"

#include "core/formats/import/text/numbers.h"
#include "core/formats/import/text/problems.h"

// date then reads English names, whatever the user's locale.
#define ONLY_C_LOCALE 1
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized" // See takeClock().
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <array>
#include <istream>

namespace loadline::importing {
namespace {

using namespace std::chrono;

constexpr std::string_view digits = "0123456789";

std::string_view takeDigits(std::string_view& text)
{
    const auto end = std::ranges::find_if_not(text, isDigit);
    const std::string_view taken(text.begin(), end);
    text.remove_prefix(taken.size());
    return taken;
}

/// Takes the first of `prefixes` that `text` starts with.
bool takeAny(std::string_view& text, std::initializer_list<std::string_view> prefixes)
{
    const auto* found = std::ranges::find_if(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
    text.remove_prefix(found == prefixes.end() ? 0 : found->size());
    return found != prefixes.end();
}

void skipAll(std::string_view& text, std::initializer_list<std::string_view> fillers)
{
    while (takeAny(text, fillers)) {
    }
}

/// Adds the decimals of a `unit` that `text` starts with, if any. date would not say how many there are.
void takeFraction(std::string_view& text, Nanoseconds unit, Stamp& stamp)
{
    stamp.resolution = unit;
    if (takeAny(text, {".", ","})) {
        for (const char digit : takeDigits(text)) {
            stamp.resolution /= 10;
            stamp.time += stamp.resolution * (digit - '0');
        }
    }
}

/// Unix time in seconds down to nanoseconds, or a spreadsheet's count of days. From 1982 to 2096, their ranges are
/// apart.
std::optional<Stamp> parseCount(std::string_view text)
{
    const auto count = parseNumber<std::int64_t>(takeDigits(text)).value_or(0);
    constexpr std::int64_t spreadsheetDaysTo1970 = 25'569;
    Stamp stamp;
    if (count >= 30'000 && count < 72'000) {
        stamp.time += days(count - spreadsheetDaysTo1970);
        takeFraction(text, days(1), stamp);
    }
    for (const Nanoseconds unit : std::to_array<Nanoseconds>({1s, 1ms, 1us, 1ns})) {
        if (count >= 400'000'000s / unit && count < 4'000'000'000s / unit) {
            stamp = {.time = WallTime(count * unit), .zoned = true};
            takeFraction(text, unit, stamp);
        }
    }
    return text.empty() && stamp.time != WallTime() ? std::optional(stamp) : std::nullopt;
}

using TimeFields = date::fields<seconds>;

/// Takes what fits a format of date::from_stream() off the front of `text`.
std::optional<TimeFields> takeFormat(std::string_view& text, const char* format)
{
    struct Buffer : std::streambuf {
        using std::streambuf::setg;
    };
    // Making a stream would take longer than the parsing.
    thread_local Buffer buffer;
    thread_local std::istream stream(&buffer);
    char* const begin = const_cast<char*>(text.data()); // It is only read.
    buffer.setg(begin, begin, begin + text.size());
    stream.clear();
    TimeFields fields;
    if (!date::from_stream(stream, format, fields)) {
        return std::nullopt;
    }
    text = text.substr(text.size() - static_cast<std::size_t>(buffer.in_avail()));
    return fields;
}

struct DateFormat {
    const char* format;     ///< With "%n " for one or more of the marks that stand between fields.
    std::size_t lastDigits; ///< How many digits it has to end in, or 0 for any number.
    DateOrder order = DateOrder::Unknown;
};

constexpr auto dateFormats = std::to_array<DateFormat>({
    {"%Y%n %m%n %d", 0},
    {"%d%n %m%n %Y", 4, DateOrder::DayFirst},
    {"%m%n %d%n %Y", 4, DateOrder::MonthFirst},
    {"%d%n %m%n %y", 2, DateOrder::DayFirst},
    {"%m%n %d%n %y", 2, DateOrder::MonthFirst},
    {"%Y%m%d", 8},
    {"%b %d%n %Y", 4},
    {"%d %b %Y", 4},
    {"%b %d%n %y", 2},
    {"%d %b %y", 2},
    {"%Y %b %d", 0},
    // ctime() and date(1) put the year after the clock.
    {"%b %d", 0},
    {"%d %b", 0},
});

/// The first of `formats` that fits.
std::optional<TimeFields> takeFormat(std::string_view& text, std::initializer_list<const char*> formats)
{
    for (const char* format : formats) {
        if (const auto fields = takeFormat(text, format)) {
            return fields;
        }
    }
    return std::nullopt;
}

bool takeClock(std::string_view& text, Stamp& stamp)
{
    const auto clock = takeFormat(text, {"%H:%M", "%H%M"});
    if (!clock || !clock->tod.in_conventional_range()) {
        return false;
    }
    stamp.time += clock->tod.to_duration();
    stamp.resolution = 1min;
    // date 3.0 reads an uninitialised variable if %S finds no digit.
    if (const std::size_t colon = text.starts_with(':') ? 1 : 0; text.size() > colon && isDigit(text[colon])) {
        text.remove_prefix(colon);
        const auto second = takeFormat(text, "%S");
        if (!second || second->tod.seconds() > 60s) {
            return false;
        }
        stamp.time += second->tod.seconds();
        takeFraction(text, 1s, stamp);
    }
    skipAll(text, {" ", "\u00A0", "\u202F"});
    const hours hour = clock->tod.hours();
    const bool afternoon = takeAny(text, {"pm", "p.m."});
    if (afternoon || takeAny(text, {"am", "a.m."})) {
        stamp.time += date::make24(hour, afternoon) - hour;
        return hour >= 1h && hour <= 12h;
    }
    return true;
}

bool takeZone(std::string_view& text, Stamp& stamp)
{
    skipAll(text, {" "});
    stamp.zoned = takeAny(text, {"z", "utc", "gmt"});
    // date 3.0's %z overflows on a minus sign that too few digits follow.
    if (const bool east = text.starts_with('+'); takeAny(text, {"+", "-"})) {
        const auto offset = takeFormat(text, {"%H:%M", "%H%M", "%H"});
        if (!offset || offset->tod.hours() > 14h || !offset->tod.in_conventional_range()) {
            return false;
        }
        stamp.time -= offset->tod.to_duration() * (east ? 1 : -1);
        stamp.zoned = true;
        return true;
    }
    // Abbreviations give no offset, since several zones share each of CST and IST. All but three end in T.
    const std::string_view word = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (word.size() >= 3 && word.size() <= 4 && word.ends_with('t')) {
        text.remove_prefix(word.size());
    } else {
        takeAny(text, {"msk", "wib", "wita"});
    }
    return true;
}

/// The date that a text starts with.
struct DatePrefix {
    std::string text;
    DateOrder order = DateOrder::Unknown; ///< That it was read in.
    date::year_month_day day{};           ///< The year may be yet to come.
    bool needsOrder = false;
};

/// Reads what follows `prefix` in `text`.
std::optional<Stamp> finishDate(const DatePrefix& prefix, std::string_view text)
{
    std::string_view rest = text.substr(prefix.text.size());
    if (!rest.empty() && isDigit(rest.front())) {
        return std::nullopt;
    }
    date::year_month_day day = prefix.day;
    Stamp stamp{.resolution = days(1), .needsOrder = prefix.needsOrder};
    skipAll(rest, {" ", ",", "t", "_"});
    if (!rest.empty() && !(takeClock(rest, stamp) && takeZone(rest, stamp))) {
        return std::nullopt;
    }
    if (!day.year().ok()) {
        day = takeFormat(rest, " %Y").value_or(TimeFields()).ymd.year() / day.month() / day.day();
    }
    if (!rest.empty() || !day.ok() || day.year() < date::year(1970) || day.year() > date::year(2100)) {
        return std::nullopt;
    }
    stamp.time += date::sys_days(day).time_since_epoch();
    return stamp;
}

std::optional<Stamp> parseDate(std::string_view text, DateOrder order)
{
    if (!isDigit(text.front()) && takeFormat(text, "%a")) {
        skipAll(text, {" ", ",", "."});
    }
    // No locale puts the month first in a date with dots.
    std::string_view afterNumber = text;
    takeDigits(afterNumber);
    const bool dotted = afterNumber.starts_with('.');
    order = order == DateOrder::Unknown || dotted ? DateOrder::DayFirst : order;
    // Most times of a log have the date of the one before.
    thread_local DatePrefix last;
    if (last.order == order && text.starts_with(last.text)) {
        if (const auto stamp = finishDate(last, text)) {
            return stamp;
        }
    }
    std::string spaced(text);
    std::ranges::replace_if(spaced, [](char c) { return c == '-' || c == '/' || c == '.' || c == ','; }, ' ');
    if (const auto british = spaced.find("sept "); british != std::string::npos) {
        spaced[british + 3] = ' ';
    }
    for (const DateFormat& format : dateFormats) {
        std::string_view rest = spaced;
        const bool inOrder = format.order == DateOrder::Unknown || format.order == order;
        const auto fields = inOrder ? takeFormat(rest, format.format) : std::nullopt;
        if (!fields) {
            continue;
        }
        const std::string_view taken = text.substr(0, text.size() - rest.size());
        if (format.lastDigits == 0 || format.lastDigits == taken.size() - (taken.find_last_not_of(digits) + 1)) {
            DatePrefix prefix{std::string(taken), order, fields->ymd, format.order != DateOrder::Unknown && !dotted};
            if (const auto stamp = finishDate(prefix, text)) {
                last = std::move(prefix);
                return stamp;
            }
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Stamp> parseTime(std::string_view cell, DateOrder order)
{
    constexpr std::size_t maxSize = 80;
    if (bare(cell).size() > maxSize || std::ranges::none_of(cell, isDigit)) {
        return std::nullopt;
    }
    const std::string text = folded(cell);
    const auto stamp = parseCount(text);
    return stamp ? stamp : parseDate(text, order);
}

bool isClockTime(std::string_view cell)
{
    auto stamp = parseTime(cell, DateOrder::DayFirst);
    stamp = stamp ? stamp : parseTime(cell, DateOrder::MonthFirst);
    return stamp && (stamp->zoned || cell.find(':') != std::string_view::npos);
}

DateOrder provenDateOrder(std::string_view cell)
{
    const bool dayFirst = parseTime(cell, DateOrder::DayFirst).has_value();
    const bool monthFirst = parseTime(cell, DateOrder::MonthFirst).has_value();
    return dayFirst == monthFirst ? DateOrder::Unknown : dayFirst ? DateOrder::DayFirst : DateOrder::MonthFirst;
}

DateOrder midnightDateOrder(std::string_view before, std::string_view after)
{
    const auto follows = [&](DateOrder order) {
        const auto from = parseTime(before, order);
        const auto to = parseTime(after, order);
        return from && to && abs(to->time - from->time) <= 12h;
    };
    const bool dayFirst = follows(DateOrder::DayFirst);
    const bool monthFirst = follows(DateOrder::MonthFirst);
    return dayFirst == monthFirst ? DateOrder::Unknown : dayFirst ? DateOrder::DayFirst : DateOrder::MonthFirst;
}

Stamp readTime(std::string_view cell, DateOrder order)
{
    constexpr const char* fix = ". Use the original file, or format the column as yyyy-mm-dd hh:mm:ss.000";
    const auto stamp = parseTime(cell, order);
    if (!stamp) {
        throw BadRow(shown(bare(cell)) + " is not a date and time" + fix);
    }
    if (order == DateOrder::Unknown && stamp->needsOrder) {
        const auto other = parseTime(cell, DateOrder::MonthFirst);
        if (!other || other->time != stamp->time) {
            throw BadRow(shown(bare(cell)) + " is ambiguous: no date in the file shows whether the day or the month " +
                         "comes first" + fix);
        }
    }
    return *stamp;
}

} // namespace loadline::importing
