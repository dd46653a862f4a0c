#include "core/formats/import/text/text_reader.h"

#include "core/formats/import/text/problems.h"
#include "core/platform/system/code_page.h"

#include <rapidjson/encodedstream.h>
#include <utf8.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace loadline::importing {
namespace {

constexpr std::size_t pieceSize = std::size_t{1} << 16;

/// How much of `text` comes before the end of a line or a zero byte. It looks only so far, since a file may have
/// none of one of them, and the C library searches for each many bytes at a time.
std::size_t lineLength(std::string_view text)
{
    text = text.substr(0, 512);
    for (const char stop : {'\n', '\r', '\0'}) {
        text = text.substr(0, text.find(stop));
    }
    return text.size();
}

} // namespace

/// The start of a ByteSource as a byte stream of RapidJSON, which dictates the names with capitals.
class TextReader::ByteStream {
public:
    using Ch = char;

    ByteStream(ByteSource& bytes, std::uint64_t size) : bytes_(bytes), size_(size) {}

    const char* Peek4() { return buffered().size() >= 4 ? unread_.data() : nullptr; }
    char Take()
    {
        overrun_ = buffered().empty();
        if (overrun_) {
            return 0;
        }
        const char byte = unread_.front();
        unread_.remove_prefix(1);
        return byte;
    }

    /// Take() has gone past the end.
    bool overrun() const { return overrun_; }
    std::string_view takePiece()
    {
        buffered();
        return std::exchange(unread_, {});
    }
    double progress() const { return size_ == 0 ? 1 : static_cast<double>(offset_) / static_cast<double>(size_); }

private:
    std::string_view buffered()
    {
        if (unread_.empty()) {
            buffer_.resize(std::min<std::uint64_t>(pieceSize, size_ - offset_));
            for (std::span<char> room(buffer_); !room.empty();) {
                const std::size_t count = bytes_.read(offset_, room);
                if (count == 0) {
                    throw BadRow("the file became shorter while it was read");
                }
                offset_ += count;
                room = room.subspan(count);
            }
            unread_ = buffer_;
        }
        return unread_;
    }

    ByteSource& bytes_;
    std::uint64_t size_;
    std::uint64_t offset_ = 0;
    std::string buffer_;
    std::string_view unread_;
    bool overrun_ = false;
};

/// RapidJSON's streams tell the Unicode encodings apart even without a byte order mark, which uchardet does not.
class TextReader::Decoder {
public:
    Decoder(ByteSource& bytes, std::uint64_t size) : bytes_(bytes, size), units_(bytes_) {}

    std::string_view next()
    {
        // The stream of code units is always one unit ahead of the bytes.
        text_.bytes.clear();
        if (units_.GetType() == rapidjson::kUTF8) {
            if (std::exchange(started_, true) || bytes_.overrun()) {
                return bytes_.takePiece();
            }
            text_.Put(static_cast<char>(units_.Peek()));
        } else {
            using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
            while (!bytes_.overrun() && text_.bytes.size() < pieceSize) {
                if (!Transcoder::Transcode(units_, text_)) {
                    rapidjson::UTF8<>::Encode(text_, U'\uFFFD');
                }
            }
        }
        return text_.bytes;
    }

    double progress() const { return bytes_.progress(); }

private:
    /// RapidJSON 1.1's StringBuffer adds to a null pointer on its first use.
    struct Output {
        using Ch = char;
        void Put(char byte) { bytes += byte; }
        std::string bytes;
    };

    ByteStream bytes_;
    rapidjson::AutoUTFInputStream<unsigned, ByteStream> units_;
    Output text_;
    bool started_ = false;
};

bool isAscii(std::string_view text)
{
    // Without an early exit, eight bytes are checked at a time.
    std::uint64_t bits = 0;
    for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
        std::memcpy(&word, text.data(), sizeof word);
        bits |= word;
    }
    for (const char c : text) {
        bits |= static_cast<unsigned char>(c);
    }
    return (bits & 0x8080'8080'8080'8080U) == 0;
}

bool convertLegacyText(std::string& text)
{
    if (isAscii(text) || utf8::is_valid(text.begin(), text.end())) {
        return false;
    }
    text = fromWindows1252(text);
    return true;
}

TextReader::TextReader(ByteSource& bytes, std::uint64_t size) : decoder_(std::make_unique<Decoder>(bytes, size)) {}

TextReader::~TextReader() = default;

double TextReader::progress() const
{
    return decoder_->progress();
}

bool TextReader::hasText()
{
    if (unread_.empty()) {
        unread_ = decoder_->next();
    }
    return !unread_.empty();
}

std::string_view TextReader::nextPiece()
{
    hasText();
    return std::exchange(unread_, {});
}

bool TextReader::nextLine(Line& line)
{
    if (!hasText()) {
        return false;
    }
    line.text.clear();
    line.number = lineNumber_;
    char stop = 0;
    while (stop == 0 && hasText()) {
        const std::size_t length = lineLength(unread_);
        line.text += unread_.substr(0, std::min(length, maxLineSize - line.text.size()));
        unread_.remove_prefix(length);
        if (!unread_.empty() && (unread_.front() == '\n' || unread_.front() == '\r' || unread_.front() == 0)) {
            stop = unread_.front();
            unread_.remove_prefix(1);
        }
    }
    if (stop == '\r' && hasText() && unread_.front() == '\n') {
        stop = '\n';
        unread_.remove_prefix(1);
    }
    lineNumber_ += stop == '\n' ? 1 : 0;
    line.terminated = stop != 0;
    // Files that were joined have a byte order mark at the start of each part.
    if (utf8::starts_with_bom(line.text.begin(), line.text.end())) {
        line.text.erase(0, sizeof(utf8::bom));
    }
    line.legacyEncoding = convertLegacyText(line.text);
    return true;
}

} // namespace loadline::importing
