#include "core/platform/output_file.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/win32_windows.h"

#include <fmt/format.h>

namespace loadline {
namespace {

bool isOnDisk(const File& file)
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

[[noreturn]] void refuseToReplace(const std::string& path)
{
    throw Failure(fmt::format("{} already exists; --force replaces it", printable(path)));
}

} // namespace

OutputFile::OutputFile(std::string path, Mode mode, bool force) : path_(std::move(path)), force_(force)
{
    if (path_ == "-") {
        file_ = copyOfStandardStream(STD_OUTPUT_HANDLE);
        check(static_cast<bool>(file_));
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
    if (file_ && !isOnDisk(file_)) { // NUL, or a named pipe.
        return;
    }
    if (file_ && !force_) {
        refuseToReplace(path_);
    }
    if (mode == Mode::InPlace) {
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
    holdsOldContents_ = static_cast<bool>(file_);
    if (!file_) {
        file_ = openFile(path_, GENERIC_WRITE, CREATE_NEW);
        check(static_cast<bool>(file_));
        provisional_ = path_;
    }
}

void OutputFile::openDraft()
{
    destination_ = file_ ? finalPath(file_, path_) : path_;
    file_ = File();

    const std::string folder = destination_.substr(0, destination_.find_last_of("/\\:") + 1);
    for (int attempt = 0; !file_; ++attempt) {
        std::string draft = fmt::format("{}.loadline-{}-{}.part", folder, GetCurrentProcessId(), attempt);
        file_ = openFile(draft, GENERIC_WRITE, CREATE_NEW);
        check(file_ || GetLastError() == ERROR_FILE_EXISTS);
        if (file_) {
            provisional_ = std::move(draft);
        }
    }
}

void OutputFile::beginWriting()
{
    if (std::exchange(holdsOldContents_, false)) {
        check(SetEndOfFile(handleOf(file_)) != 0);
    }
    if (destination_.empty()) {
        provisional_.clear();
    }
}

void OutputFile::write(std::string_view bytes)
{
    beginWriting();
    check(writeAll(handleOf(file_), bytes));
}

void OutputFile::finish()
{
    beginWriting();
    // Flushing a pipe would wait for its reader, and standard output may be open only for appending.
    check(path_ == "-" || !isOnDisk(file_) || FlushFileBuffers(handleOf(file_)) != 0);
    file_ = File();
    if (!destination_.empty()) {
        publishDraft();
    }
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
