#pragma once

#include "core/formats/capture/spool_contents.h"
#include "core/formats/kept/background_reader.h"
#include "core/formats/kept/sidecar.h"
#include "core/formats/live_writer.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace loadline::kept {

/// The files of a spool that is being written. It spreads a capture over pieces that each start with a directory block,
/// so the oldest can go and the rest still opens, and puts back whatever another program removes.
/// Every method is safe from any thread, and every error is a Failure.
class SpoolWriter final : public LiveWriter::Destination {
public:
    /// The spool's folder is made in `parent` when it is first needed.
    SpoolWriter(const std::string& parent, std::uint64_t sizeCap);

    // These may wait for the disk for ever.
    void write(std::string_view block) override;
    void sync() override;
    bool rewind(std::uint64_t offset) override;
    /// Touches the lock file every few seconds and writes the sidecar when it changes, until stop().
    void runHeartbeat();
    /// After stop(): frees the lock and leaves the files.
    void unlock();

    // These never wait for it.
    const std::string& path() const { return path_; }
    /// From now on, nothing more is written.
    void stop();
    Sidecar sidecar() const;
    void setNote(const RecordingNote& note, bool removeCommandLines);
    /// What is in the files, and then the blocks of `unsynced`, which has to be fetched before the call.
    SpoolContents contents(const std::vector<LiveWriter::Chunk>& unsynced) const;
    /// The same from the last directory block in the files on, which takes no disk to read.
    SpoolContents contentsInMemory(const std::vector<LiveWriter::Chunk>& unsynced) const;
    /// From now on, reading contents() hardly waits for a stalled disk.
    void shortenReadTimeout() { reader_->shortenTimeout(); }
    void setSizeCap(std::uint64_t sizeCap) { sizeCap_ = sizeCap; }
    std::uint64_t size() const;
    Nanoseconds droppedUntil() const;
    /// When the disk last took a block that it had not taken before. At first, the time of construction.
    std::chrono::steady_clock::time_point lastProgress() const { return lastProgress_; }

private:
    struct Piece {
        std::shared_ptr<PrivateFile> file;
        std::shared_ptr<ByteSource> input; ///< Being open, it can be read after the file is removed.
        std::uint64_t offset = 0;          ///< In the stream of all blocks.
        std::uint64_t size = 0;            ///< Of the blocks that were written whole, but for an end block.
        Nanoseconds after{};
    };

    // With `diskMutex_` held.
    void maintainFolder();
    void restorePieces();
    void append(std::string_view block);
    void rewrite(std::string_view block);
    void dropOldestPiece();
    // With `mutex_` held.
    void markUnsynced(const std::shared_ptr<PrivateFile>& file);
    std::uint64_t endOffset() const { return pieces_.empty() ? 0 : pieces_.back().offset + pieces_.back().size; }

    const std::string path_;
    const std::shared_ptr<BackgroundReader> reader_ = std::make_shared<BackgroundReader>();
    std::atomic<std::uint64_t> sizeCap_;
    std::atomic<std::chrono::steady_clock::time_point> lastProgress_{std::chrono::steady_clock::now()};

    std::mutex diskMutex_; ///< Held while the files change. It guards these:
    std::optional<PrivateFile> lock_;
    std::uint64_t piecesMade_ = 0;
    std::uint64_t position_ = 0; ///< Of the next block in the stream. It is before the end after a rewind().

    mutable std::mutex mutex_; ///< Never held while the disk is waited for. It guards the rest.
    std::condition_variable wakeHeartbeat_;
    // These two change only under both mutexes, so either will do to read them.
    std::deque<Piece> pieces_;
    std::string period_; ///< The blocks in the files from the last directory on.
    std::vector<std::shared_ptr<PrivateFile>> unsyncedFiles_;
    bool folderChanged_ = false;
    Nanoseconds until_;
    Sidecar sidecar_;
    bool sidecarChanged_ = true;
    bool stopped_ = false;
};

} // namespace loadline::kept
