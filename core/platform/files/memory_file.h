#pragma once

#include "core/platform/files/files.h"

#include <memory>
#include <span>

namespace loadline {

/// Another process's memfd, or on Windows its named section, which outlives that process for as long as this does.
class MemoryFile {
public:
    /// `path` is a link in /proc/PID/fd. What is not a memfd is never opened, so no FIFO, device or remote file can
    /// block the caller; the error is then std::errc::wrong_protocol_type. On Windows, it is the section's name.
    static Result<MemoryFile> open(const FileRoot& root, std::string_view path);

    std::uint64_t inode() const { return inode_; }
    /// False unless all of `bytes` was filled. It copies, since a mapping of a file that shrinks raises SIGBUS.
    bool read(std::size_t offset, std::span<std::byte> bytes) const;

private:
    MemoryFile(File file, std::uint64_t inode) : file_(std::move(file)), inode_(inode) {}

    File file_;
    std::shared_ptr<const std::span<const std::byte>> view_; ///< On Windows, in place of the file.
    std::uint64_t inode_;
};

/// Windows only: the FILETIME at which a process was made, which keeps the names of its sections its own.
Result<std::uint64_t> creationTime(Pid pid);

} // namespace loadline
