#pragma once

#include "core/formats/import/layout.h"
#include "core/formats/import/script_lines.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loadline::importing {

enum class Ending : std::uint8_t { Whole, Unsure, Cut };

/// The last cells of a table's recent rows, which tell whether the file ends after its very last cell or within it.
class LastCells {
public:
    void add(std::string_view cell);
    /// `maximum` is the most that the column can hold.
    Ending judge(std::string_view cell, std::optional<double> maximum) const;

private:
    std::array<std::string, 32> cells_; ///< Enough for two polls of 16 GPUs.
    std::size_t count_ = 0;
};

/// The rows of a table that hold readings, from top to bottom. It keeps `notes` at the line being read.
class DataRows {
public:
    /// The arguments must outlive it.
    DataRows(ByteSource& bytes, std::uint64_t size, const Table& table, Notes& notes);

    /// Null at the end. Throws BadRow.
    const Row* next();
    /// How many rows next() has given.
    std::size_t count() const { return count_; }
    double progress() const { return reader_.progress(); }

private:
    bool readRow();
    void carryTimeDown();
    bool skipJobLine();
    bool skipBetweenPolls();
    bool skipProse();
    void completeTime();
    bool skipUnits();
    bool skipTotals();
    bool skipCutRow();

    RowReader reader_;
    const Table& table_;
    Notes& notes_;
    std::optional<std::size_t> keyColumn_;   ///< Readings have a time or a number in it, and totals do not.
    std::vector<std::size_t> figureColumns_; ///< Of a GPU log.
    std::size_t stampCells_ = 0;             ///< The first columns up to the time, if none is a figure.
    std::vector<std::string> stamp_;         ///< Those cells of the line before, if it had readings.
    bool carriesTimes_ = false;
    Row row_;
    std::size_t count_ = 0;
    std::vector<std::string> userHeader_;
    DateLines dateLines_;
    std::optional<std::size_t> lineWithoutTime_;
    LastCells lastCells_;
};

} // namespace loadline::importing
