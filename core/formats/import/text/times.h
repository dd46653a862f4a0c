#pragma once

#include "core/model/time.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace loadline::importing {

/// Of a date such as 01/03/2026.
enum class DateOrder : std::uint8_t { Unknown, DayFirst, MonthFirst };

struct Stamp {
    WallTime time;
    Nanoseconds resolution{}; ///< The worth of its last digit.
    bool zoned = false;       ///< If not, `time` takes the clock to show UTC.
    bool needsOrder = false;  ///< It is written like 01/03/2026.
};

/// None unless `cell` is a date and time in that order. Unknown counts as DayFirst.
std::optional<Stamp> parseTime(std::string_view cell, DateOrder order);

/// Whether `cell` is a date with a time of day, or a Unix time. Other numbers could be anything.
bool isClockTime(std::string_view cell);

/// The order, if `cell` is a date in only one of the two.
DateOrder provenDateOrder(std::string_view cell);

/// The order, if the two cells lie on either side of a midnight in that one, and weeks apart in the other.
DateOrder midnightDateOrder(std::string_view before, std::string_view after);

/// With an Unknown order, the cell has to read alike in both. Throws BadRow.
Stamp readTime(std::string_view cell, DateOrder order);

} // namespace loadline::importing
