#include "core/formats/import/text/numbers.h"

#include "core/formats/import/text/problems.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace loadline::importing {
namespace {

constexpr auto spaces = std::to_array<std::string_view>({" ", "\t", "\u00A0", "\u202F", "\u2009"});

std::size_t countDigits(std::string_view text)
{
    std::size_t count = 0;
    while (count < text.size() && isDigit(text[count])) {
        ++count;
    }
    return count;
}

/// The length of the thousands separator that `text` starts with, if three digits follow it; else 0.
std::size_t groupSeparator(std::string_view text, char decimalMark)
{
    const auto leads = [text](std::string_view mark) {
        return text.starts_with(mark) && countDigits(text.substr(mark.size())) == 3;
    };
    for (const std::string_view mark : {decimalMark == '.' ? "," : ".", "'", "’", " ", "\u00A0", "\u202F", "\u2009"}) {
        if (leads(mark)) {
            return mark.size();
        }
    }
    return 0;
}

std::optional<Number> parse(std::string_view text, char decimalMark)
{
    std::string plain;
    const auto takeSign = [&] {
        // Swedish and Finnish spreadsheets write the minus sign, U+2212.
        for (const std::string_view sign : {"-", "+", "\u2212"}) {
            if (text.starts_with(sign)) {
                plain.append(sign == "+" ? "" : "-");
                text.remove_prefix(sign.size());
                return;
            }
        }
    };
    const auto takeDigits = [&] {
        const std::size_t count = countDigits(text);
        plain.append(text.substr(0, count));
        text.remove_prefix(count);
        return count;
    };
    takeSign();
    const bool leadingZero = text.starts_with('0');
    if (const std::size_t first = takeDigits(); first >= 1 && first <= 3 && !leadingZero) {
        while (const std::size_t size = text.empty() ? 0 : groupSeparator(text, decimalMark)) {
            text.remove_prefix(size);
            takeDigits();
        }
    }
    std::size_t decimals = 0;
    if (text.starts_with(decimalMark)) {
        text.remove_prefix(1);
        plain += '.';
        decimals = takeDigits();
    }
    double step = 0;
    if (text.starts_with('e') || text.starts_with('E')) {
        text.remove_prefix(1);
        const std::size_t start = (plain += 'e').size();
        takeSign();
        takeDigits();
        step = std::pow(10.0, parseNumber<double>(plain.substr(start)).value_or(0) - static_cast<double>(decimals));
    }
    const auto value = parseNumber<double>(plain);
    if (!value || text.find_first_of("0123456789.,") != std::string_view::npos) {
        return std::nullopt;
    }
    return Number{*value, step, bare(text)};
}

} // namespace

std::string_view bare(std::string_view cell)
{
    cell.remove_prefix(cell.starts_with(' ') ? 1 : 0); // As after each of nvidia-smi's commas.
    const auto isPlain = [](char c) { return c > ' ' && c < '\x7F'; };
    for (std::size_t before = 0; !cell.empty() && before != cell.size();) {
        if (isPlain(cell.front()) && isPlain(cell.back())) {
            break;
        }
        before = cell.size();
        for (const std::string_view space : spaces) {
            cell.remove_prefix(cell.starts_with(space) ? space.size() : 0);
            cell.remove_suffix(cell.ends_with(space) ? space.size() : 0);
        }
    }
    return cell;
}

std::string folded(std::string_view cell)
{
    std::string text(bare(cell));
    for (char& c : text) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return text;
}

bool isMissing(std::string_view cell)
{
    cell = bare(cell);
    if (cell.empty() || isDigit(cell.front())) {
        return cell.empty();
    }
    constexpr auto words = std::to_array<std::string_view>({"n/a", "#n/a", "na", "nan", "null", "none", "-"});
    return (cell.starts_with('[') && cell.ends_with(']')) || std::ranges::count(words, folded(cell)) > 0;
}

std::optional<char> provenDecimalMark(std::string_view cell)
{
    const bool point = parse(bare(cell), '.').has_value();
    const bool comma = parse(bare(cell), ',').has_value();
    return point == comma ? std::nullopt : std::optional(point ? '.' : ',');
}

Number readNumber(std::string_view cell, std::optional<char> decimalMark)
{
    cell = bare(cell);
    const char mark = decimalMark.value_or('.');
    const auto number = parse(cell, mark);
    if (number && decimalMark) {
        return *number;
    }
    const auto other = parse(cell, mark == '.' ? ',' : '.');
    if (!number && !other) {
        throw BadRow(shown(cell) + " is not a number");
    }
    if (decimalMark) {
        throw BadRow(shown(cell) + " does not fit the decimal mark '" + mark + "' of the file's other numbers");
    }
    if (number && other && number->value != other->value) {
        throw BadRow(shown(cell) + " is ambiguous: no number in the file shows whether its mark sets off decimals or "
                                   "thousands. Save the file without thousands separators, or with more decimals");
    }
    return number ? *number : *other;
}

} // namespace loadline::importing
