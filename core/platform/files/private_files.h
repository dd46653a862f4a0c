#pragma once

#include "core/platform/files/files.h"

// Folders and files that only the user can read. Every error is a FileFailure.
namespace loadline {

/// Creates whatever is missing of `path`.
void createPrivateFolders(const std::string& path);
/// Gets the names in a folder to the disk, where the file system can.
void syncFolder(const std::string& path);
/// Sets the time of last change to the present, which on NFS is the server's. False if it cannot.
bool touch(const std::string& path);
/// Letters and digits that no other process or node will choose.
std::string randomName();

enum class LockState : std::uint8_t { Held, Free, Unknown };

/// Whether PrivateFile::lock() holds `path`, as far as this machine can see.
LockState lockState(const std::string& path);

class PrivateFile {
public:
    /// Creates the file if it is missing, and otherwise leaves its contents.
    explicit PrivateFile(std::string path);

    const std::string& path() const { return path_; }
    void write(std::uint64_t offset, std::string_view bytes) const;
    void truncate(std::uint64_t size) const;
    void sync() const;
    /// For as long as the object and its process live. False on a file system without locks.
    bool lock() const;

private:
    std::string path_;
    File file_;
};

} // namespace loadline
