#include "core/platform/files/private_files.h"

#include "core/platform/files/file_system.h"
#include "core/platform/system/win32_windows.h"

// What is made under the user's profile inherits its access list, which already keeps other users out.
namespace loadline {
namespace {

void requireWritten(bool succeeded, const std::string& path)
{
    if (!succeeded) {
        const std::error_code error = lastWindowsError();
        throw FileFailure("write", path, error);
    }
}

bool moveToOffset(const File& file, std::uint64_t offset)
{
    return SetFilePointerEx(handleOf(file), {.QuadPart = static_cast<LONGLONG>(offset)}, nullptr, FILE_BEGIN) != 0;
}

} // namespace

void createPrivateFolders(const std::string& path)
{
    if (std::error_code error; !std::filesystem::create_directories(asPath(path), error) && error) {
        throw FileFailure("write", path, error);
    }
}

void syncFolder(const std::string& /*path*/) {} // NTFS journals names.

bool touch(const std::string& path)
{
    std::error_code error;
    std::filesystem::last_write_time(asPath(path), std::chrono::file_clock::now(), error);
    return !error;
}

LockState lockState(const std::string& /*path*/)
{
    return LockState::Unknown;
}

PrivateFile::PrivateFile(std::string path) : path_(std::move(path)), file_(openFile(path_, GENERIC_WRITE, OPEN_ALWAYS))
{
    requireWritten(static_cast<bool>(file_), path_);
}

void PrivateFile::write(std::uint64_t offset, std::string_view bytes) const
{
    requireWritten(moveToOffset(file_, offset) && writeAll(handleOf(file_), bytes), path_);
}

void PrivateFile::truncate(std::uint64_t size) const
{
    requireWritten(moveToOffset(file_, size) && SetEndOfFile(handleOf(file_)) != 0, path_);
}

void PrivateFile::sync() const
{
    requireWritten(FlushFileBuffers(handleOf(file_)) != 0, path_);
}

} // namespace loadline
