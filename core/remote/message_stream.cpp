#include "core/remote/message_stream.h"

#include "core/formats/capture/wire.h"
#include "core/model/error.h"
#include "core/model/text.h"

#include <algorithm>
#include <utility>

#include <zstd.h>

namespace loadline::remote {
namespace {

using namespace capture;

/// No login text holds the first byte by chance: it cannot start a character in UTF-8.
constexpr std::string_view helloMark = "\x89LDL agent ";
constexpr std::size_t longestHello = 100;
constexpr int windowLog = 20;

} // namespace

VersionMismatch::VersionMismatch(int protocol, std::string_view release)
    : std::runtime_error("Loadline " + printable(release) + " on the other side speaks version " +
                         std::to_string(protocol) + " of the agent protocol, and this one speaks version " +
                         std::to_string(protocolVersion))
{
}

std::string hello(std::string_view release, int protocol)
{
    return std::string(helloMark) + std::to_string(protocol) + " " + std::string(release) + "\n";
}

MessageWriter::MessageWriter() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx)
{
    if (!context_) {
        throw std::bad_alloc();
    }
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, windowLog);
}

std::string MessageWriter::encode(const Message& message)
{
    std::string stored(ZSTD_compressBound(message.contents.size()), '\0');
    if (stored.size() > largestBlock) {
        throw Failure("one tick holds more than fits in a message");
    }
    ZSTD_inBuffer input{message.contents.data(), message.contents.size(), 0};
    ZSTD_outBuffer output{stored.data(), stored.size(), 0};
    if (const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input, ZSTD_e_flush); left != 0) {
        throw Failure(std::string("cannot compress a message: ") + ZSTD_getErrorName(left));
    }
    const BlockHeader header{.version = protocolVersion,
                             .kind = static_cast<BlockKind>(message.kind),
                             .storedSize = static_cast<std::uint32_t>(output.pos),
                             .expandedSize = static_cast<std::uint32_t>(input.size),
                             .after = message.after,
                             .until = message.until};
    return encodeHeader(header).append(stored, 0, output.pos);
}

MessageReader::MessageReader() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx)
{
    if (!context_) {
        throw std::bad_alloc();
    }
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, windowLog);
}

void MessageReader::add(std::string_view bytes)
{
    dropped_ += taken_;
    buffer_.erase(0, std::exchange(taken_, 0));
    buffer_ += bytes;
}

std::optional<Message> MessageReader::next()
{
    greeted_ = greeted_ || findHello();
    const std::string_view rest = std::string_view(buffer_).substr(taken_);
    if (!greeted_ || rest.size() < headerSize) {
        return std::nullopt;
    }
    const auto header = decodeHeader(rest);
    require(header && header->version == protocolVersion);
    requireAtMost(std::max(header->storedSize, header->expandedSize), largestBlock, "bytes in a message");
    if (rest.size() < headerSize + header->storedSize) {
        return std::nullopt;
    }
    taken_ += headerSize + header->storedSize;
    std::string contents = expand(rest.substr(headerSize, header->storedSize), header->expandedSize);
    return Message{static_cast<MessageKind>(header->kind), std::move(contents), header->after, header->until};
}

bool MessageReader::findHello()
{
    const std::size_t mark = buffer_.find(helloMark, taken_);
    // The end of what has come may be the start of the mark.
    taken_ = mark != std::string::npos ? mark : buffer_.size() - std::min(buffer_.size(), helloMark.size());
    requireAtMost(bytesRead(), longestLoginText, "bytes of text before the hello");
    if (mark == std::string::npos) {
        return false;
    }
    const std::string_view rest = std::string_view(buffer_).substr(mark + helloMark.size(), longestHello);
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos) {
        require(rest.size() < longestHello);
        return false;
    }
    const std::vector<std::string_view> words = split(rest.substr(0, end), ' ');
    const auto protocol = words.size() >= 2 ? parseNumber<int>(words[0]) : std::nullopt;
    require(protocol.has_value());
    if (protocol != protocolVersion) {
        throw VersionMismatch(protocol.value_or(0), words[1]);
    }
    taken_ += helloMark.size() + end + 1;
    return true;
}

std::string MessageReader::expand(std::string_view stored, std::size_t size)
{
    std::string contents(size + 1, '\0'); // The spare byte shows up a message that is longer than it says.
    ZSTD_inBuffer input{stored.data(), stored.size(), 0};
    ZSTD_outBuffer output{contents.data(), contents.size(), 0};
    if (!stored.empty()) { // zstd takes a run of calls that bring nothing for an error.
        require(ZSTD_isError(ZSTD_decompressStream(context_.get(), &output, &input)) == 0);
    }
    require(input.pos == input.size && output.pos == size);
    contents.resize(size);
    return contents;
}

} // namespace loadline::remote
