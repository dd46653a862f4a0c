#include "core/platform/files/memory_file.h"

#include <fcntl.h>
#include <linux/stat.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

namespace loadline {
namespace {

struct Status {
    bool regular = false;
    dev_t device = 0;
    std::uint64_t inode = 0;
};

/// From the kernel's cache alone, where it has statx (4.11): asking a FUSE or NFS server could block.
Result<Status> statusOf(const File& file)
{
    if (!file) {
        return lastError();
    }
    constexpr int dontSync = 0x4000; // glibc has had statx() and AT_STATX_DONT_SYNC only since 2.28.
    struct statx cached{};
    if (syscall(__NR_statx, file.descriptor(), "", AT_EMPTY_PATH | dontSync, STATX_TYPE | STATX_INO, &cached) == 0) {
        return Status{S_ISREG(cached.stx_mode), makedev(cached.stx_dev_major, cached.stx_dev_minor), cached.stx_ino};
    }
    struct stat status{};
    if (errno != ENOSYS || fstat(file.descriptor(), &status) != 0) {
        return lastError();
    }
    return Status{S_ISREG(status.st_mode), status.st_dev, status.st_ino};
}

File makeMemfd()
{
    constexpr unsigned closeOnExec = 1; // glibc has had memfd_create() and MFD_CLOEXEC only since 2.27.
    return File(static_cast<int>(syscall(__NR_memfd_create, "loadline", closeOnExec)));
}

} // namespace

Result<MemoryFile> MemoryFile::open(const FileRoot& root, std::string_view path)
{
    // O_PATH pins what the link leads to without opening it, so it cannot be swapped after the check.
    const File place(::open(root.resolve(path).c_str(), O_PATH | O_CLOEXEC));
    const auto status = statusOf(place);
    if (!status) {
        return status.error();
    }
    // All memfds lie on one mount inside the kernel.
    const auto model = statusOf(makeMemfd());
    if (!model) {
        return model.error();
    }
    if (!status->regular || status->device != model->device) {
        return std::make_error_code(std::errc::wrong_protocol_type);
    }
    // Without O_NONBLOCK, this would wait for the holder of a lease.
    const std::string pinned = "/proc/self/fd/" + std::to_string(place.descriptor());
    File file(::open(pinned.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) {
        return lastError();
    }
    return MemoryFile(std::move(file), status->inode);
}

bool MemoryFile::read(std::size_t offset, std::span<std::byte> bytes) const
{
    return TEMP_FAILURE_RETRY(pread(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset))) ==
           std::ssize(bytes);
}

} // namespace loadline
