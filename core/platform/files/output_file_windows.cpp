#include "core/platform/files/output_file.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

namespace loadline {
namespace {

bool isDiskFile(const File& file)
{
    return GetFileType(handleOf(file)) == FILE_TYPE_DISK;
}

/// With links followed.
std::string finalPath(const File& file, const std::string& fallback)
{
    std::wstring path(longestPath, L'\0');
    path.resize(GetFinalPathNameByHandleW(handleOf(file), path.data(), longestPath, FILE_NAME_NORMALIZED));
    return path.empty() ? fallback : toUtf8(path);
}

OVERLAPPED atOffset(std::uint64_t offset)
{
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
    return place;
}

[[noreturn]] void refuseToReplace(const std::string& path)
{
    throw Failure(fmt::format("{} already exists; --force replaces it", printable(path)));
}

} // namespace

OutputFile::OutputFile(std::string path, Mode mode, bool force) : path_(std::move(path)), mode_(mode), force_(force)
{
    if (path_ == "-") {
        file_ = copyOfStandardStream(STD_OUTPUT_HANDLE);
        check(static_cast<bool>(file_));
        onDisk_ = isDiskFile(file_);
        return;
    }
    // NTFS would take what follows it for a hidden stream of an empty file. After one letter it names a drive.
    if (const auto last = path_.find_last_of("/\\:"); last != std::string::npos && last > 1 && path_[last] == ':') {
        throw Failure(fmt::format("cannot write to {}: a file's name cannot hold a colon", printable(path_)));
    }
    if (isFolder(path_)) {
        throw Failure(fmt::format("cannot write to {}: it is a folder", printable(path_)));
    }
    file_ = openFile(path_, GENERIC_WRITE, OPEN_EXISTING);
    check(file_ || GetLastError() == ERROR_FILE_NOT_FOUND);
    if (file_ && !isDiskFile(file_)) { // NUL, or a named pipe.
        return;
    }
    if (file_ && !force_) {
        refuseToReplace(path_);
    }
    onDisk_ = true;
    if (mode == Mode::InPlace && !file_) {
        openInPlace();
    } else {
        openDraft();
    }
}

OutputFile::~OutputFile()
{
    file_ = File();
    if (!provisional_.empty()) {
        DeleteFileW(toWide(provisional_).c_str());
    }
}

void OutputFile::openInPlace()
{
    file_ = openFile(path_, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
    check(static_cast<bool>(file_));
    provisional_ = path_;
}

void OutputFile::openDraft()
{
    destination_ = file_ ? finalPath(file_, path_) : path_;
    file_ = File();

    const std::string folder = destination_.substr(0, destination_.find_last_of("/\\:") + 1);
    for (int attempt = 0; !file_; ++attempt) {
        std::string draft = fmt::format("{}.loadline-{}-{}.part", folder, GetCurrentProcessId(), attempt);
        file_ = openFile(draft, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
        check(file_ || GetLastError() == ERROR_FILE_EXISTS);
        if (file_) {
            provisional_ = std::move(draft);
        }
    }
}

void OutputFile::beginWriting()
{
    if (mode_ == Mode::WhenComplete) {
        return;
    }
    if (!destination_.empty()) {
        // A file that another program has open cannot be replaced, but it can be renamed and then deleted.
        const std::wstring old = toWide(provisional_ + ".old");
        MoveFileExW(toWide(destination_).c_str(), old.c_str(), 0);
        DeleteFileW(old.c_str());
        publishDraft();
        destination_.clear();
    }
    provisional_.clear();
}

void OutputFile::write(std::string_view bytes)
{
    beginWriting();
    if (!isOwn()) {
        check(writeAll(handleOf(file_), bytes));
        position_ += bytes.size();
        return;
    }
    while (!bytes.empty()) {
        OVERLAPPED place = atOffset(position_);
        DWORD written = 0;
        const auto count = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), MAXINT));
        check(WriteFile(handleOf(file_), bytes.data(), count, &written, &place) != 0);
        bytes.remove_prefix(written);
        position_ += written;
    }
}

void OutputFile::sync() const
{
    // Flushing a pipe would wait for its reader, and standard output may be open only for appending.
    check(!isOwn() || FlushFileBuffers(handleOf(file_)) != 0);
}

void OutputFile::finish()
{
    beginWriting();
    sync();
    file_ = File();
    if (!destination_.empty()) {
        publishDraft();
    }
}

void OutputFile::read(std::uint64_t offset, std::span<char> buffer) const
{
    OVERLAPPED place = atOffset(offset);
    DWORD count = 0;
    check(ReadFile(handleOf(file_), buffer.data(), static_cast<DWORD>(buffer.size()), &count, &place) != 0);
    SetLastError(ERROR_HANDLE_EOF);
    check(count == buffer.size());
}

std::optional<std::string> OutputFile::currentPath() const
{
    const std::string now = finalPath(file_, path_);
    const auto leadsHere = [&](const std::string& path) {
        BY_HANDLE_FILE_INFORMATION named{};
        BY_HANDLE_FILE_INFORMATION opened{};
        const File file = openFile(path, 0, OPEN_EXISTING);
        return file && GetFileInformationByHandle(handleOf(file), &named) != 0 &&
               GetFileInformationByHandle(handleOf(file_), &opened) != 0 && opened.nNumberOfLinks > 0 &&
               named.nFileIndexHigh == opened.nFileIndexHigh && named.nFileIndexLow == opened.nFileIndexLow;
    };
    if (leadsHere(path_)) {
        return path_;
    }
    return !now.ends_with(".part.old") && leadsHere(now) ? std::optional(now) : std::nullopt;
}

std::uint64_t OutputFile::size() const
{
    LARGE_INTEGER size{};
    check(GetFileSizeEx(handleOf(file_), &size) != 0);
    return static_cast<std::uint64_t>(size.QuadPart);
}

void OutputFile::publishDraft()
{
    const bool moved = MoveFileExW(toWide(provisional_).c_str(), toWide(destination_).c_str(),
                                   force_ ? MOVEFILE_REPLACE_EXISTING : 0) != 0;
    if (!moved && GetLastError() == ERROR_ALREADY_EXISTS) {
        refuseToReplace(path_);
    }
    check(moved);
    provisional_.clear();
}

void OutputFile::check(bool succeeded) const
{
    if (!succeeded) {
        const std::string cause = lastWindowsError().message();
        throw Failure(
            fmt::format("cannot write to {}: {}", path_ == "-" ? "standard output" : printable(path_), cause));
    }
}

} // namespace loadline
