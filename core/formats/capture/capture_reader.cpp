#include "core/formats/capture/capture_reader.h"

#include "core/formats/capture/block_scanner.h"
#include "core/formats/capture/frames_block.h"
#include "core/formats/capture/summary_block.h"
#include "core/formats/checkpoint_series.h"
#include "core/model/error.h"
#include "core/model/text.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>

namespace loadline {

using namespace capture;

namespace {

/// How far into a file to look for its first intact block before calling it something else.
constexpr std::uint64_t longestDamagedStart = std::uint64_t{64} << 10;

} // namespace

class CaptureReader::State {
public:
    State(std::unique_ptr<ByteSource> source, std::string_view name)
        : source_(std::move(source)), name_(printable(name)), scanner_(*source_)
    {
    }

    /// Runs `action`, and words a limit that it runs into for the user.
    template <typename Action>
    auto withinLimits(Action action)
    {
        try {
            return action();
        } catch (const OverLimit& excess) {
            throw Failure(fmt::format("{} is refused: it has {}", name_, excess.what()));
        }
    }

    void open()
    {
        auto block = nextBlock(longestDamagedStart);
        if (!block) {
            throw Failure(name_ + (scanner_.unreadTail() == 0 ? " is empty" : " is not a Loadline capture"));
        }
        for (take(*block); !recording_; take(*block)) {
            block = nextBlock();
            if (!block) {
                throw Failure(name_ + " is a Loadline capture, but its start is cut short or damaged");
            }
        }
    }

    /// It reads no further block once it has the frames up to `until`.
    FramePtr next(Nanoseconds until = Nanoseconds::max())
    {
        auto frame = checkpoints_.take(false);
        for (bool atEnd = false; !frame && !atEnd; frame = checkpoints_.take(atEnd)) {
            auto stored = !ready_.empty() || !synchronised_ || time_ < until ? nextStored() : std::nullopt;
            atEnd = !stored;
            if (stored) {
                checkpoints_.add(std::move(*stored));
            }
        }
        return frame ? std::make_shared<const Frame>(std::move(*frame)) : nullptr;
    }

    std::optional<Digest> nextDigest()
    {
        if (!source_->size()) {
            return std::nullopt;
        }
        if (!ready_.empty() || !checkpoints_.empty() || !synchronised_) {
            return digestFramesUntil(time_);
        }
        std::uint64_t start = scanner_.position();
        auto end = findEndOfPeriod();
        for (; end && end->until <= time_; end = findEndOfPeriod()) {
            take(*end);
            start = scanner_.position();
        }
        if (auto digest = end ? readSummary(*end) : std::nullopt) {
            return digest;
        }
        scanner_.moveTo(start);
        return end ? digestFramesUntil(end->until) : std::nullopt;
    }

    void seek(Nanoseconds from)
    {
        from_ = from;
        if (source_->size()) {
            origin_ = findDirectoryBefore(*source_, from);
            scanner_.moveTo(origin_);
            ready_.clear();
            checkpoints_ = {};
            textBytes_ = 0;
            time_ = beforeFirstFrame;
            synchronised_ = false;
            finished_ = false;
        }
    }

    double progress() const
    {
        const std::uint64_t size = source_->size().value_or(0);
        if (finished_ || size <= origin_) {
            return finished_ ? 1 : 0;
        }
        return std::min(1.0, static_cast<double>(scanner_.position() - origin_) / static_cast<double>(size - origin_));
    }

    std::vector<std::string> warnings() const
    {
        std::vector<std::string> lines;
        for (const auto& [offset, size] : scanner_.skipped()) {
            lines.push_back(fmt::format("{}: skipped {} damaged bytes at offset {}", name_, size, offset));
        }
        for (const auto& [from, to] : lostTimes_) {
            lines.push_back(fmt::format("{}: the readings from {:.3f} s to {:.3f} s are lost", name_,
                                        toSeconds(std::max(from, Nanoseconds{0})), toSeconds(to)));
        }
        if (scanner_.unreadTail() > 0) {
            lines.push_back(fmt::format("{}: skipped the last {} bytes, which are cut short or damaged", name_,
                                        scanner_.unreadTail()));
        }
        for (const std::string& metric : metrics_.skipped()) {
            lines.push_back(
                fmt::format("{}: skipped the metric {}, which this Loadline does not know", name_, printable(metric)));
        }
        return lines;
    }

