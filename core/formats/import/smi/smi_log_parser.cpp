#include "core/formats/import/smi/smi_log_parser.h"

#include "core/formats/import/text/numbers.h"

#include <algorithm>

namespace loadline::importing {

void addToPoll(Poll& poll, Record record)
{
    if (poll.records.size() == 20'000) {
        throw BadRow("one poll has more than the limit of 20,000 rows");
    }
    poll.records.push_back(std::move(record));
}

void splitWords(std::string_view text, bool delimited, std::vector<std::string_view>& words)
{
    words.clear();
    const auto separates = [delimited](char c) {
        return c == ' ' || c == '\t' || (delimited && (c == ',' || c == ';' || c == '"'));
    };
    for (auto first = text.begin(); (first = std::find_if_not(first, text.end(), separates)) != text.end();) {
        const auto last = std::find_if(first, text.end(), separates);
        words.emplace_back(first, last);
        first = last;
    }
}

std::optional<int> parseIndex(std::string_view word)
{
    int index = 0;
    const char* end = word.data() + word.size();
    const bool whole = !word.empty() && word.size() <= 9 && isDigit(word.front()) &&
                       std::from_chars(word.data(), end, index).ptr == end;
    return whole ? std::optional(index) : std::nullopt;
}

} // namespace loadline::importing
