#pragma once

#include "core/model/error.h"
#include "core/model/text.h"

#include <map>

namespace loadline::importing {

/// What is wrong with the row being read. The importer adds the file's name and the line.
class BadRow : public Failure {
public:
    using Failure::Failure;
};

/// A cell as a message shows it: in quotes, on one line and not too long.
inline std::string shown(std::string_view cell)
{
    constexpr std::size_t longest = 80;
    return "'" + printable(cell.substr(0, longest)) + (cell.size() > longest ? "…'" : "'");
}

/// What was skipped or assumed: one note for each topic, at the first line that it concerns.
class Notes {
public:
    struct Note {
        std::size_t line = 0;
        std::string text;
        std::size_t count = 0;
    };

    void moveTo(std::size_t line) { line_ = line; }
    std::size_t line() const { return line_; }
    void add(std::string_view topic, std::string text)
    {
        ++notes_.try_emplace(topic, Note{line_, std::move(text)}).first->second.count;
    }
    const std::map<std::string_view, Note>& all() const { return notes_; }

private:
    std::size_t line_ = 0;
    std::map<std::string_view, Note> notes_;
};

} // namespace loadline::importing
