#include "core/platform/files/file_usage.h"

#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace loadline {
namespace {

constexpr std::int64_t statBlockSize = 512;
constexpr int maxFolderDepth = 16; ///< Each level holds a descriptor.

/// Takes over `descriptor`.
void addFileUsage(int descriptor, const std::string& below, int depth, std::vector<FileUsage>& files)
{
    const auto closeFolder = [](DIR* folder) { closedir(folder); };
    const std::unique_ptr<DIR, decltype(closeFolder)> folder(fdopendir(descriptor));
    if (!folder) {
        close(descriptor);
        return;
    }
    struct stat top{};
    fstat(descriptor, &top);
    while (const dirent* entry = readdir(folder.get())) {
        const std::string_view name = entry->d_name;
        struct stat status{};
        if (name == "." || name == ".." ||
            fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) != 0) {
            continue;
        }
        std::string path = below + '/' + entry->d_name;
        if (S_ISREG(status.st_mode)) {
            const auto modified = std::chrono::seconds(status.st_mtim.tv_sec) + Nanoseconds(status.st_mtim.tv_nsec);
            files.push_back({std::move(path), status.st_ino, status.st_blocks * statBlockSize, status.st_uid,
                             WallTime(std::chrono::duration_cast<WallTime::duration>(modified))});
        } else if (S_ISDIR(status.st_mode) && status.st_dev == top.st_dev && depth < maxFolderDepth) {
            const int inner = openat(descriptor, entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
            if (inner >= 0) {
                addFileUsage(inner, path, depth + 1, files);
            }
        }
    }
}

} // namespace

Result<std::vector<FileUsage>> listFileUsage(const std::string& folder)
{
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        return lastError();
    }
    std::vector<FileUsage> files;
    addFileUsage(descriptor, {}, 0, files);
    return files;
}

std::optional<std::int64_t> tmpfsBytesUsed(const std::string& folder)
{
    struct statfs status{};
    if (statfs(folder.c_str(), &status) != 0 || status.f_type != TMPFS_MAGIC) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(status.f_blocks - status.f_bfree) * status.f_bsize;
}

} // namespace loadline
