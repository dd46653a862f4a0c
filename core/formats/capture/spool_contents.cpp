#include "core/formats/capture/spool_contents.h"

#include "core/formats/capture/block_scanner.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/input_file.h"

#include <algorithm>
#include <numeric>

namespace loadline {
namespace {

constexpr std::size_t copiedAtOnce = std::size_t{1} << 20;

class JoinedPieces final : public ByteSource {
public:
    explicit JoinedPieces(std::vector<SpoolContents::Piece> pieces) : pieces_(std::move(pieces))
    {
        for (const SpoolContents::Piece& piece : pieces_) {
            starts_.push_back(starts_.back() + piece.size);
        }
    }

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        const auto index = static_cast<std::size_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1;
        if (index == pieces_.size()) {
            return 0;
        }
        return pieces_[index].file->read(
            offset - starts_[index], buffer.first(std::min<std::uint64_t>(buffer.size(), starts_[index + 1] - offset)));
    }

    std::optional<std::uint64_t> size() const override { return starts_.back(); }

private:
    std::vector<SpoolContents::Piece> pieces_;
    std::vector<std::uint64_t> starts_{0}; ///< Of each piece, and then the end of the last.
};

class BytesInMemory final : public ByteSource {
public:
    explicit BytesInMemory(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        return offset < bytes_->size() ? bytes_->copy(buffer.data(), buffer.size(), offset) : 0;
    }

    std::optional<std::uint64_t> size() const override { return bytes_->size(); }

private:
    std::shared_ptr<const std::string> bytes_;
};

std::optional<capture::Block> lastIntactBlock(ByteSource& file)
{
    const std::uint64_t size = file.size().value_or(0);
    for (std::uint64_t lookBack = std::uint64_t{64} << 10;; lookBack *= 4) {
        capture::BlockScanner scanner(file);
        scanner.moveTo(size - std::min(size, lookBack));
        std::optional<capture::Block> last;
        while (const auto block = scanner.next(size)) {
            last = scanner.contents(*block) ? block : last;
        }
        if (last || lookBack >= size) {
            return last;
        }
    }
}

} // namespace

SpoolContents::SpoolContents(std::string name, std::vector<Piece> pieces, TimeRange times)
    : name_(std::move(name)), pieces_(std::move(pieces)), times_(times)
{
}

std::string SpoolContents::endBlock() const
{
    return capture::Compressor().makeBlock(capture::BlockKind::End, times_.to, times_.to, std::string_view());
}

std::shared_ptr<ByteSource> SpoolContents::asCapture() const
{
    std::vector<Piece> pieces = pieces_;
    pieces.push_back(memoryPiece(std::make_shared<const std::string>(endBlock())));
    return std::make_shared<JoinedPieces>(std::move(pieces));
}

std::uint64_t SpoolContents::size() const
{
    return std::accumulate(pieces_.begin(), pieces_.end(), std::uint64_t{0},
                           [](std::uint64_t sum, const Piece& piece) { return sum + piece.size; });
}

std::unique_ptr<CaptureReader> SpoolContents::read(Nanoseconds from) const
{
    auto reader = std::make_unique<CaptureReader>(std::make_unique<JoinedPieces>(pieces_), name_);
    reader->seek(from);
    return reader;
}

bool SpoolContents::save(ByteSink& output, const std::stop_token& stop,
                         const std::function<void(double)>& progress) const
{
    const bool complete = copyBlocks(output, stop, progress);
    if (complete) {
        output.write(endBlock());
    }
    return complete;
}

bool SpoolContents::copyBlocks(ByteSink& output, const std::stop_token& stop,
                               const std::function<void(double)>& progress) const
{
    const std::uint64_t total = size();
    JoinedPieces bytes(pieces_);
    std::string buffer(copiedAtOnce, '\0');
    for (std::uint64_t copied = 0; copied < total;) {
        if (stop.stop_requested()) {
            return false;
        }
        const std::size_t count = bytes.read(copied, buffer);
        if (count == 0) {
            throw Failure("cannot read " + printable(name_) + ": another program has cut it short");
        }
        output.write(std::string_view(buffer).substr(0, count));
        copied += count;
        if (progress) {
            progress(static_cast<double>(copied) / static_cast<double>(total));
        }
    }
    return true;
}

std::optional<StoredPieces> readPieces(const std::string& name, const std::vector<std::string>& paths)
{
    std::vector<SpoolContents::Piece> pieces;
    for (const std::string& path : paths) {
        auto file = std::make_shared<InputFile>(path);
        pieces.push_back({file, file->size().value_or(0)});
    }
    std::optional<capture::Block> last;
    while (!pieces.empty() && !(last = lastIntactBlock(*pieces.back().file))) {
        pieces.pop_back();
    }
    if (!last || last->until == capture::beforeFirstFrame) {
        return std::nullopt;
    }
    const bool ended = last->kind == capture::BlockKind::End;
    pieces.back().size = last->offset + (ended ? 0 : capture::headerSize + last->storedSize);
    const capture::Block first = capture::BlockScanner(*pieces.front().file).next().value_or(capture::Block{});
    const TimeRange times{std::clamp(first.after, Nanoseconds{0}, std::max(last->until, Nanoseconds{0})), last->until};
    return StoredPieces{{name, std::move(pieces), times}, ended, last->until - last->after};
}

SpoolContents::Piece memoryPiece(std::shared_ptr<const std::string> bytes)
{
    const std::uint64_t size = bytes->size();
    return {std::make_shared<BytesInMemory>(std::move(bytes)), size};
}

} // namespace loadline
