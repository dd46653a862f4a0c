#include "core/remote/agent_reader.h"

#include "core/formats/capture/frames_block.h"

namespace loadline::remote {
namespace {

using namespace capture;

constexpr std::size_t longestRefusal = 1000;

std::size_t textOf(const std::optional<Reading>& reading)
{
    const Gap* gap = reading ? reading->gap() : nullptr;
    return gap != nullptr ? gap->detail.size() + gap->remedy.size() : 0;
}

std::size_t textOf(const ProcessRow& row)
{
    return row.name.size() + row.user.size() + row.commandLine.size() + row.cgroup.size() + row.container.size() +
           textOf(row.gpu) + textOf(row.gpuMemory);
}

} // namespace

std::optional<AgentReader::Item> AgentReader::next()
{
    const auto message = messages_.next();
    if (!message) {
        return std::nullopt;
    }
    countText(*message);
    switch (message->kind) {
    case MessageKind::Pong:
        ponged_ = true;
        return decodePong(message->contents);
    case MessageKind::Started:
        require(ponged_ && !std::exchange(started_, true));
        return decodeStarted(message->contents);
    case MessageKind::Refusal:
        return Refusal{message->contents.substr(0, longestRefusal)};
    case MessageKind::Frame:
        require(started_);
        return frames_.decode(*message);
    case MessageKind::ProcessList: {
        require(started_);
        ProcessListChanges changes = decodeProcessList(message->contents);
        countRows(changes);
        return changes;
    }
    default:
        return Skipped{};
    }
}

ProcessListChanges AgentReader::rowsWithoutFigures() const
{
    ProcessListChanges changes;
    for (const auto& [id, known] : rows_) {
        ProcessRow& row = changes.changed.emplace_back(known);
        row.cpu = row.resident = std::nullopt;
        row.gpu = row.gpuMemory = std::nullopt;
    }
    return changes;
}

void AgentReader::countText(const Message& message)
{
    textBytes_ += message.contents.size() - (message.kind == MessageKind::Frame ? streamBytes(message.contents) : 0);
    if (textBytes_ > maxChangeBytes + maxTextPerByte * messages_.bytesRead()) {
        throw OverLimit("messages that expand to more than " + std::to_string(maxTextPerByte) + " times their size");
    }
}

void AgentReader::countRows(const ProcessListChanges& changes)
{
    if (changes.complete) {
        rows_.clear();
        rowBytes_ = 0;
    }
    for (const TaskId id : changes.removed) {
        if (const auto row = rows_.extract(id)) {
            rowBytes_ -= textOf(row.mapped());
        }
    }
    for (const ProcessRow& row : changes.changed) {
        rowBytes_ += textOf(row);
        rowBytes_ -= textOf(std::exchange(rows_[row.id], row));
    }
    requireAtMost(rows_.size(), maxRecords, "processes");
    requireAtMost(rowBytes_, largestBlock, "bytes of text in the process list");
}

} // namespace loadline::remote
