#include "core/platform/files/input_file.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/system/win32_windows.h"

namespace loadline {
namespace {

/// The name that commands give standard input on every system.
constexpr std::string_view standardInput = "/dev/stdin";
constexpr std::size_t largestRead = std::size_t{1} << 24;

} // namespace

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      file_(path_ == standardInput ? copyOfStandardStream(STD_INPUT_HANDLE)
                                   : openFile(path_, GENERIC_READ, OPEN_EXISTING))
{
    if (!file_) {
        const std::error_code error = lastWindowsError();
        fail(isFolder(path_) ? std::make_error_code(std::errc::is_a_directory) : error);
    }
    regular_ = GetFileType(handleOf(file_)) == FILE_TYPE_DISK;
}

std::size_t InputFile::read(std::uint64_t offset, std::span<char> buffer)
{
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset);
    position.OffsetHigh = static_cast<DWORD>(offset >> 32);
    DWORD count = 0;
    if (ReadFile(handleOf(file_), buffer.data(), static_cast<DWORD>(std::min(buffer.size(), largestRead)), &count,
                 regular_ ? &position : nullptr) == 0) {
        // These two are the end of a file and of a pipe.
        if (const auto error = lastWindowsError();
            error.value() != ERROR_HANDLE_EOF && error.value() != ERROR_BROKEN_PIPE) {
            fail(error);
        }
    }
    return count;
}

std::optional<std::uint64_t> InputFile::size() const
{
    if (!regular_) {
        return std::nullopt;
    }
    LARGE_INTEGER size{};
    if (GetFileSizeEx(handleOf(file_), &size) == 0) {
        fail(lastWindowsError());
    }
    return static_cast<std::uint64_t>(size.QuadPart);
}

void InputFile::fail(std::error_code error) const
{
    throw Failure("cannot read " + (path_ == standardInput ? "standard input" : printable(path_)) + ": " +
                  error.message());
}

} // namespace loadline
