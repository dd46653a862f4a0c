#include "core/platform/private_files.h"

#include "core/model/error.h"
#include "core/model/text.h"

#include <cstdlib>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loadline {
namespace {

[[noreturn]] void failToWrite(const std::string& path)
{
    const std::error_code error = lastError();
    throw Failure("cannot write " + printable(path) + ": " + error.message());
}

/// The lock is on a file and not on the folder, because NFS locks only what is open for writing (flock(2)).
std::string lockPath(const std::string& folder)
{
    return folder + "/lock";
}

File openLock(const std::string& folder, int flags)
{
    return File(
        TEMP_FAILURE_RETRY(open(lockPath(folder).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, S_IRUSR | S_IWUSR)));
}

/// Closing the lock comes before removing the folder, in which NFS keeps an open file under another name.
void removeLockAndFolder(const std::string& folder, File lock)
{
    unlink(lockPath(folder).c_str());
    lock = File();
    rmdir(folder.c_str());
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

PrivateFolder::PrivateFolder(const std::string& parent, std::string_view prefix)
    : path_(parent + "/" + std::string(prefix) + "XXXXXX")
{
    createPrivateFolders(parent);
    if (mkdtemp(path_.data()) == nullptr) {
        failToWrite(parent);
    }
    lock_ = openLock(path_, O_CREAT | O_EXCL);
    if (!lock_) {
        const int cause = errno;
        rmdir(path_.c_str());
        errno = cause;
        failToWrite(parent);
    }
    // It waits at most for a claimAll() that finds the folder empty. Where locks fail, claims fail too.
    TEMP_FAILURE_RETRY(flock(lock_.descriptor(), LOCK_EX));
}

PrivateFolder::~PrivateFolder()
{
    removeLockAndFolder(path_, std::move(lock_));
}

std::vector<AbandonedFolder> AbandonedFolder::claimAll(const std::string& parent, std::string_view prefix)
{
    std::vector<AbandonedFolder> claimed;
    for (std::string& path : FileRoot().list(parent).valueOr({})) {
        if (!path.starts_with(prefix)) {
            continue;
        }
        path.insert(0, parent + "/");
        if (File lock = openLock(path, 0); lock && flock(lock.descriptor(), LOCK_EX | LOCK_NB) == 0) {
            // One without a file may be so new that its owner has yet to lock it.
            if (AbandonedFolder folder(path, std::move(lock)); !folder.files().empty()) {
                claimed.push_back(std::move(folder));
            }
        }
    }
    return claimed;
}

std::vector<std::string> AbandonedFolder::files() const
{
    std::vector<std::string> paths = FileRoot().list(path_).valueOr({});
    for (std::string& path : paths) {
        path.insert(0, path_ + "/");
    }
    std::erase(paths, lockPath(path_));
    return paths;
}

void AbandonedFolder::remove() const
{
    for (const std::string& path : files()) {
        if (unlink(path.c_str()) != 0 && errno != ENOENT) {
            const std::error_code error = lastError();
            throw Failure("cannot remove " + printable(path) + ": " + error.message());
        }
    }
    removeLockAndFolder(path_, {});
}

PrivateFile::PrivateFile(std::string path)
    : path_(std::move(path)),
      file_(TEMP_FAILURE_RETRY(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)))
{
    if (!file_) {
        failToWrite(path_);
    }
}

PrivateFile::~PrivateFile()
{
    unlink(path_.c_str());
}

void PrivateFile::append(std::string_view bytes) const
{
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(file_.descriptor(), bytes.data(), bytes.size()));
        if (count < 0) {
            failToWrite(path_);
        }
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

} // namespace loadline