    const Recording& recording() const { return *recording_; }
    bool finished() const { return finished_ && checkpoints_.empty(); }

private:
    std::optional<Frame> nextStored()
    {
        while (true) {
            while (ready_.empty()) {
                const auto block = nextBlock();
                if (!block) {
                    return std::nullopt;
                }
                take(*block);
            }
            Frame frame = std::move(ready_.front());
            ready_.pop_front();
            if (frame.time >= from_) {
                admit(frame);
                return frame;
            }
            declare(frame);
            declareAll_ = true;
        }
    }

    std::optional<Block> nextBlock(std::uint64_t limit = std::numeric_limits<std::uint64_t>::max())
    {
        const auto block = scanner_.next(limit);
        if (block && block->version > formatVersion) {
            throw Failure(fmt::format("{} is a capture of version {}, and this Loadline reads up to version {}", name_,
                                      block->version, formatVersion));
        }
        return block;
    }

    /// Calls `use` with the block's contents. A block that breaks the format counts as damaged.
    template <typename Use>
    void decode(const Block& block, Use use)
    {
        try {
            if (const auto contents = scanner_.contents(block)) {
                countText(block, *contents);
                ChangeDecoder changes(metrics_);
                use(*contents, changes);
                changeBytes_ += changes.bytesDecoded();
                requireAtMost(changeBytes_, maxChangeBytes, "bytes of declarations between two directory blocks");
            }
        } catch (const Malformed&) {
            scanner_.reject(block);
        }
    }

    void countText(const Block& block, std::string_view contents)
    {
        textBytes_ += contents.size() - (block.kind == BlockKind::Frames ? streamBytes(contents) : 0);
        if (textBytes_ > maxChangeBytes + maxTextPerByte * (block.offset + block.storedSize - origin_)) {
            throw OverLimit(fmt::format("blocks that expand to more than {} times their size", maxTextPerByte));
        }
    }

    /// Blocks that are of no use are still checked: the size of one that was cut would hide the next.
    void take(const Block& block)
    {
        decode(block, [&](std::string_view contents, ChangeDecoder& changes) {
            if (block.kind == BlockKind::Directory) {
                takeDirectory(block, decodeDirectory(contents, changes));
            } else if (block.kind == BlockKind::Frames) {
                takeFrames(block, contents, changes);
            } else if (block.kind == BlockKind::End) {
                finished_ = true;
                noteLossUntil(block.until);
            }
        });
    }

    void takeDirectory(const Block& block, DirectoryBlock contents)
    {
        if (!recording_) {
            recording_ = std::move(contents.recording);
        } else if (contents.recording != *recording_) {
            throw Failure(fmt::format("{} holds a second recording at offset {}", name_, block.offset));
        }
        require(!synchronised_ || block.until >= time_);
        if (!synchronised_ || lostChanges_ || block.until > time_) {
            declareAll_ = contents.directory.size() + contents.directory.sources().size() > 0;
        }
        if (!synchronised_) {
            time_ = block.until;
        }
        synchronised_ = true;
        lostChanges_ = false;
        changeBytes_ = 0;
        directory_ = std::move(contents.directory);
    }

    void takeFrames(const Block& block, std::string_view contents, ChangeDecoder& changes)
    {
        require(synchronised_ && block.after >= time_);
        const bool missedSome = block.after > time_;
        std::vector<Frame> frames = decodeFrames(block, contents, missedSome, changes);
        if (block.until >= from_) {
            decodeSamples(block, contents, directory_, frames);
        }
        noteLossUntil(block.after);
        lostChanges_ = lostChanges_ || missedSome; // The recap makes up for one block, but more may be missing.
        time_ = block.until;
        ready_.assign(std::make_move_iterator(frames.begin()), std::make_move_iterator(frames.end()));
    }

