#include "core/platform/memory_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loadline {
namespace {

/// From the kernel's cache alone: asking a FUSE or NFS server could block.
Result<struct statx> statusOf(const File& file)
{
    struct statx status{};
    if (!file ||
        statx(file.descriptor(), "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status) != 0) {
        return lastError();
    }
    return status;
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
    const auto model = statusOf(File(memfd_create("loadline", MFD_CLOEXEC)));
    if (!model) {
        return model.error();
    }
    if (!S_ISREG(status->stx_mode) || status->stx_dev_major != model->stx_dev_major ||
        status->stx_dev_minor != model->stx_dev_minor) {
        return std::make_error_code(std::errc::wrong_protocol_type);
    }
    // Without O_NONBLOCK, this would wait for the holder of a lease.
    const std::string pinned = "/proc/self/fd/" + std::to_string(place.descriptor());
    File file(::open(pinned.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) {
        return lastError();
    }
    return MemoryFile(std::move(file), status->stx_ino);
}

bool MemoryFile::read(std::size_t offset, std::span<std::byte> bytes) const
{
    return TEMP_FAILURE_RETRY(pread(file_.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset))) ==
           std::ssize(bytes);
}

} // namespace loadline
