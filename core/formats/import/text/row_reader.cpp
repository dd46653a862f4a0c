#include "core/formats/import/text/row_reader.h"

#include "core/formats/csv/wide_writer.h"
#include "core/formats/import/text/problems.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::importing {
namespace {

/// The wide CSV has a column for every series that ever was, so it has limits of its own.
bool startsWideHeader(const Row& row)
{
    return row.cells.size() == 3 && row.cells[0] == "time" && row.cells[1] == "elapsed_s" && row.cells[2] != "host";
}

/// How much of `text` comes before a separator, the end of a line or a zero byte.
std::size_t plainLength(std::string_view text, char separator)
{
    const char* next = text.data();
    const char* const last = next + text.size();
    while (next != last && *next != separator && *next != '\n' && *next != '\r' && *next != 0) {
        ++next;
    }
    return static_cast<std::size_t>(next - text.data());
}

} // namespace

RowReader::RowReader(ByteSource& bytes, std::uint64_t size, char separator)
    : reader_(bytes, size), separator_(separator)
{
}

void RowReader::refill()
{
    text_ = reader_.nextPiece();
    position_ = 0;
    ascii_ = ascii_ && isAscii(text_);
}

inline int RowReader::peek()
{
    if (position_ == text_.size()) {
        refill();
    }
    return text_.empty() ? end : static_cast<unsigned char>(text_[position_]);
}

int RowReader::take()
{
    const int c = peek();
    if (c == end) {
        return c;
    }
    ++position_;
    if (c == 0) {
        throw BadRow("there is a zero byte, so this is not text, or the file is damaged");
    }
    if (++rowSize_ > maxRowSize_) {
        throw BadRow(fmt::format("the row is longer than the limit of {} MiB", maxRowSize_ >> 20U));
    }
    if (c == '\n' || (c == '\r' && peek() != '\n')) {
        ++line_;
    }
    return c;
}

/// False if the file ends before the closing quotation mark.
bool RowReader::readQuoted(std::string& cell)
{
    const std::size_t firstLine = line_;
    for (int c = take(); c != '"' || peek() == '"'; c = take()) {
        if (c == end) {
            if (line_ != firstLine) {
                throw BadRow("a quotation mark is never closed");
            }
            return false;
        }
        cell += static_cast<char>(c == '"' ? take() : c);
    }
    while (peek() == ' ') {
        take();
    }
    return true;
}

/// Returns the character that ended the cell.
int RowReader::readCell(std::string& cell)
{
    bool mayOpen = true;
    quoteClosed_ = false;
    for (;;) {
        const int c = take();
        if (c == separator_ || c == '\n' || c == '\r' || c == end) {
            return c;
        }
        if (c == '"' && mayOpen) {
            cell.clear();
            quoteClosed_ = readQuoted(cell);
        } else {
            cell += static_cast<char>(c);
        }
        mayOpen = mayOpen && c == ' ';
        // Files that were joined have a byte order mark at the start of each part.
        if (c == 0xBF && cell == "\xEF\xBB\xBF") {
            cell.clear();
            mayOpen = true;
        }
        // Past where a quotation mark or a byte order mark can matter, the text is taken in runs.
        if (!mayOpen && cell.size() >= 3) {
            const std::string_view rest = text_.substr(position_, maxRowSize_ - rowSize_);
            const std::size_t length = plainLength(rest, separator_);
            cell += rest.substr(0, length);
            position_ += length;
            rowSize_ += length;
        }
    }
}

void RowReader::readRow(Row& row)
{
    rowLine_ = line_;
    rowSize_ = 0;
    row.cells.clear();
    row.legacyEncoding = false;
    int last = end;
    do {
        if (row.cells.size() == maxCells_) {
            throw BadRow(fmt::format("the row has more than the limit of {} cells", fmt::group_digits(maxCells_)));
        }
        std::string& cell = row.cells.emplace_back();
        last = readCell(cell);
        row.legacyEncoding = (!ascii_ && convertLegacyText(cell)) || row.legacyEncoding;
        if (startsWideHeader(row)) {
            maxRowSize_ = maxWideRowSize;
            maxCells_ = maxWideColumns;
        }
    } while (last == separator_);
    row.terminated = last != end;
    row.endsWithQuote = quoteClosed_;
}

bool RowReader::next(Row& row)
{
    while (peek() != end) {
        readRow(row);
        if (std::ranges::any_of(row.cells, [](const std::string& cell) { return !trimmed(cell).empty(); })) {
            return true;
        }
    }
    return false;
}

} // namespace loadline::importing
