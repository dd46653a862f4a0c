#pragma once

#include "core/platform/files.h"

// Folders and files that only the user can read, and that their destructors remove.
// Every error is a Failure that names the path.
namespace loadline {

/// Creates whatever is missing of `path`. These folders stay.
void createPrivateFolders(const std::string& path);

/// It is locked for as long as the object and its process live.
class PrivateFolder {
public:
    /// A new folder whose name starts with `prefix`, in `parent`, which is created if need be and then stays.
    PrivateFolder(const std::string& parent, std::string_view prefix);
    PrivateFolder(const PrivateFolder&) = delete;
    PrivateFolder& operator=(const PrivateFolder&) = delete;
    /// The folder stays if it is not empty.
    ~PrivateFolder();

    const std::string& path() const { return path_; }

private:
    std::string path_;
    File lock_;
};

/// A PrivateFolder whose process died, locked anew. Only remove() removes it.
class AbandonedFolder {
public:
    /// Those in `parent` that hold a file. None on a file system without locks, where there is no telling.
    static std::vector<AbandonedFolder> claimAll(const std::string& parent, std::string_view prefix);

    const std::string& path() const { return path_; }
    /// Their paths, sorted.
    std::vector<std::string> files() const;
    void remove() const;

private:
    AbandonedFolder(std::string path, File lock) : path_(std::move(path)), lock_(std::move(lock)) {}

    std::string path_;
    File lock_;
};

class PrivateFile {
public:
    explicit PrivateFile(std::string path);
    PrivateFile(const PrivateFile&) = delete;
    PrivateFile& operator=(const PrivateFile&) = delete;
    ~PrivateFile();

    const std::string& path() const { return path_; }
    void append(std::string_view bytes) const;

private:
    std::string path_;
    File file_;
};

} // namespace loadline
