#include "core/platform/files/file_system.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

bool meansNoSuchPath(std::error_code error)
{
    return error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
}

void throwOnError(std::error_code error, std::string_view action, const std::string& path)
{
    if (error) {
        throw FileFailure(action, path, error);
    }
}

} // namespace

FileFailure::FileFailure(std::string_view action, const std::string& path, std::error_code error)
    : Failure(fmt::format("cannot {} {}: {}", action, printable(path), error.message())),
      action_(action),
      path_(std::make_shared<const std::string>(path)),
      error_(error)
{
}

std::filesystem::path asPath(const std::string& name)
{
    return std::u8string(name.begin(), name.end());
}

std::vector<std::string> namesIn(const std::string& folder)
{
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(asPath(folder), error), end; !error && entry != end;
         entry.increment(error)) {
        const std::u8string name = entry->path().filename().u8string();
        names.emplace_back(name.begin(), name.end());
    }
    if (!meansNoSuchPath(error)) {
        throwOnError(error, "read", folder);
    }
    std::ranges::sort(names);
    return names;
}

std::optional<FileStatus> statusOf(const std::string& path)
{
    std::error_code error;
    const auto modified = std::filesystem::last_write_time(asPath(path), error);
    if (meansNoSuchPath(error)) {
        return std::nullopt;
    }
    throwOnError(error, "read", path);
    const std::uint64_t size = std::filesystem::file_size(asPath(path), error);
    return FileStatus{error ? 0 : size,
                      std::chrono::time_point_cast<Nanoseconds>(std::chrono::file_clock::to_sys(modified))};
}

void renamePath(const std::string& from, const std::string& to)
{
    std::error_code error;
    std::filesystem::rename(asPath(from), asPath(to), error);
    throwOnError(error, "rename", from);
}

void removePath(const std::string& path)
{
    std::error_code error;
    std::filesystem::remove_all(asPath(path), error);
    if (!meansNoSuchPath(error)) {
        throwOnError(error, "remove", path);
    }
}

} // namespace loadline
