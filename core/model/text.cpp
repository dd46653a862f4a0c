#include "core/model/text.h"

#include "core/model/control_characters.h"

#include <utf8.h>

#include <iterator>

namespace loadline {

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view space = " \t\r\n";
    const auto first = text.find_first_not_of(space);
    return first == std::string_view::npos ? text.substr(0, 0)
                                           : text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const auto end = std::min(text.find(separator), text.size());
        if (end > 0) {
            pieces.push_back(text.substr(0, end));
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

std::string validUtf8(std::string_view text)
{
    std::string result;
    result.reserve(text.size());
    utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(result));
    return result;
}

/// The blocks that Unicode sets aside for right-to-left scripts (DerivedBidiClass.txt).
static bool isRightToLeft(char32_t c)
{
    return (c >= 0x0590 && c <= 0x08FF) || (c >= 0xFB1D && c <= 0xFDFF) || (c >= 0xFE70 && c <= 0xFEFE) ||
           (c >= 0x10800 && c <= 0x10FFF) || (c >= 0x1E800 && c <= 0x1EFFF);
}

std::string printable(std::string_view text)
{
    const std::string utf8 = validUtf8(text);
    bool anyRightToLeft = false;
    forEachCharacter(utf8, [&](char32_t c, std::string_view) {
        anyRightToLeft = anyRightToLeft || (isRightToLeft(c) && !isControlCharacter(c));
    });

    std::string result;
    result.reserve(utf8.size());
    bool endsRightToLeft = false;
    forEachCharacter(utf8, [&](char32_t c, std::string_view bytes) {
        // An arrow is not mirrored, so between two right-to-left names it would point at the first.
        if (endsRightToLeft && c == 0x2192) {
            result += leftToRightMark;
            endsRightToLeft = false;
        }
        // A mark that was added here stays, since a message can hold a name that is printable already.
        if (isControlCharacter(c) && !(anyRightToLeft && bytes == leftToRightMark)) {
            result += c == '\n' ? "\\n" : escapedCharacter(c);
        } else {
            result += bytes;
        }
        const bool leftToRight = isControlCharacter(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        endsRightToLeft = !leftToRight && (endsRightToLeft || isRightToLeft(c));
    });
    // Numbers take the direction of the last letter before them (UAX #9, rules W7 and N1), so a row of figures after
    // such a name would be shown in reverse order.
    if (endsRightToLeft) {
        result += leftToRightMark;
    }
    return result;
}

} // namespace loadline
