#pragma once

#include "core/model/byte_source.h"

#include <memory>
#include <string>
#include <string_view>

namespace loadline::importing {

struct Line {
    std::string text;            ///< Valid UTF-8, without its line break, zero bytes or a byte order mark.
    std::size_t number = 0;      ///< From 1. A carriage return alone ends a line, but editors do not count it.
    bool terminated = true;      ///< False if the file ends before the line does.
    bool legacyEncoding = false; ///< It was not UTF-8, and was read as Windows-1252.
};

bool isAscii(std::string_view text);
/// Converts `text` from Windows-1252 unless it is UTF-8, and says whether it did.
bool convertLegacyText(std::string& text);

/// Reads a file of UTF-8, UTF-16 or UTF-32 as UTF-8, either in pieces or in lines.
class TextReader {
public:
    static constexpr std::size_t maxLineSize = std::size_t{64} << 10;

    /// Reads the first `size` bytes, so that every pass over a growing file sees the same text.
    TextReader(ByteSource& bytes, std::uint64_t size);
    TextReader(const TextReader&) = delete;
    TextReader& operator=(const TextReader&) = delete;
    ~TextReader();

    /// Valid until the next call, and empty only at the end. A file of single bytes is passed on unchecked, for
    /// convertLegacyText(). Throws BadRow if the file has shrunk.
    std::string_view nextPiece();
    /// False at the end. Any bytes will do: only the first maxLineSize of a line are kept. Throws like nextPiece().
    bool nextLine(Line& line);
    double progress() const;

private:
    class ByteStream;
    class Decoder;

    bool hasText();

    std::unique_ptr<Decoder> decoder_;
    std::string_view unread_;
    std::size_t lineNumber_ = 1;
};

} // namespace loadline::importing
