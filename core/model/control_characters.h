#pragma once

#include <fmt/format.h>

#include <bit>
#include <string>
#include <string_view>

namespace loadline {

/// U+200E. It counts as a Latin letter for the order of text, and is not seen.
inline constexpr std::string_view leftToRightMark = "\xE2\x80\x8E";

/// Whether a terminal or a text layout acts on `c`: the C0 and C1 controls, Unicode's Bidi_Control characters, the line
/// and paragraph separators, and the deprecated format characters. Emoji and Persian need the joiners, so those are
/// text.
constexpr bool isControlCharacter(char32_t c)
{
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x061C || c == 0x200E || c == 0x200F ||
           (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x206F);
}

/// Calls `visit` with each character of `utf8`, which must be valid, and with its bytes.
template <typename Visit>
void forEachCharacter(std::string_view utf8, Visit visit)
{
    while (!utf8.empty()) {
        const auto lead = static_cast<unsigned char>(utf8.front());
        const int ones = std::countl_one(lead);
        const std::string_view bytes = utf8.substr(0, ones == 0 ? 1 : static_cast<std::size_t>(ones));
        char32_t c = lead & (0x7FU >> ones);
        for (const char byte : bytes.substr(1)) {
            c = c << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
        }
        visit(c, bytes);
        utf8.remove_prefix(bytes.size());
    }
}

/// As \x1b or \u202e.
inline std::string escapedCharacter(char32_t c)
{
    const auto number = static_cast<unsigned>(c);
    return c < 0x80 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
}

/// `utf8`, which must be valid, with its lines kept and every other control character escaped. Unlike printable(), it
/// adds nothing to an ordinary name, so it suits text that a program or the user will match or run.
inline std::string escapeControls(std::string_view utf8, std::string (*escape)(char32_t) = escapedCharacter)
{
    std::string result;
    result.reserve(utf8.size());
    forEachCharacter(utf8, [&](char32_t c, std::string_view bytes) {
        if (c != '\n' && isControlCharacter(c)) {
            result += escape(c);
        } else {
            result += bytes;
        }
    });
    return result;
}

} // namespace loadline
