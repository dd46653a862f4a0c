#include "core/formats/kept/spool_writer.h"

#include "core/formats/capture/block.h"
#include "core/formats/kept/draft_file.h"
#include "core/formats/kept/spool_folder.h"
#include "core/model/text.h"
#include "core/platform/files/file_system.h"
#include "core/platform/files/input_file.h"
#include "core/platform/system/log.h"

#include <algorithm>

#include <fmt/format.h>

namespace loadline::kept {
namespace {

using capture::BlockKind;

/// The cap drops a sixteenth at a time. Pieces are smaller while the spool is, in case the cap is lowered.
std::uint64_t fullPieceSize(std::uint64_t spoolSize, std::uint64_t sizeCap)
{
    return std::min(sizeCap / 16, std::max(spoolSize / 4, std::uint64_t{1} << 20));
}

bool canReadUpTo(ByteSource& file, std::uint64_t size)
{
    try {
        char last = 0;
        return size == 0 || file.read(size - 1, {&last, 1}) == 1;
    } catch (const Failure&) {
        return false;
    }
}

/// `parts`, which cover `times`, and then `chunks`.
SpoolContents joinChunks(const std::string& name, std::vector<SpoolContents::Piece> parts, TimeRange times,
                         std::span<const LiveWriter::Chunk> chunks)
{
    for (const LiveWriter::Chunk& chunk : chunks) {
        const capture::BlockHeader header = capture::decodeHeader(*chunk.bytes).value();
        times.to = header.until;
        if (header.kind != BlockKind::End) {
            parts.push_back(memoryPiece(chunk.bytes));
        }
    }
    return {name, std::move(parts), {std::max(times.from, Nanoseconds{0}), times.to}};
}

} // namespace

SpoolWriter::SpoolWriter(const std::string& parent, std::uint64_t sizeCap)
    : path_(parent.empty() ? parent : fmt::format("{}/{}{}", parent, spoolPrefix, randomName())),
      sizeCap_(sizeCap),
      until_(capture::beforeFirstFrame)
{
}

void SpoolWriter::write(std::string_view block)
{
    const std::scoped_lock disk(diskMutex_);
    maintainFolder();
    if (position_ < endOffset()) {
        rewrite(block);
    } else {
        append(block);
    }
    position_ += block.size();
    while (size() > sizeCap_ && pieces_.size() > 1) {
        dropOldestPiece();
    }
}

void SpoolWriter::append(std::string_view block)
{
    const capture::BlockHeader header = capture::decodeHeader(block).value();
    const bool startsPeriod = header.kind == BlockKind::Directory && header.after != capture::beforeFirstFrame;
    const bool startsPiece =
        pieces_.empty() || (startsPeriod && pieces_.back().size >= fullPieceSize(size(), sizeCap_));
    Piece piece = startsPiece ? Piece{.offset = position_, .after = header.after} : pieces_.back();
    if (startsPiece) {
        piece.file = std::make_shared<PrivateFile>(fmt::format("{}/{:08}{}", path_, piecesMade_ + 1, captureEnding));
        piece.input = std::make_shared<InputFile>(piece.file->path());
    }
    piece.file->write(piece.size, block); // Over whatever a failed attempt has left.

    const std::scoped_lock lock(mutex_);
    if (startsPeriod) {
        period_.clear();
    }
    if (header.kind != BlockKind::End) {
        period_ += block;
        piece.size += block.size();
        lastProgress_ = std::chrono::steady_clock::now();
    }
    markUnsynced(piece.file);
    if (startsPiece) {
        ++piecesMade_;
        folderChanged_ = true;
        pieces_.emplace_back();
    }
    pieces_.back() = std::move(piece);
    until_ = header.until;
}

void SpoolWriter::rewrite(std::string_view block)
{
    for (const Piece& piece : pieces_) {
        if (piece.offset <= position_ && position_ < piece.offset + piece.size) {
            piece.file->write(position_ - piece.offset, block);
            const std::scoped_lock lock(mutex_);
            markUnsynced(piece.file);
        }
    }
}

void SpoolWriter::markUnsynced(const std::shared_ptr<PrivateFile>& file)
{
    if (std::ranges::find(unsyncedFiles_, file) == unsyncedFiles_.end()) {
        unsyncedFiles_.push_back(file);
    }
}

void SpoolWriter::dropOldestPiece()
{
    const Piece oldest = pieces_.front(); // Closing a file may wait for the disk too, so the copy outlives the lock.
    {
        const std::scoped_lock lock(mutex_);
        pieces_.pop_front();
        std::erase(unsyncedFiles_, oldest.file);
    }
    std::error_code ignored; // The block has been written, and must not be given again.
    std::filesystem::remove(asPath(oldest.file->path()), ignored);
}

void SpoolWriter::sync()
{
    std::unique_lock lock(mutex_);
    const auto files = std::exchange(unsyncedFiles_, {});
    const bool folderChanged = std::exchange(folderChanged_, false);
    lock.unlock();
    for (const auto& file : files) {
        file->sync(); // After a Failure, the blocks are written again.
    }
    if (folderChanged) {
        syncFolder(path_);
        syncFolder(path_ + "/..");
    }
}

bool SpoolWriter::rewind(std::uint64_t offset)
{
    const std::scoped_lock disk(diskMutex_);
    position_ = offset;
    return true;
}

void SpoolWriter::maintainFolder()
{
    if (path_.empty()) {
        throw Failure("neither HOME nor XDG_CACHE_HOME is set");
    }
    if (const std::scoped_lock lock(mutex_); stopped_) {
        throw LiveWriter::Closed("the spool has been closed");
    }
    if (!lock_ || !statusOf(lock_->path())) {
        createPrivateFolders(path_);
        lock_.emplace(spoolLockPath(path_));
        const SpoolOwner owner{ownIdentity(), lock_->lock()};
        const std::scoped_lock lock(mutex_);
        sidecar_.owner = owner;
        sidecarChanged_ = true;
    }
    const bool missing = !statusOf(spoolSidecarPath(path_));
    std::unique_lock lock(mutex_);
    if (std::exchange(sidecarChanged_, false) || missing) {
        const Sidecar sidecar = sidecar_;
        lock.unlock();
        try {
            writeSidecar(spoolSidecarPath(path_), sidecar);
        } catch (const Failure&) {
            lock.lock();
            sidecarChanged_ = true;
            throw;
        }
    } else {
        lock.unlock();
    }
    restorePieces();
}

void SpoolWriter::restorePieces()
{
    for (std::size_t index = pieces_.size(); index-- > 0;) {
        const Piece old = pieces_[index];
        if (statusOf(old.file->path())) {
            continue;
        }
        // NFS keeps an open file only for the node that removes it.
        const bool readable = canReadUpTo(*old.input, old.size);
        const bool isNewest = index + 1 == pieces_.size();
        Piece restored = old;
        if (!readable && isNewest) {
            restored.input = memoryPiece(std::make_shared<const std::string>(period_)).file;
            restored.offset = old.offset + old.size - period_.size();
            restored.size = period_.size();
            restored.after = capture::decodeHeader(period_).value().after;
        }
        if (readable || isNewest) {
            const SpoolContents contents(old.file->path(), {{restored.input, restored.size}}, {});
            writeWhole(old.file->path(), [&](ByteSink& file) { contents.copyBlocks(file); });
            restored.file = std::make_shared<PrivateFile>(old.file->path());
            restored.input = std::make_shared<InputFile>(old.file->path());
            const std::scoped_lock lock(mutex_);
            std::erase(unsyncedFiles_, old.file);
            pieces_[index] = restored;
        }
        if (!readable) {
            log::fault("a part of the recording is lost: another program has removed " + printable(old.file->path()));
            for (std::size_t lost = isNewest ? index : index + 1; lost > 0; --lost) {
                dropOldestPiece();
            }
            return;
        }
    }
}

void SpoolWriter::runHeartbeat()
{
    std::unique_lock lock(mutex_);
    while (!stopped_) {
        lock.unlock();
        bool failed = false;
        try {
            const std::scoped_lock disk(diskMutex_);
            maintainFolder();
            touch(lock_->path());
        } catch (const Failure&) {
            failed = true; // The next block fails in the same way, and that is reported.
        }
        lock.lock();
        wakeHeartbeat_.wait_for(lock, heartbeatPeriod, [&] { return stopped_ || (sidecarChanged_ && !failed); });
    }
}

void SpoolWriter::unlock()
{
    const std::scoped_lock disk(diskMutex_);
    lock_.reset();
}

void SpoolWriter::stop()
{
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    wakeHeartbeat_.notify_one();
}

Sidecar SpoolWriter::sidecar() const
{
    const std::scoped_lock lock(mutex_);
    return sidecar_;
}

void SpoolWriter::setNote(const RecordingNote& note, bool removeCommandLines)
{
    const std::scoped_lock lock(mutex_);
    if (sidecar_.description.note != note || sidecar_.removeCommandLines != removeCommandLines) {
        sidecar_.description.note = note;
        sidecar_.removeCommandLines = removeCommandLines;
        sidecarChanged_ = true;
        wakeHeartbeat_.notify_one();
    }
}

SpoolContents SpoolWriter::contents(const std::vector<LiveWriter::Chunk>& unsynced) const
{
    const std::scoped_lock lock(mutex_);
    // Memory goes before the files, from which NFS may yet drop what it has accepted.
    const std::uint64_t start = pieces_.empty() ? 0 : pieces_.front().offset;
    const auto first = std::ranges::lower_bound(unsynced, start, {}, &LiveWriter::Chunk::offset);
    const std::uint64_t filesEnd = first == unsynced.end() ? std::numeric_limits<std::uint64_t>::max() : first->offset;

    std::vector<SpoolContents::Piece> parts;
    for (const Piece& piece : pieces_) {
        if (piece.offset < filesEnd) {
            parts.push_back({reader_->wrap(piece.input, piece.size), std::min(piece.size, filesEnd - piece.offset)});
        }
    }
    const Nanoseconds from = pieces_.empty() ? Nanoseconds{0} : pieces_.front().after;
    return joinChunks(path_, std::move(parts), {from, until_}, {first, unsynced.end()});
}

SpoolContents SpoolWriter::contentsInMemory(const std::vector<LiveWriter::Chunk>& unsynced) const
{
    const std::scoped_lock lock(mutex_);
    const auto first = std::ranges::lower_bound(unsynced, endOffset(), {}, &LiveWriter::Chunk::offset);
    const Nanoseconds from = capture::decodeHeader(period_).value_or(capture::BlockHeader{}).after;
    return joinChunks(path_, {memoryPiece(std::make_shared<const std::string>(period_))}, {from, until_},
                      {first, unsynced.end()});
}

std::uint64_t SpoolWriter::size() const
{
    const std::scoped_lock lock(mutex_);
    return pieces_.empty() ? 0 : endOffset() - pieces_.front().offset;
}

Nanoseconds SpoolWriter::droppedUntil() const
{
    const std::scoped_lock lock(mutex_);
    return pieces_.empty() ? Nanoseconds{0} : std::max(pieces_.front().after, Nanoseconds{0});
}

} // namespace loadline::kept
