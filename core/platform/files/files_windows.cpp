#include "core/platform/files/files.h"

#include "core/model/error.h"

#include <io.h>
#include <process.h>

// Windows has no /proc, /sys or /dev, so code that both systems share finds every file under the root absent.
namespace loadline {
namespace {

std::error_code absent()
{
    return std::make_error_code(std::errc::no_such_file_or_directory);
}

} // namespace

File::~File()
{
    if (descriptor_ >= 0) {
        _close(descriptor_);
    }
}

Result<std::string_view> File::reread(std::string& /*buffer*/) const
{
    return absent();
}

FileRoot::FileRoot(std::string folder) : folder_(std::move(folder)), ownPid_(_getpid()), sharesPidNamespace_(true)
{
    if (!folder_.empty()) {
        throw UsageError("--sysroot is for Linux only");
    }
}

std::string FileRoot::resolve(std::string_view path) const
{
    return std::string(path);
}

bool FileRoot::exists(std::string_view /*path*/) const
{
    return false;
}

Result<File> FileRoot::open(std::string_view /*path*/) const
{
    return absent();
}

Result<std::string> FileRoot::read(std::string_view /*path*/) const
{
    return absent();
}

Result<std::string> FileRoot::readTrimmed(std::string_view /*path*/) const
{
    return absent();
}

Result<std::string> FileRoot::readLink(std::string_view /*path*/) const
{
    return absent();
}

Result<std::vector<std::string>> FileRoot::list(std::string_view /*path*/) const
{
    return absent();
}

Result<std::vector<NumberedEntry>> FileRoot::listNumbered(std::string_view /*path*/) const
{
    return absent();
}

} // namespace loadline
