#include "core/platform/files/input_file.h"

#include "core/model/error.h"
#include "core/model/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loadline {

InputFile::InputFile(std::string path)
    : path_(std::move(path)), file_(TEMP_FAILURE_RETRY(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)))
{
    struct stat status{};
    if (!file_ || fstat(file_.descriptor(), &status) != 0) {
        fail(lastError());
    }
    if (S_ISDIR(status.st_mode)) {
        fail(std::make_error_code(std::errc::is_a_directory));
    }
    regular_ = S_ISREG(status.st_mode);
}

std::size_t InputFile::read(std::uint64_t offset, std::span<char> buffer)
{
    const int file = file_.descriptor();
    const ssize_t count =
        TEMP_FAILURE_RETRY(regular_ ? pread(file, buffer.data(), buffer.size(), static_cast<off_t>(offset))
                                    : ::read(file, buffer.data(), buffer.size()));
    if (count < 0) {
        fail(lastError());
    }
    return static_cast<std::size_t>(count);
}

std::optional<std::uint64_t> InputFile::size() const
{
    if (!regular_) {
        return std::nullopt;
    }
    struct stat status{};
    if (fstat(file_.descriptor(), &status) != 0) {
        fail(lastError());
    }
    return static_cast<std::uint64_t>(status.st_size);
}

void InputFile::fail(std::error_code error) const
{
    throw Failure("cannot read " + printable(path_) + ": " + error.message());
}

} // namespace loadline
