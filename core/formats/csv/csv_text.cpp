#include "core/formats/csv/csv_text.h"

#include "core/model/resolution.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <array>

namespace loadline::csv {

void appendText(std::string& out, std::string_view text)
{
    constexpr std::string_view formulaStarts = "=+-@\t\r'";
    // Spreadsheets in many locales also split at semicolons and tabs, which could start a new cell with a formula.
    const bool quoted = text.find_first_of(",\"\r\n;\t") != std::string_view::npos;
    if (quoted) {
        out += '"';
    }
    if (!text.empty() && formulaStarts.find(text.front()) != std::string_view::npos) {
        out += '\'';
    }
    for (const char c : validUtf8(text)) {
        out.append(c == '"' ? 2 : 1, c);
    }
    if (quoted) {
        out += '"';
    }
}

void appendFixed(std::string& out, std::int64_t steps, int decimals, int keptDecimals, char point)
{
    auto magnitude = steps < 0 ? 0 - static_cast<std::uint64_t>(steps) : static_cast<std::uint64_t>(steps);
    for (; decimals > keptDecimals && magnitude % 10 == 0; --decimals) {
        magnitude /= 10;
    }
    std::array<char, 32> digits;
    auto* first = digits.end();
    for (int place = 0; magnitude > 0 || place <= decimals; ++place, magnitude /= 10) {
        if (place == decimals && place > 0) {
            *--first = point;
        }
        *--first = static_cast<char>('0' + magnitude % 10);
    }
    if (steps < 0) {
        *--first = '-';
    }
    out.append(first, static_cast<std::size_t>(digits.end() - first));
}

void appendValue(std::string& out, const Metric& metric, double value, char point)
{
    const int decimals = decimalsFor(metric, value);
    appendFixed(out, toSteps(value, decimals), decimals, 0, point);
}

void appendTime(std::string& out, std::chrono::sys_time<std::chrono::milliseconds> time)
{
    const auto day = std::chrono::floor<std::chrono::days>(time);
    const std::chrono::year_month_day date(day);
    const std::chrono::hh_mm_ss clock(time - day);
    fmt::format_to(std::back_inserter(out), "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                   clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

void appendTimeCells(std::string& out, WallTime start, Nanoseconds elapsed, Dialect dialect)
{
    const auto rounded = std::chrono::round<std::chrono::milliseconds>(elapsed);
    appendTime(out, std::chrono::round<std::chrono::milliseconds>(start) + rounded);
    appendFixed(out += dialect.separator, rounded.count(), 3, 3, dialect.point);
}

} // namespace loadline::csv