    void noteLossUntil(Nanoseconds time)
    {
        if (time > time_ && time >= from_) {
            lostTimes_[time_] = time;
        }
    }

    /// Passes over frames, unread, to the summary that follows them or, if that is lost, to the next directory.
    std::optional<Block> findEndOfPeriod()
    {
        auto block = nextBlock();
        while (block && block->kind != BlockKind::Summary && block->kind != BlockKind::Directory) {
            block = nextBlock();
        }
        return block;
    }

    /// None unless `block` is an intact summary of exactly the frames that come next.
    std::optional<Digest> readSummary(const Block& block)
    {
        std::optional<Digest> digest;
        if (block.kind == BlockKind::Summary && block.after == time_ && from_ <= std::max(time_, Nanoseconds{0})) {
            decode(block, [&](std::string_view contents, ChangeDecoder& changes) {
                digest = decodeSummary(block, contents, changes);
            });
        }
        if (digest) {
            time_ = block.until;
            admit(digest->changes);
            std::erase_if(digest->series,
                          [&](const SeriesDigest& series) { return directory_.series(series.series) == nullptr; });
            checkpoints_.decode(*digest);
        }
        return digest;
    }

    std::optional<Digest> digestFramesUntil(Nanoseconds until)
    {
        Digester digester;
        while (const FramePtr frame = next(until)) {
            digester.add(*frame);
        }
        return digester.frames() > 0 ? std::optional(digester.take()) : std::nullopt;
    }

    /// Takes in the changes of a frame that goes to the caller, and adds those that the caller has missed.
    void admit(Frame& frame)
    {
        if (!std::exchange(declareAll_, false)) {
            declare(frame);
            return;
        }
        directory_.forgetExited();
        declare(frame);
        frame.setDeclarations(directory_.declarations());
    }

    void declare(const Frame& frame)
    {
        directory_.update(frame);
        requireAtMost(directory_.sources().size(), maxSources, "sources");
        requireAtMost(directory_.size(), maxRecords, "devices, processes, threads and series at one time");
    }

    std::unique_ptr<ByteSource> source_;
    std::string name_;
    BlockScanner scanner_;
    std::optional<Recording> recording_;
    std::uint64_t origin_ = 0;
    Nanoseconds from_{};

    bool synchronised_ = false;           ///< A directory block has been read since the start or the last seek.
    Nanoseconds time_ = beforeFirstFrame; ///< Of the last frame decoded.
    std::deque<Frame> ready_;
    CheckpointDecoder checkpoints_;
    Directory directory_; ///< Each directory block replaces it, so it needs no forgetting of its own.
    std::size_t changeBytes_ = 0;
    std::uint64_t textBytes_ = 0; ///< Expanded since origin_.
    bool declareAll_ = false;
    bool lostChanges_ = false;
    bool finished_ = false;

    std::map<Nanoseconds, Nanoseconds> lostTimes_;
    ForeignMetrics metrics_;
};

CaptureReader::CaptureReader(std::unique_ptr<ByteSource> source, std::string_view name)
    : state_(std::make_unique<State>(std::move(source), name))
{
    state_->withinLimits([&] { state_->open(); });
}

CaptureReader::~CaptureReader() = default;

const Recording& CaptureReader::recording() const
{
    return state_->recording();
}

FramePtr CaptureReader::next()
{
    return state_->withinLimits([&] { return state_->next(); });
}

double CaptureReader::progress() const
{
    return state_->progress();
}

std::optional<Digest> CaptureReader::nextDigest()
{
    return state_->withinLimits([&] { return state_->nextDigest(); });
}

void CaptureReader::seek(Nanoseconds from)
{
    state_->withinLimits([&] { state_->seek(from); });
}

bool CaptureReader::finished() const
{
    return state_->finished();
}

std::vector<std::string> CaptureReader::warnings() const
{
    return state_->warnings();
}

} // namespace loadline
