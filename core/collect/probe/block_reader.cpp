#include "core/collect/probe/block_reader.h"

#include "core/model/text.h"
#include "core/sdk/loadline_probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace loadline {
namespace {

using probe_layout::Block;
using probe_layout::checkpointSlots;

/// The words of a block that come before its tables.
class Head {
public:
    bool readFrom(const MemoryFile& file) { return file.read(0, std::as_writable_bytes(std::span(words_))); }
    std::uint64_t at(std::size_t offset) const { return words_[offset / sizeof words_[0]]; }
    std::optional<double> numberIf(std::size_t flagOffset, std::size_t offset) const
    {
        return at(flagOffset) != 0 ? std::optional(static_cast<double>(at(offset))) : std::nullopt;
    }

private:
    std::uint64_t words_[offsetof(Block, values) / sizeof(std::uint64_t)]{};
};

std::string textOf(std::span<const char> field)
{
    const std::string text = validUtf8(std::string(field.begin(), std::ranges::find(field, '\0')));
    return text.empty() ? "unnamed" : text;
}

/// The slots from that of checkpoint `first` on. What cannot be read is left zero.
std::vector<Block::Checkpoint> copyRing(const MemoryFile& file, std::uint64_t first, std::size_t count)
{
    std::vector<Block::Checkpoint> slots(count);
    const std::size_t start = first % checkpointSlots;
    const std::size_t beforeWrap = std::min(count, checkpointSlots - start);
    file.read(offsetof(Block, checkpoints) + start * sizeof slots[0],
              std::as_writable_bytes(std::span(slots).first(beforeWrap)));
    file.read(offsetof(Block, checkpoints), std::as_writable_bytes(std::span(slots).subspan(beforeWrap)));
    return slots;
}

} // namespace

bool namesProbeBlock(std::string_view linkTarget)
{
    static const std::string wanted = fmt::format("/memfd:{} (deleted)", probe_layout::memfdName);
    return linkTarget == wanted;
}

Result<BlockContents> BlockReader::read(std::size_t maxCheckpoints)
{
    Head head;
    if (!head.readFrom(file_) || head.at(offsetof(Block, magic)) != probe_layout::magic) {
        return std::make_error_code(std::errc::bad_message);
    }
    if (head.at(offsetof(Block, version)) != probe_layout::version) {
        return std::make_error_code(std::errc::not_supported);
    }
    BlockContents contents;
    if (const auto made = head.at(offsetof(Block, checkpointCount)); maxCheckpoints > 0 && made > nextCheckpoint_) {
        readCheckpoints(made, maxCheckpoints, contents);
        head.readFrom(file_); // So that no checkpoint is ahead of the counters.
    }
    contents.owner = head.at(offsetof(Block, pid));
    contents.created = head.at(offsetof(Block, created));
    contents.operations = head.at(offsetof(Block, operations));
    contents.syncs = head.at(offsetof(Block, syncs));
    contents.pending = head.numberIf(offsetof(Block, pendingSet), offsetof(Block, pending));
    contents.heapUsed = head.numberIf(offsetof(Block, heapTime), offsetof(Block, heapUsed));
    contents.heapReserved = head.numberIf(offsetof(Block, heapTime), offsetof(Block, heapReserved));

    std::vector<Block::Value> slots(
        std::min<std::uint64_t>(head.at(offsetof(Block, valueCount)), probe_layout::valueSlots));
    if (!slots.empty() && file_.read(offsetof(Block, values), std::as_writable_bytes(std::span(slots)))) {
        for (std::size_t index = 0; index < slots.size(); ++index) {
            if (index == names_.size()) {
                names_.push_back(textOf(slots[index].name));
            }
            contents.values.emplace_back(names_[index], std::bit_cast<double>(slots[index].bits));
        }
    }
    return contents;
}

void BlockReader::readCheckpoints(std::uint64_t made, std::size_t most, BlockContents& contents)
{
    const std::uint64_t first = made - std::min<std::uint64_t>(made - nextCheckpoint_, checkpointSlots);
    const std::size_t count = std::min<std::uint64_t>(made - first, most);
    const auto slots = copyRing(file_, first, count);
    const auto afterwards = copyRing(file_, first, count);
    for (std::size_t index = 0; index < count; ++index) {
        const Block::Checkpoint& slot = slots[index];
        if (slot.sequence == first + index + 1 && afterwards[index].sequence == slot.sequence) {
            std::string label = textOf(slot.label);
            contents.checkpoints.push_back({std::move(label), slot.time, slot.operations, slot.syncs});
        }
    }
    contents.dropped = first + count - nextCheckpoint_ - contents.checkpoints.size();
    nextCheckpoint_ = first + count;
}

} // namespace loadline
