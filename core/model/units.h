#pragma once

#include "core/model/time.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loadline {

/// Values beyond the enumerators are units that only a newer Loadline knows.
enum class Unit : std::uint16_t {
#define UNIT(enumerator, ...) enumerator,
#include "core/model/catalogue.inc"
};

struct UnitInfo {
    std::string_view symbol;                          ///< As files have it: "B/s", or "1" for a plain number.
    std::string_view baseUnit;                        ///< As in https://prometheus.io/docs/practices/naming/.
    std::optional<std::string_view> integralBaseUnit; ///< Of the unit times seconds, where that means something.
    double multiplier = 1;                            ///< With `divisor`, from this unit to the base unit.
    double divisor = 1;
    double step = 0; ///< From each of `multiples` to the next. 0 if there are none.
    std::array<std::string_view, 5> multiples;
};

const UnitInfo& infoOf(Unit unit);
std::string_view symbolOf(Unit unit);

/// For people: "87 %", "31.2 GiB", "142 GB/s", "12.5 s". Sizes go by 1024 and bandwidths by 1000.
std::string formatValue(double value, Unit unit);

/// For people: "250 ms", "12.4 s", "5 min", "1 h 30 min".
std::string formatDuration(Nanoseconds duration);

/// Reads "100ms", "2s", "5m", "1h" or a number of seconds. None for anything else, negative numbers included.
std::optional<Nanoseconds> parseDuration(std::string_view text);

} // namespace loadline
