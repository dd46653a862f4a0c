#include "core/platform/files/private_files.h"

#include "core/platform/files/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loadline {
namespace {

[[noreturn]] void failToWrite(const std::string& path)
{
    const std::error_code error = lastError();
    throw FileFailure("write", path, error);
}

File openPrivately(const std::string& path, int flags)
{
    return File(TEMP_FAILURE_RETRY(open(path.c_str(), O_CLOEXEC | flags, S_IRUSR | S_IWUSR)));
}

} // namespace

void createPrivateFolders(const std::string& path)
{
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        const std::string folder = path.substr(0, end);
        if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
            failToWrite(folder);
        }
    }
}

void syncFolder(const std::string& path)
{
    if (const File folder = openPrivately(path, O_RDONLY | O_DIRECTORY)) {
        fsync(folder.descriptor());
    }
}

bool touch(const std::string& path)
{
    return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0;
}

LockState lockState(const std::string& path)
{
    // A shared lock, so that two who ask do not take each other for the holder.
    const File file = openPrivately(path, O_RDONLY | O_NOFOLLOW);
    if (file && flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0) {
        return LockState::Free;
    }
    return file && errno == EWOULDBLOCK ? LockState::Held : LockState::Unknown;
}

PrivateFile::PrivateFile(std::string path)
    : path_(std::move(path)), file_(openPrivately(path_, O_WRONLY | O_CREAT | O_NOFOLLOW))
{
    if (!file_) {
        failToWrite(path_);
    }
}

void PrivateFile::write(std::uint64_t offset, std::string_view bytes) const
{
    while (!bytes.empty()) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
        if (count < 0) {
            failToWrite(path_);
        }
        bytes.remove_prefix(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
}

void PrivateFile::truncate(std::uint64_t size) const
{
    if (TEMP_FAILURE_RETRY(ftruncate(file_.descriptor(), static_cast<off_t>(size))) != 0) {
        failToWrite(path_);
    }
}

void PrivateFile::sync() const
{
    if (fdatasync(file_.descriptor()) != 0 && errno != EINVAL) { // EINVAL: the file system cannot sync.
        failToWrite(path_);
    }
}

bool PrivateFile::lock() const
{
    // It waits at most for a lockState().
    return TEMP_FAILURE_RETRY(flock(file_.descriptor(), LOCK_EX)) == 0;
}

} // namespace loadline
