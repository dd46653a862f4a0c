#pragma once

#include "core/formats/capture/block.h"

#include <stdexcept>

/// The protocol between a window and `loadline-cli agent` (docs/remote.md).
namespace loadline::remote {

inline constexpr int protocolVersion = 1;
inline constexpr std::size_t longestLoginText = std::size_t{1} << 20;

// The numbers are on the wire: append only.
enum class MessageKind : std::uint8_t {
    Start = 16,
    Settings,
    Ping,
    Hurry,
    Started = 32,
    Refusal,
    Pong,
    Frame,
    ProcessList,
};

struct Message {
    MessageKind kind = MessageKind::Ping;
    std::string contents;
    Nanoseconds after{}; ///< For a frame, as in a capture's block.
    Nanoseconds until{};
};

/// The other side speaks another version of the protocol.
class VersionMismatch : public std::runtime_error {
public:
    VersionMismatch(int protocol, std::string_view release);
};

/// What each side sends first. `release` is Loadline's version, for people.
std::string hello(std::string_view release, int protocol = protocolVersion);

/// All messages go through one zstd stream, so what repeats from frame to frame costs next to nothing.
class MessageWriter {
public:
    MessageWriter();

    /// The bytes of all calls must be sent, in order. Throws Failure.
    std::string encode(const Message& message);

private:
    std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
};

/// Finds the hello and the messages in untrusted bytes, however they are cut into pieces.
class MessageReader {
public:
    MessageReader();

    /// Call it only after next() has run dry; then one message and one piece are all that is ever held.
    void add(std::string_view bytes);
    /// None until more is added. Throws VersionMismatch, capture::Malformed or capture::OverLimit.
    std::optional<Message> next();

    bool greeted() const { return greeted_; }
    /// How many bytes the hello and the messages so far took up.
    std::uint64_t bytesRead() const { return dropped_ + taken_; }

private:
    bool findHello();
    std::string expand(std::string_view stored, std::size_t size);

    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
    std::string buffer_;
    std::size_t taken_ = 0;
    std::uint64_t dropped_ = 0;
    bool greeted_ = false;
};

} // namespace loadline::remote
