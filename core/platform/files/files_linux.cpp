#include "core/platform/files/files.h"

#include "core/model/text.h"
#include "core/platform/system/interceptor.h"

#include <algorithm>
#include <climits>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace loadline {
namespace {

constexpr std::size_t pageOfText = 4096;
constexpr std::size_t largestFile = std::size_t{16} << 20; // Far above any kernel file; stops an endless one.

template <typename Visit>
std::error_code forEachEntry(const std::string& path, Visit visit)
{
    const auto closeFolder = [](DIR* folder) { closedir(folder); };
    const std::unique_ptr<DIR, decltype(closeFolder)> folder(opendir(path.c_str()));
    if (!folder) {
        return lastError();
    }
    while (const dirent* entry = readdir(folder.get())) {
        visit(std::string_view(entry->d_name), entry->d_ino);
    }
    return {};
}

/// NSpid lists our id in each namespace from that of this /proc down to our own (proc(5)).
bool isInOneNamespace(std::string_view status)
{
    for (const std::string_view line : split(status, '\n')) {
        if (line.starts_with("NSpid:")) {
            return split(line, '\t').size() == 2;
        }
    }
    return true;
}

} // namespace

File::~File()
{
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

Result<std::string_view> File::reread(std::string& buffer) const
{
    if (const Interception<Interceptor> interceptor{}) {
        const auto text = interceptor->textOf("read", *this, [&]() -> Result<std::string> {
            const auto real = reread(buffer);
            return real ? Result(std::string(*real)) : real.error();
        });
        return text ? Result(std::string_view(buffer.assign(*text))) : text.error();
    }
    buffer.resize(std::max(buffer.size(), pageOfText));
    while (buffer.size() <= largestFile) {
        const ssize_t size = TEMP_FAILURE_RETRY(pread(descriptor_, buffer.data(), buffer.size(), 0));
        if (size < 0) {
            return lastError();
        }
        if (static_cast<std::size_t>(size) < buffer.size()) {
            return std::string_view(buffer.data(), static_cast<std::size_t>(size));
        }
        buffer.resize(buffer.size() * 2);
    }
    return std::make_error_code(std::errc::file_too_large);
}

FileRoot::FileRoot(std::string folder) : folder_(std::move(folder))
{
    while (folder_.ends_with('/')) {
        folder_.pop_back();
    }
    struct statfs fileSystem{};
    if (statfs(resolve("/proc").c_str(), &fileSystem) == 0 && fileSystem.f_type == PROC_SUPER_MAGIC) {
        ownPid_ = parseNumber<Pid>(readLink("/proc/self").valueOr("")).value_or(0);
        sharesPidNamespace_ = ownPid_ == getpid() && isInOneNamespace(read("/proc/self/status").valueOr(""));
    }
}

std::string FileRoot::resolve(std::string_view path) const
{
    return std::string(folder_).append(path);
}

bool FileRoot::exists(std::string_view path) const
{
    if (const Interception<Interceptor> interceptor{}) {
        return static_cast<bool>(
            interceptor->text("exists", path, [&] { return exists(path) ? Result(std::string()) : lastError(); }));
    }
    return access(resolve(path).c_str(), F_OK) == 0;
}

Result<File> FileRoot::open(std::string_view path) const
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->open(path, [&] { return open(path); });
    }
    const int descriptor = TEMP_FAILURE_RETRY(::open(resolve(path).c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    if (descriptor < 0) {
        return lastError();
    }
    return File(descriptor);
}

Result<std::string> FileRoot::read(std::string_view path) const
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->text("read", path, [&] { return read(path); });
    }
    const auto file = open(path);
    if (!file) {
        return file.error();
    }
    std::string text;
    char piece[pageOfText];
    while (text.size() <= largestFile) {
        const ssize_t size = TEMP_FAILURE_RETRY(::read(file->descriptor(), piece, sizeof piece));
        if (size < 0) {
            return lastError();
        }
        if (size == 0) {
            return text;
        }
        text.append(piece, static_cast<std::size_t>(size));
    }
    return std::make_error_code(std::errc::file_too_large);
}

Result<std::string> FileRoot::readTrimmed(std::string_view path) const
{
    auto text = read(path);
    return text ? std::string(trimmed(*text)) : std::move(text);
}

Result<std::string> FileRoot::readLink(std::string_view path) const
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->text("link", path, [&] { return readLink(path); });
    }
    char target[PATH_MAX];
    const ssize_t size = readlink(resolve(path).c_str(), target, sizeof target);
    if (size < 0) {
        return lastError();
    }
    return std::string(target, static_cast<std::size_t>(size));
}

Result<std::string> FileRoot::deviceNumber(std::string_view path) const
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->text("device", path, [&] { return deviceNumber(path); });
    }
    struct stat status{};
    if (stat(resolve(path).c_str(), &status) != 0) {
        return lastError();
    }
    if (!S_ISCHR(status.st_mode)) {
        return std::make_error_code(std::errc::no_such_device);
    }
    return std::to_string(major(status.st_rdev)) + ":" + std::to_string(minor(status.st_rdev));
}

Result<std::vector<std::string>> FileRoot::list(std::string_view path) const
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->list(path, [&] { return list(path); });
    }
    std::vector<std::string> names;
    const auto error = forEachEntry(resolve(path), [&](std::string_view name, std::uint64_t /*inode*/) {
        if (name != "." && name != "..") {
            names.emplace_back(name);
        }
    });
    if (error) {
        return error;
    }
    std::ranges::sort(names);
    return names;
}

Result<std::vector<NumberedEntry>> FileRoot::listNumbered(std::string_view path) const
{
    std::vector<NumberedEntry> entries;
    const auto add = [&](std::string_view name, std::uint64_t inode) {
        if (const auto number = parseNumber<int>(name)) {
            entries.push_back({*number, inode});
        }
    };
    std::error_code error;
    if (const Interception<Interceptor> interceptor{}) {
        auto names = interceptor->list(path, [&] { return list(path); });
        error = names.error();
        for (const std::string& name : std::move(names).valueOr({})) {
            add(name, 0);
        }
    } else {
        error = forEachEntry(resolve(path), add);
    }
    if (error) {
        return error;
    }
    std::ranges::sort(entries, {}, &NumberedEntry::number);
    return entries;
}

} // namespace loadline
