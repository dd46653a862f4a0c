#pragma once

#include "core/formats/import/layout.h"

// What a logging script prints around the CSV of a GPU's tool.

namespace loadline::importing {

/// The query itself, as a prompt or `set -x` shows it. Its field list would pass for a header.
bool isQueryCommand(const Row& row);

/// The time, if the row is only that, as date(1) or `echo "=== $(date) ==="` prints it.
std::optional<std::string> dateLine(const Row& row);
/// What is left of such a line without its label and ornaments.
std::string_view withoutOrnaments(std::string_view text);

/// Follows the lines that give the time of a poll: a dateLine(), or the two of Windows's `date /T` and `time /T`.
class DateLines {
public:
    /// False for any other row.
    bool read(const Row& row);
    /// Empty until the lines have given both date and time.
    const std::string& time() const { return time_; }

private:
    std::string date_;
    std::string time_;
};

/// Gives the time of `echo "$(date): $(nvidia-smi ...)"` a cell of its own.
void splitLeadingTime(Row& row);

} // namespace loadline::importing
