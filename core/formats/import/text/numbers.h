#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loadline::importing {

struct Number {
    double value = 0;
    double step = 0;       ///< For scientific notation, the worth of the last digit.
    std::string_view unit; ///< What follows the digits.
};

/// The decimal mark, '.' or ',', if `cell` is a number with only that one: "0,250" and "1,234,567", but not "1,250".
std::optional<char> provenDecimalMark(std::string_view cell);

/// Reads "31.52", "21 474 836 480", "2,1E+10" or "25 MiB". With no `decimalMark`, the cell has to read alike with
/// either. Throws BadRow.
Number readNumber(std::string_view cell, std::optional<char> decimalMark);

/// True for an empty cell and for what programs write in place of one: "NaN", "#N/A", "[Not Supported]".
bool isMissing(std::string_view cell);

/// Without white space around it, no-break spaces included.
std::string_view bare(std::string_view cell);
/// bare(), and in lower case.
std::string folded(std::string_view cell);

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

/// After any white space.
inline bool startsWithDigit(std::string_view cell)
{
    return !bare(cell).empty() && isDigit(bare(cell).front());
}

} // namespace loadline::importing
