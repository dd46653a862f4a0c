#pragma once

#include "core/formats/import/layout.h"

namespace loadline::importing {

/// Reads the times that stand in a log of tables, dmon or pmon, where they may lack the year or the whole date.
class LogTimes {
public:
    /// `notes` must outlive it.
    LogTimes(DateOrder order, Notes& notes) : order_(order), notes_(notes) {}

    /// The time, if `text` is only that, perhaps with a label or ornaments. What it lacks comes from the one before.
    std::optional<Stamp> read(std::string_view text);

private:
    std::optional<Stamp> readTimeOfDay(std::string_view text);
    std::optional<Stamp> readWithoutYear(std::string_view text);

    DateOrder order_;
    Notes& notes_;
    std::optional<Stamp> last_;
    std::string lastText_;
};

/// Reads a CSV's column of times, in which a script may have put the time of day, or the seconds since its start.
class ColumnTimes {
public:
    /// The arguments must outlive it.
    ColumnTimes(const Table& table, Notes& notes) : table_(table), notes_(notes), timesOfDay_(table.dateOrder, notes) {}

    /// Throws BadRow.
    Stamp read(std::string_view cell);

private:
    enum class Kind : std::uint8_t { Dated, TimeOfDay, Elapsed };
    static Kind kindOf(std::string_view first);

    const Table& table_;
    Notes& notes_;
    LogTimes timesOfDay_;
    std::optional<Kind> kind_;
};

} // namespace loadline::importing
