#include "core/formats/import/row_reader.h"

#include "core/formats/import/problems.h"

#include <algorithm>

namespace loadline::importing {
namespace {

constexpr std::size_t pieceSize = std::size_t{1} << 16;
constexpr std::size_t longestRow = std::size_t{16} << 20;
constexpr std::size_t mostCells = 200'000;
constexpr char32_t replacement = 0xFFFD;

void appendUtf8(std::string& out, char32_t code)
{
    const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | (code >> (6 * more)));
    for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
        out += static_cast<char>(0x80U | ((code >> shift) & 0x3FU));
    }
}

/// What spreadsheets on Western Windows save as plain "CSV". It differs from Unicode only from 0x80 to 0x9F.
std::string fromWindows1252(std::string_view text)
{
    constexpr std::u32string_view differing = U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    std::string out;
    for (const char c : text) {
        const char32_t code = static_cast<unsigned char>(c);
        appendUtf8(out, code >= 0x80 && code < 0xA0 ? differing[code - 0x80] : code);
    }
    return out;
}

bool isUtf8(const std::string& text)
{
    for (const char c : text) {
        if (static_cast<unsigned char>(c) >= 0x80) {
            return validUtf8(text) == text;
        }
    }
    return true;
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
    : bytes_(bytes), size_(size), separator_(separator)
{
}

double RowReader::progress() const
{
    return size_ == 0 ? 1 : static_cast<double>(offset_) / static_cast<double>(size_);
}

bool RowReader::refill()
{
    std::string raw(std::min<std::uint64_t>(pieceSize, size_ - offset_), '\0');
    for (std::size_t filled = 0; filled < raw.size();) {
        const std::size_t count = bytes_.read(offset_ + filled, std::span(raw).subspan(filled));
        if (count == 0) {
            throw BadRow("the file became shorter while it was read");
        }
        filled += count;
    }
    const std::size_t count = raw.size();
    if (offset_ == 0) {
        detectEncoding(raw);
    }
    offset_ += count;
    position_ = 0;
    if (encoding_ == Encoding::Utf8) {
        text_ = std::move(raw);
    } else {
        decodeUtf16(raw);
    }
    return count > 0;
}

void RowReader::detectEncoding(std::string& raw)
{
    // With no byte order mark, UTF-16 shows in the zero half of an ASCII character.
    if (raw.starts_with("\xFF\xFE") || (raw.size() > 1 && raw[0] != 0 && raw[1] == 0)) {
        encoding_ = Encoding::Utf16Little;
    } else if (raw.starts_with("\xFE\xFF") || (raw.size() > 1 && raw[0] == 0 && raw[1] != 0)) {
        encoding_ = Encoding::Utf16Big;
    }
}

void RowReader::decodeUtf16(std::string_view raw)
{
    text_.clear();
    const std::size_t high = encoding_ == Encoding::Utf16Big ? 0 : 1;
    for (; raw.size() >= 2; raw.remove_prefix(2)) {
        const char32_t unit = static_cast<unsigned char>(raw[high]) * 256U + static_cast<unsigned char>(raw[1 - high]);
        const bool isHigh = (unit & 0xFC00U) == 0xD800;
        const bool isLow = (unit & 0xFC00U) == 0xDC00;
        if (isLow != (highSurrogate_ != 0)) {
            appendUtf8(text_, replacement);
        } else if (isLow) {
            appendUtf8(text_, 0x10000 + ((highSurrogate_ - 0xD800) << 10U) + (unit - 0xDC00));
        }
        if (!isHigh && !isLow) {
            appendUtf8(text_, unit);
        }
        highSurrogate_ = isHigh ? unit : 0;
    }
}

int RowReader::peek()
{
    while (position_ == text_.size()) {
        if (!refill()) {
            return end;
        }
    }
    return static_cast<unsigned char>(text_[position_]);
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
    if (++rowSize_ > longestRow) {
        throw BadRow("the row is longer than the limit of 16 MiB");
    }
    if (c == '\n' || (c == '\r' && peek() != '\n')) {
        ++line_;
    }
    return c;
}

void RowReader::readQuoted(std::string& cell)
{
    const std::size_t firstLine = line_;
    for (int c = take(); c != '"' || peek() == '"'; c = take()) {
        if (c == end) {
            if (line_ != firstLine) {
                throw BadRow("a quotation mark is never closed");
            }
            return; // The file was cut in its last line.
        }
        cell += static_cast<char>(c == '"' ? take() : c);
    }
    while (peek() == ' ') {
        take();
    }
}

/// Returns the character that ended the cell.
int RowReader::readCell(std::string& cell)
{
    bool mayOpen = true;
    for (;;) {
        const int c = take();
        if (c == separator_ || c == '\n' || c == '\r' || c == end) {
            return c;
        }
        if (c == '"' && mayOpen) {
            cell.clear();
            readQuoted(cell);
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
            const std::string_view rest = std::string_view(text_).substr(position_, longestRow - rowSize_);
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
        if (row.cells.size() == mostCells) {
            throw BadRow("the row has more than the limit of 200,000 cells");
        }
        std::string& cell = row.cells.emplace_back();
        last = readCell(cell);
        if (!isUtf8(cell)) {
            cell = fromWindows1252(cell);
            row.legacyEncoding = true;
        }
    } while (last == separator_);
    row.terminated = last != end;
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
