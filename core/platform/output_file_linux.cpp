#include "core/platform/output_file.h"

#include "core/model/error.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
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
    return File(TEMP_FAILURE_RETRY(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666)));
}

bool isTaken(const std::string& path)
{
    struct stat status{};
    return lstat(path.c_str(), &status) == 0;
}

[[noreturn]] void refuseToReplace(const std::string& path)
{
    throw Failure(fmt::format("{} already exists; --force replaces it", printable(path)));
}

} // namespace

OutputFile::OutputFile(std::string path, Mode mode, bool force) : path_(std::move(path)), force_(force)
{
    struct stat status{};
    if (path_ == "-") {
        file_ = File(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    } else if (stat(path_.c_str(), &status) == 0 && (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode))) {
        file_ = openForWriting(path_, 0);
    } else if (!force_ && isTaken(path_)) {
        refuseToReplace(path_);
    } else if (mode == Mode::InPlace || S_ISBLK(status.st_mode)) {
        openInPlace();
        holdsOldContents_ = S_ISREG(status.st_mode);
    } else {
        openDraft();
    }
    check(static_cast<bool>(file_));
}

OutputFile::~OutputFile()
{
    if (!provisional_.empty()) {
        unlink(provisional_.c_str());
    }
}

void OutputFile::openInPlace()
{
    file_ = openForWriting(path_, O_CREAT | O_EXCL);
    if (file_) {
        provisional_ = path_;
    } else if (errno == EEXIST && force_) {
        file_ = openForWriting(path_, O_CREAT);
    }
}

void OutputFile::openDraft()
{
    char resolved[PATH_MAX];
    const bool replacing = realpath(path_.c_str(), resolved) != nullptr;
    check(replacing ? access(resolved, W_OK) == 0 : errno == ENOENT && !path_.empty());
    destination_ = replacing ? resolved : path_;

    const std::string folder = destination_.substr(0, destination_.rfind('/') + 1);
    for (int attempt = 0; !file_; ++attempt) {
        std::string draft = fmt::format("{}.loadline-{}-{}.part", folder, getpid(), attempt);
        file_ = openForWriting(draft, O_CREAT | O_EXCL);
        check(file_ || errno == EEXIST);
        if (file_) {
            provisional_ = std::move(draft);
        }
    }
    if (struct stat old{}; replacing && stat(resolved, &old) == 0) {
        fchmod(file_.descriptor(), old.st_mode & ACCESSPERMS);
    }
}

void OutputFile::beginWriting()
{
    if (std::exchange(holdsOldContents_, false)) {
        check(ftruncate(file_.descriptor(), 0) == 0);
    }
    if (destination_.empty()) {
        provisional_.clear();
    }
}

void OutputFile::write(std::string_view bytes)
{
    beginWriting();
    while (!bytes.empty()) {
        const ssize_t written = ::write(file_.descriptor(), bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) { // Whoever shares standard output may have made it non-blocking.
            pollfd room{.fd = file_.descriptor(), .events = POLLOUT};
            poll(&room, 1, -1);
        } else {
            check(errno == EINTR);
        }
    }
}

void OutputFile::finish()
{
    beginWriting();
    // Pipes and devices have nothing to sync, and say so with these two errors (fsync(2)).
    check(fdatasync(file_.descriptor()) == 0 || errno == EINVAL || errno == EROFS);
    file_ = File();
    if (!destination_.empty()) {
        publishDraft();
    }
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
