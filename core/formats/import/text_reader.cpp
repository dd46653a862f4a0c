#include "core/formats/import/text_reader.h"

#include "core/formats/import/problems.h"
#include "core/platform/code_page.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>
#include <utf8.h>

#include <algorithm>
#include <utility>

namespace loadline::importing {
namespace {

constexpr std::size_t pieceSize = std::size_t{1} << 16;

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
        text_.Clear();
        if (units_.GetType() == rapidjson::kUTF8) {
            if (std::exchange(started_, true) || bytes_.overrun()) {
                return bytes_.takePiece();
            }
            text_.Put(static_cast<char>(units_.Peek()));
        } else {
            using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
            while (!bytes_.overrun() && text_.GetSize() < pieceSize) {
                if (!Transcoder::Transcode(units_, text_)) {
                    rapidjson::UTF8<>::Encode(text_, U'\uFFFD');
                }
            }
        }
        return {text_.GetString(), text_.GetSize()};
    }

    double progress() const { return bytes_.progress(); }

private:
    ByteStream bytes_;
    rapidjson::AutoUTFInputStream<unsigned, ByteStream> units_;
    rapidjson::StringBuffer text_;
    bool started_ = false;
};

bool convertLegacyText(std::string& text)
{
    if (utf8::is_valid(text.begin(), text.end())) {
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
        const auto end = std::ranges::find_if(unread_, [](char c) { return c == '\n' || c == '\r' || c == 0; });
        const auto length = static_cast<std::size_t>(end - unread_.begin());
        line.text += unread_.substr(0, std::min(length, maxLineSize - line.text.size()));
        stop = end == unread_.end() ? '\0' : *end;
        unread_.remove_prefix(std::min(length + 1, unread_.size()));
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
