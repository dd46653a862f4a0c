#include "core/platform/files/output_file.h"

#include "core/model/error.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace loadline {
namespace {

bool renameUnlessTaken(const char* from, const char* to)
{
    constexpr unsigned noReplace = 1; // glibc has had renameat2() and RENAME_NOREPLACE only since 2.28.
    return syscall(__NR_renameat2, AT_FDCWD, from, AT_FDCWD, to, noReplace) == 0;
}

File openForWriting(const std::string& path, int flags)
{
    return File(TEMP_FAILURE_RETRY(open(path.c_str(), O_CLOEXEC | O_NOCTTY | flags, 0666)));
}

bool isTaken(const std::string& path)
{
    struct stat status{};
    return lstat(path.c_str(), &status) == 0;
}

bool leadsTo(const std::string& path, const File& file)
{
    struct stat named{};
    struct stat opened{};
    return stat(path.c_str(), &named) == 0 && fstat(file.descriptor(), &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

/// With the closing slash; empty for a bare name.
std::string folderOf(const std::string& path)
{
    return path.substr(0, path.rfind('/') + 1);
}

/// No file, with errno set, if another recorder is writing to it.
File openToOverwrite(const std::string& path)
{
    File file = openForWriting(path, O_RDWR | O_CREAT);
    if (file && flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        file = File();
        errno = EBUSY;
    }
    return file;
}

[[noreturn]] void refuseToReplace(const std::string& path)
{
    throw Failure(fmt::format("{} already exists; --force replaces it", printable(path)));
}

} // namespace

OutputFile::OutputFile(std::string path, Mode mode, bool force) : path_(std::move(path)), mode_(mode), force_(force)
{
    struct stat status{};
    if (path_ == "-") {
        file_ = File(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    } else if (stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && (force_ || !S_ISBLK(status.st_mode))) {
        file_ = openForWriting(path_, O_WRONLY);
    } else if (!force_ && isTaken(path_)) {
        refuseToReplace(path_);
    } else if (mode == Mode::InPlace) {
        openInPlace();
    } else {
        openDraft();
    }
    check(static_cast<bool>(file_));
    onDisk_ = fstat(file_.descriptor(), &status) == 0 && S_ISREG(status.st_mode);
}

OutputFile::~OutputFile()
{
    if (!provisional_.empty() && leadsTo(provisional_, file_)) {
        unlink(provisional_.c_str());
    }
}

void OutputFile::openInPlace()
{
    file_ = openForWriting(path_, O_RDWR | O_CREAT | O_EXCL);
    if (file_) {
        provisional_ = path_;
    } else if (errno == EEXIST && force_) {
        if (access(path_.c_str(), F_OK) == 0) { // A link to nothing is followed instead.
            openDraft();
        }
        if (!file_) {
            destination_.clear();
            file_ = openToOverwrite(path_);
            holdsOldContents_ = true;
        }
    }
}

/// Gives no file, with errno set, on failure.
void OutputFile::openDraft()
{
    char resolved[PATH_MAX];
    const bool replacing = realpath(path_.c_str(), resolved) != nullptr;
    if (replacing ? access(resolved, W_OK) != 0 : errno != ENOENT || path_.empty() || mode_ == Mode::InPlace) {
        return;
    }
    destination_ = replacing ? resolved : path_;

    for (int attempt = 0; !file_; ++attempt) {
        std::string draft = fmt::format("{}.loadline-{}-{}.part", folderOf(destination_), getpid(), attempt);
        file_ = openForWriting(draft, O_RDWR | O_CREAT | O_EXCL);
        if (file_) {
            provisional_ = std::move(draft);
        } else if (errno != EEXIST) {
            return;
        }
    }
    if (struct stat old{}; replacing && stat(resolved, &old) == 0) {
        [[maybe_unused]] const int ownerKept = fchown(file_.descriptor(), old.st_uid, old.st_gid);
        fchmod(file_.descriptor(), old.st_mode & ACCESSPERMS);
    }
}

void OutputFile::beginWriting()
{
    if (mode_ == Mode::WhenComplete) {
        return;
    }
    // A file that is a mount point, as `docker -v` makes, or another user's in /tmp can be written but not replaced.
    if (!destination_.empty() && std::rename(provisional_.c_str(), destination_.c_str()) != 0) {
        const File old = openToOverwrite(destination_);
        check(old && dup3(old.descriptor(), file_.descriptor(), O_CLOEXEC) >= 0);
        unlink(provisional_.c_str());
        holdsOldContents_ = true;
    }
    destination_.clear();
    provisional_.clear();
    if (holdsOldContents_) {
        check(ftruncate(file_.descriptor(), 0) == 0);
        holdsOldContents_ = false;
    }
}

void OutputFile::write(std::string_view bytes)
{
    beginWriting();
    while (!bytes.empty()) {
        const ssize_t written =
            isOwn() ? pwrite(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(position_))
                    : ::write(file_.descriptor(), bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
            position_ += static_cast<std::uint64_t>(written);
        } else if (errno == EAGAIN) { // Whoever shares standard output may have made it non-blocking.
            pollfd room{.fd = file_.descriptor(), .events = POLLOUT};
            poll(&room, 1, -1);
        } else {
            check(errno == EINTR);
        }
    }
}

void OutputFile::sync() const
{
    // Pipes and devices have nothing to sync, and say so with these two errors (fsync(2)).
    check(fdatasync(file_.descriptor()) == 0 || errno == EINVAL || errno == EROFS);
    if (mode_ == Mode::InPlace && isOwn() && !nameSynced_.exchange(true)) { // The name is the folder's data.
        const File folder(open((folderOf(path_) + ".").c_str(), O_RDONLY | O_CLOEXEC));
        fsync(folder.descriptor());
    }
}

void OutputFile::finish()
{
    beginWriting();
    sync();
    if (!destination_.empty()) {
        publishDraft();
    }
    file_ = File();
}

void OutputFile::read(std::uint64_t offset, std::span<char> buffer) const
{
    while (!buffer.empty()) {
        errno = ENODATA; // For a file that has been cut short.
        const ssize_t count =
            TEMP_FAILURE_RETRY(pread(file_.descriptor(), buffer.data(), buffer.size(), static_cast<off_t>(offset)));
        check(count > 0);
        buffer = buffer.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
}

std::optional<std::string> OutputFile::currentPath() const
{
    if (leadsTo(path_, file_)) {
        return path_;
    }
    const std::string moved = FileRoot().readLink(fmt::format("/proc/self/fd/{}", file_.descriptor())).valueOr("");
    // NFS and FUSE give an open file that was removed such a name, and remove it when it is closed.
    const std::string name = moved.substr(folderOf(moved).size());
    const bool doomed = name.starts_with(".nfs") || name.starts_with(".fuse_hidden");
    return !doomed && leadsTo(moved, file_) ? std::optional(moved) : std::nullopt;
}

std::uint64_t OutputFile::size() const
{
    struct stat status{};
    check(fstat(file_.descriptor(), &status) == 0);
    return static_cast<std::uint64_t>(status.st_size);
}

void OutputFile::publishDraft()
{
    const char* from = provisional_.c_str();
    if (force_ || !renameUnlessTaken(from, destination_.c_str())) {
        // NFS, Lustre and Linux before 3.15 lack RENAME_NOREPLACE, so there a look beforehand has to do.
        if (!force_ && isTaken(destination_)) {
            refuseToReplace(path_);
        }
        check(std::rename(from, destination_.c_str()) == 0);
    }
    provisional_.clear();
}

void OutputFile::check(bool succeeded) const
{
    if (!succeeded) {
        const std::string cause = lastError().message();
        throw Failure(
            fmt::format("cannot write to {}: {}", path_ == "-" ? "standard output" : printable(path_), cause));
    }
}

} // namespace loadline
