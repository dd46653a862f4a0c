#pragma once

#include "core/formats/import/text/text_reader.h"

#include <string>
#include <vector>

namespace loadline::importing {

struct Row {
    std::vector<std::string> cells; ///< In UTF-8, without their quotes, and with any white space.
    bool terminated = true;         ///< False if the file ends before the line does.
    bool endsWithQuote = false;     ///< Its last cell has a closing quotation mark.
    bool legacyEncoding = false;    ///< A cell was not UTF-8, and was read as Windows-1252.
    bool timeCarriedDown = false;   ///< DataRows has given it the time of the row before.
};

/// Splits text into rows as RFC 4180 does, with any of the three line endings.
class RowReader {
public:
    /// Reads the first `size` bytes, so that every pass over a growing file sees the same rows.
    RowReader(ByteSource& bytes, std::uint64_t size, char separator);

    /// The next row with anything in it; false at the end. Throws BadRow.
    bool next(Row& row);
    /// Where the last row began, from 1.
    std::size_t line() const { return rowLine_; }
    double progress() const { return reader_.progress(); }

private:
    static constexpr int end = -1;

    void refill();
    int peek();
    int take();
    bool readQuoted(std::string& cell);
    int readCell(std::string& cell);
    void readRow(Row& row);

    TextReader reader_;
    char separator_;
    std::string_view text_;
    bool ascii_ = true; ///< So far, which saves checking each cell.
    std::size_t position_ = 0;
    std::size_t line_ = 1;
    std::size_t rowLine_ = 1;
    std::size_t rowSize_ = 0;
    bool quoteClosed_ = false; ///< In the cell that was read last.
    std::size_t maxRowSize_ = std::size_t{16} << 20;
    std::size_t maxCells_ = 200'000;
};

} // namespace loadline::importing
