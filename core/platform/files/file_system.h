#pragma once

#include "core/model/error.h"
#include "core/model/time.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// std::filesystem for paths in UTF-8. Every error is a FileFailure.
namespace loadline {

/// "cannot write /a/b: No space left on device"
class FileFailure : public Failure {
public:
    /// `action` is a literal.
    FileFailure(std::string_view action, const std::string& path, std::error_code error);

    std::string_view action() const { return action_; }
    const std::string& path() const { return *path_; }
    std::error_code error() const { return error_; }

private:
    std::string_view action_;
    std::shared_ptr<const std::string> path_; ///< Copying an exception must not throw.
    std::error_code error_;
};

struct FileStatus {
    std::uint64_t size = 0;
    WallTime modified;
};

/// On Windows, a path that is made from plain chars is not read as UTF-8.
std::filesystem::path asPath(const std::string& name);

/// Sorted. None if there is no such folder.
std::vector<std::string> namesIn(const std::string& folder);
/// None if there is nothing at `path`. A folder's size is 0.
std::optional<FileStatus> statusOf(const std::string& path);
/// Replaces a file at `to`.
void renamePath(const std::string& from, const std::string& to);
/// A folder goes with all that it holds. It is no error if there is nothing to remove.
void removePath(const std::string& path);

} // namespace loadline
