#pragma once

#include "core/remote/frame_codec.h"
#include "core/remote/messages.h"

#include <variant>

namespace loadline::remote {

struct Refusal {
    std::string reason;
};

/// A message from a later version of the protocol.
struct Skipped {};

/// Reads all that one agent sends, and holds it to the protocol's order and limits.
class AgentReader {
public:
    using Item = std::variant<Skipped, Pong, Started, Refusal, Frame, ProcessListChanges>;

    /// As for MessageReader.
    void add(std::string_view bytes) { messages_.add(bytes); }
    /// A pong comes before Started, and that comes once, before any frame or list.
    /// Throws VersionMismatch, capture::Malformed or capture::OverLimit.
    std::optional<Item> next();

    bool greeted() const { return messages_.greeted(); }
    const FrameDecoder& frames() const { return frames_; }
    /// For when the link is lost: the processes that were listed may well live on, but their figures are old.
    ProcessListChanges rowsWithoutFigures() const;

private:
    void countText(const Message& message);
    void countRows(const ProcessListChanges& changes);

    MessageReader messages_;
    FrameDecoder frames_;
    bool ponged_ = false;
    bool started_ = false;
    std::uint64_t textBytes_ = 0;
    std::map<TaskId, ProcessRow> rows_; ///< As the receiver holds them.
    std::size_t rowBytes_ = 0;
};

} // namespace loadline::remote
