#include "core/formats/import/script_lines.h"

#include "core/formats/import/text/numbers.h"

#include <algorithm>

namespace loadline::importing {

bool isQueryCommand(const Row& row)
{
    const std::string& first = row.cells.front();
    const auto program = first.find("nvidia-smi");
    return program != std::string::npos && first.find(" --query-", program) != std::string::npos;
}

std::optional<std::string> dateLine(const Row& row)
{
    // `date -R` has a comma after the day of the week.
    const bool afterWeekday = row.cells.size() == 2 && row.cells[0].size() == 3 && !startsWithDigit(row.cells[0]) &&
                              row.cells[1].find(':') != std::string::npos;
    if (!afterWeekday && !hasOneCell(row)) {
        return std::nullopt;
    }
    const std::string line = afterWeekday ? row.cells[0] + ',' + row.cells[1] : row.cells[0];
    const std::string_view text = withoutOrnaments(line);
    return isClockTime(text) ? std::optional<std::string>(text) : std::nullopt;
}

std::string_view withoutOrnaments(std::string_view text)
{
    constexpr std::string_view ornaments = "-=*#_~[]<>| \t";
    if (const auto label = text.find(": ");
        label != std::string_view::npos && label < text.find_first_of("0123456789")) {
        text.remove_prefix(label + 2);
    }
    text.remove_prefix(std::min(text.find_first_not_of(ornaments), text.size()));
    text = text.substr(0, text.find_last_not_of(ornaments) + 1);
    text.remove_suffix(text.ends_with(':') ? 1 : 0);
    return text.substr(0, text.find_last_not_of(ornaments) + 1);
}

bool DateLines::read(const Row& row)
{
    if (auto time = dateLine(row)) {
        time_ = std::move(*time);
        return true;
    }
    if (!hasOneCell(row)) {
        return false;
    }
    const std::string text(bare(row.cells.front()));
    if (!date_.empty() && text.find(':') != std::string::npos && isClockTime(date_ + ' ' + text)) {
        time_ = date_ + ' ' + text;
        return true;
    }
    const bool date = text.find_first_of("/-.") != text.find_last_of("/-.") && isClockTime(text + " 00:00");
    date_ = date ? text : date_;
    return date;
}

void splitLeadingTime(Row& row)
{
    const std::string_view first = row.cells.front();
    const auto end = first.find(": ");
    if (end != std::string_view::npos && end + 2 < first.size() && isDigit(first[end + 2]) &&
        isClockTime(first.substr(0, end))) {
        row.cells.insert(row.cells.begin() + 1, std::string(first.substr(end + 2)));
        row.cells.front().resize(end);
    }
}

} // namespace loadline::importing
