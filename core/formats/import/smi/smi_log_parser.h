#pragma once

#include "core/formats/import/layout.h"

namespace loadline::importing {

/// One table of nvidia-smi, or one round of the rows of dmon or pmon.
struct Poll {
    std::optional<Stamp> stamp;
    std::string timeText;
    std::size_t line = 0;
    std::vector<Record> records; ///< Their times are not set.
};

/// Picks the polls out of lines of text, among which a job may have printed anything.
class SmiLogParser {
public:
    virtual ~SmiLogParser() = default;

    /// The poll before the line, if the line begins another. Throws BadRow.
    virtual std::optional<Poll> read(std::string_view line, bool terminated) = 0;
    /// After the last line: the poll that was still open.
    virtual std::optional<Poll> finish() = 0;
};

// `notes` must outlive the parser, and be at the line being read.
std::unique_ptr<SmiLogParser> makeTableParser(DateOrder order, Notes& notes);
/// `header` names the columns until the text does.
std::unique_ptr<SmiLogParser> makeMonitorParser(std::string_view header, DateOrder order, Notes& notes);

/// True for the line of a table that has the versions.
bool isTableBanner(std::string_view line);
/// True for the line of dmon or pmon that names the columns.
bool isMonitorHeader(std::string_view line);

/// Adds `record` to `poll`. Throws BadRow past the limit of a poll's size.
void addToPoll(Poll& poll, Record record);
/// Sets `words` to the runs of `text` between white space, and commas, semicolons and quotes if `delimited`.
void splitWords(std::string_view text, bool delimited, std::vector<std::string_view>& words);
/// The value of a word of up to nine digits and nothing else.
std::optional<int> parseIndex(std::string_view word);

} // namespace loadline::importing
