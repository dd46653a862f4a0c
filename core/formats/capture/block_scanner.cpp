#include "core/formats/capture/block_scanner.h"

#include "core/formats/capture/wire.h"

#include <algorithm>
#include <utility>

namespace loadline::capture {
namespace {

constexpr std::size_t readAhead = std::size_t{16} << 10;
constexpr std::size_t maxSkippedStretches = 100'000;

/// The offset of a block that is about times before `time` and lies close to it, or 0.
std::uint64_t bisect(BlockScanner& scanner, std::uint64_t size, Nanoseconds time)
{
    std::uint64_t low = 0;
    for (std::uint64_t high = size; low + readAhead < high;) {
        const std::uint64_t middle = low + (high - low) / 2;
        scanner.moveTo(middle);
        if (const auto block = scanner.next(high); block && block->until < time) {
            low = block->offset;
        } else {
            high = middle;
        }
    }
    return low;
}

} // namespace

std::optional<Block> BlockScanner::next(std::uint64_t limit)
{
    if (pipeEnded_) {
        return std::nullopt;
    }
    const auto block = find(position_ + (std::exchange(rejected_, false) ? 1 : 0), limit);
    if (!block) {
        unreadTail_ = std::max(bufferOffset_ + buffer_.size(), position_) - position_;
        pipeEnded_ = isPipe_;
        buffer_.clear(); // On NFS, the end of a growing file can read as zeros at first.
        return std::nullopt;
    }
    unreadTail_ = 0;
    if (block->offset > position_) {
        skipped_[position_] = block->offset - position_;
        requireAtMost(skipped_.size(), maxSkippedStretches, "damaged blocks");
    }
    position_ = block->offset + headerSize + block->storedSize;
    return block;
}

std::optional<std::string_view> BlockScanner::contents(const Block& block)
{
    requireAtMost(std::max(block.storedSize, block.expandedSize), largestBlock, "bytes in a block");
    const std::string_view stored = fetch(block.offset, headerSize + block.storedSize).substr(headerSize);
    if (stored.size() < block.storedSize) {
        reject(block);
        return std::nullopt;
    }
    const auto expanded = expander_.expand(stored.substr(0, block.storedSize), block.expandedSize);
    if (!expanded) {
        // Else a small file of headers that all claim a large size would take hours.
        wastedBytes_ += std::max(block.storedSize, block.expandedSize);
        requireAtMost(wastedBytes_, 8 * (largestBlock + block.offset), "bytes in damaged blocks");
        reject(block);
    }
    return expanded;
}

void BlockScanner::reject(const Block& block)
{
    position_ = block.offset;
    rejected_ = true;
}

void BlockScanner::moveTo(std::uint64_t position)
{
    position_ = position;
    rejected_ = false;
    unreadTail_ = 0;
}

std::optional<Block> BlockScanner::find(std::uint64_t from, std::uint64_t limit)
{
    while (from < limit) {
        const std::string_view bytes = fetch(from, headerSize);
        if (bytes.size() < headerSize) {
            break;
        }
        if (const auto header = decodeHeader(bytes)) {
            return Block{*header, from};
        }
        from += std::min(bytes.find(blockMark, 1), bytes.size() - blockMark.size() + 1);
    }
    return std::nullopt;
}

std::string_view BlockScanner::fetch(std::uint64_t offset, std::size_t count)
{
    if (offset < bufferOffset_ || offset > bufferOffset_ + buffer_.size()) {
        buffer_.clear();
        bufferOffset_ = offset;
    }
    while (bufferOffset_ + buffer_.size() < offset + count) {
        buffer_.erase(0, offset - bufferOffset_);
        bufferOffset_ = offset;
        // The buffer grows with what has arrived, not with what a header claims.
        const std::size_t held = buffer_.size();
        buffer_.resize(held + std::max(readAhead, std::min(held, count - held)));
        const std::size_t added = source_.read(offset + held, std::span(buffer_).subspan(held));
        buffer_.resize(held + added);
        if (added == 0) {
            break;
        }
    }
    return std::string_view(buffer_).substr(offset - bufferOffset_);
}

std::uint64_t findDirectoryBefore(ByteSource& source, Nanoseconds time)
{
    BlockScanner scanner(source);
    time = std::min<Nanoseconds>(time, std::chrono::microseconds(longestTime));
    for (Nanoseconds lookBack = std::chrono::seconds(70);; lookBack *= 4) {
        const std::uint64_t start = lookBack < time ? bisect(scanner, source.size().value_or(0), time - lookBack) : 0;
        std::uint64_t found = 0;
        scanner.moveTo(start);
        for (auto block = scanner.next(); block && block->until < time; block = scanner.next()) {
            if (block->kind == BlockKind::Directory && scanner.contents(*block)) {
                found = block->offset;
            }
        }
        if (found != 0 || start == 0) {
            return found;
        }
    }
}

} // namespace loadline::capture
