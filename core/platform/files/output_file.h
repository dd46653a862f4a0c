#pragma once

#include "core/model/frame_stream.h"
#include "core/platform/files/files.h"

#include <atomic>
#include <span>

namespace loadline {

/// A file that the user named, or standard output for "-". Nothing is buffered. Every error is a Failure that names
/// the file. FIFOs and devices are simply written to, in either mode and without `force`.
class OutputFile final : public ByteSink {
public:
    enum class Mode : std::uint8_t {
        /// For recordings: the file takes its name at the first write, and destruction before that leaves everything as
        /// it was. Whoever has an old file of that name open keeps that file, if its folder lets it be replaced.
        InPlace,
        /// For exports: the file takes its name in finish(). Destruction before that leaves everything as it was.
        WhenComplete,
    };

    /// Refuses an existing file unless `force` is set. Opening a FIFO waits for its reader.
    OutputFile(std::string path, Mode mode, bool force);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile() override;

    void write(std::string_view bytes) override;
    /// Gets the bytes to the disk, which is when a network file system reports its errors. No write may follow.
    void finish();

    // The rest are for Mode::InPlace. The const ones may be called during a write().
    void sync() const;
    /// False for pipes, terminals and devices.
    bool isOnDisk() const { return onDisk_; }
    /// How many bytes it has taken, also of a write that then failed.
    std::uint64_t position() const { return position_; }
    /// True if it is a file of our own making. Only such a file can do the following.
    bool isOwn() const { return onDisk_ && path_ != "-"; }
    void rewind(std::uint64_t position) { position_ = position; }
    /// Fills all of `buffer`.
    void read(std::uint64_t offset, std::span<char> buffer) const;
    /// Where the file is now: the path that was given, or another if it was moved. None if it was removed or replaced.
    std::optional<std::string> currentPath() const;
    std::uint64_t size() const;

private:
    void openInPlace();
    void openDraft();
    void beginWriting();
    void publishDraft();
    void check(bool succeeded) const;

    std::string path_;
    Mode mode_;
    bool force_;
    File file_;
    bool onDisk_ = false;
    std::uint64_t position_ = 0;
    mutable std::atomic<bool> nameSynced_ = false;
    bool holdsOldContents_ = false;
    std::string provisional_; ///< A file of our making, to remove if it comes to nothing.
    std::string destination_; ///< Where the draft goes, with links followed. Empty if there is no draft.
};

} // namespace loadline
