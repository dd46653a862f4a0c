#include "core/model/units.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace loadline {
namespace {

/// With `decimals` places, less any trailing zeros.
std::string shortNumber(double value, int decimals)
{
    std::string text = fmt::format("{:.{}f}", value, decimals);
    if (decimals > 0) {
        text.erase(text.find_last_not_of('0') + 1);
        if (text.ends_with('.')) {
            text.pop_back();
        }
    }
    return text;
}

std::string threeDigits(double value)
{
    return shortNumber(value, std::abs(value) < 10 ? 2 : std::abs(value) < 100 ? 1 : 0);
}

/// With an exponent where threeDigits() would show next to nothing, or more than can be read.
std::string anySize(double value)
{
    const double size = std::abs(value);
    return size > 0 && (size < 0.1 || size >= 1e12) ? fmt::format("{:.3g}", value) : threeDigits(value);
}

std::string secondsText(double seconds)
{
    if (seconds < 0) {
        return "-" + secondsText(-seconds);
    }
    return seconds > 0 && seconds < 1e-5 ? anySize(seconds * 1e6) + " µs"
           : seconds < 1e9               ? formatDuration(fromSeconds(seconds))
                                         : fmt::format("{:.3g} s", seconds);
}

std::string scaled(double value, double step, const std::array<std::string_view, 5>& units)
{
    std::size_t unit = 0;
    while (std::abs(value) >= step - 0.5 && unit + 1 < units.size()) {
        value /= step;
        ++unit;
    }
    return fmt::format("{} {}", threeDigits(value), units.at(unit));
}

std::string twoUnits(long long large, std::string_view largeUnit, long long small, std::string_view smallUnit)
{
    return small == 0 ? fmt::format("{} {}", large, largeUnit)
                      : fmt::format("{} {} {} {}", large, largeUnit, small, smallUnit);
}

} // namespace

std::string formatValue(double value, Unit unit)
{
    switch (unit) {
    case Unit::Percent:
        return shortNumber(value, value < 10 ? 1 : 0) + " %";
    case Unit::Seconds:
        return secondsText(value);
    case Unit::One: // A small one is a loss or a learning rate.
        return anySize(value);
    default:
        const UnitInfo& info = infoOf(unit);
        return info.step > 0 ? scaled(value, info.step, info.multiples)
                             : fmt::format("{} {}", anySize(value), info.symbol);
    }
}

std::string formatDuration(Nanoseconds duration)
{
    const double seconds = toSeconds(duration);
    if (seconds > 0 && seconds < 0.9995) {
        return threeDigits(seconds * 1000) + " ms";
    }
    if (seconds < 59.95) {
        return threeDigits(seconds) + " s";
    }
    const long long whole = std::llround(seconds);
    if (whole < 3600) {
        return twoUnits(whole / 60, "min", whole % 60, "s");
    }
    const long long minutes = (whole + 30) / 60;
    return twoUnits(minutes / 60, "h", minutes % 60, "min");
}

std::optional<Nanoseconds> parseDuration(std::string_view text)
{
    struct Suffix {
        std::string_view text;
        double seconds;
    };
    static constexpr auto suffixes =
        std::to_array<Suffix>({{"ms", 1e-3}, {"min", 60}, {"s", 1}, {"m", 60}, {"h", 3600}});
    constexpr double longest = 9e9; // Nanoseconds overflow a little above this.

    text = trimmed(text);
    double unit = 1;
    for (const Suffix& suffix : suffixes) {
        if (text.ends_with(suffix.text)) {
            text.remove_suffix(suffix.text.size());
            unit = suffix.seconds;
            break;
        }
    }
    const auto number = parseNumber<double>(text, std::chars_format::fixed);
    if (!number || !std::isfinite(*number) || *number < 0 || *number * unit > longest) {
        return std::nullopt;
    }
    return fromSeconds(*number * unit);
}

} // namespace loadline
