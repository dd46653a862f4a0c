#include "core/formats/kept/kept_recordings.h"

#include "core/formats/kept/draft_file.h"
#include "core/formats/kept/kept_folder.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/file_system.h"
#include "core/platform/files/input_file.h"
#include "core/platform/files/user_folders.h"
#include "core/platform/system/log.h"

#include <algorithm>
#include <set>

namespace loadline {
namespace {

using namespace kept;

bool isSpool(const KeptRecording& recording)
{
    return keptId(recording.path).empty();
}

std::string idOf(const KeptRecording& recording)
{
    return isSpool(recording) ? spoolId(recording.path) : keptId(recording.path);
}

/// True if `file` is the capture that was made of `spool`.
bool isCaptureOf(const KeptRecording& file, const KeptRecording& spool)
{
    return idOf(file) == idOf(spool) && covers(file, spool);
}

/// `spools` have to be found before `files`, so that one which is being kept meanwhile is among either.
std::vector<KeptRecording> newestFirst(const std::vector<FoundSpool>& spools, const std::vector<KeptRecording>& files)
{
    std::vector<KeptRecording> all = files;
    for (const FoundSpool& spool : spools) {
        const KeptRecording& description = spool.sidecar.description;
        if (spool.contents &&
            std::ranges::none_of(files, [&](const KeptRecording& file) { return isCaptureOf(file, description); })) {
            all.push_back(description);
        }
    }
    std::ranges::stable_sort(all, std::greater(), &KeptRecording::start);
    return all;
}

/// What `recording` is now: a spool may have become a capture since it was listed.
std::optional<KeptRecording> findFile(const std::string& folder, const KeptRecording& recording)
{
    for (const KeptRecording& file : findKeptFiles(folder, idOf(recording))) {
        if (isSpool(recording) ? file.start + file.length >= recording.start + recording.length
                               : file.path == recording.path) {
            return file;
        }
    }
    return std::nullopt;
}

[[noreturn]] void failAsGone(const KeptRecording& recording)
{
    throw Failure(printable(recording.path) + " has been removed");
}

void requireIdle(const KeptRecording& recording)
{
    if (isInProgress(recording)) {
        throw Failure("the recording is still being written on " + printable(recording.writerHost));
    }
}

/// The spool of `recording`, as it is now. It is a Failure if that is still being written.
std::optional<FoundSpool> findIdleSpool(const std::string& spoolFolder, const KeptRecording& recording)
{
    for (FoundSpool& spool : findSpools(spoolFolder, idOf(recording))) {
        const KeptRecording& description = spool.sidecar.description;
        if (spool.path == recording.path) {
            requireIdle(description);
        }
        if (spool.path == recording.path || (!isInProgress(description) && covers(recording, description))) {
            return std::move(spool);
        }
    }
    return std::nullopt;
}

} // namespace

bool isInProgress(const KeptRecording& recording)
{
    return recording.state == KeptRecording::State::InProgress;
}

/// By their ends, so that a long recording does not go as soon as it is closed. The last is spared whatever its size.
std::vector<KeptRecording> pastLimits(std::vector<KeptRecording> all, const KeptLimits& limits)
{
    std::erase_if(all, [](const KeptRecording& each) { return each.pinned || isInProgress(each); });
    std::ranges::stable_sort(all, std::greater(), [](const KeptRecording& each) { return each.start + each.length; });
    std::size_t count = 0;
    for (std::uint64_t size = 0; count < std::min(all.size(), limits.count); ++count) {
        size += all[count].size;
        if (count > 0 && size > limits.size) {
            break;
        }
    }
    all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count));
    return all;
}

KeptRecordings::KeptRecordings(std::string folder, std::string spoolFolder)
    : folder_(std::move(folder)), spoolFolder_(std::move(spoolFolder))
{
}

KeptRecordings KeptRecordings::ofUser()
{
    const std::string data = dataFolder();
    return {data.empty() ? data : data + "/recordings", cacheFolder()};
}

void KeptRecordings::tidy(const KeptLimits& limits) const
{
    // One that cannot be kept or removed must not hold up the others. It is still listed.
    const auto attempt = [](const auto& step) {
        try {
            step();
        } catch (const std::runtime_error& error) {
            log::fault(error.what());
        }
    };
    const std::vector<FoundSpool> spools = findSpools(spoolFolder_);
    // Removing comes first: it makes room, and spares copying a spool only to remove the copy.
    std::set<std::string> unwanted;
    for (const KeptRecording& recording : pastLimits(newestFirst(spools, findKeptFiles(folder_)), limits)) {
        if (isSpool(recording)) {
            unwanted.insert(recording.path);
            continue;
        }
        for (const FoundSpool& spool : spools) {
            if (isCaptureOf(recording, spool.sidecar.description)) {
                unwanted.insert(spool.path);
            }
        }
        attempt([&] { removeKeptFile(recording.path); });
    }
    for (const FoundSpool& spool : spools) {
        if (!isInProgress(spool.sidecar.description)) {
            attempt([&] {
                if (spool.contents && !unwanted.contains(spool.path)) {
                    keepSpool(folder_, spool, /*mayMove=*/true);
                }
                removeSpool(spool.path);
            });
        }
    }
    attempt([&] { removeSpoolRemains(spoolFolder_); });
    attempt([&] { removeKeptRemains(folder_); });
}

std::vector<KeptRecording> KeptRecordings::list() const
{
    const std::vector<FoundSpool> spools = findSpools(spoolFolder_);
    return newestFirst(spools, findKeptFiles(folder_));
}

std::shared_ptr<ByteSource> KeptRecordings::open(const KeptRecording& recording) const
{
    if (!isSpool(recording)) {
        return std::make_shared<InputFile>(recording.path);
    }
    if (const auto pieces = readPieces(recording.path, spoolPieces(recording.path))) {
        return pieces->contents.asCapture();
    }
    if (const auto file = findFile(folder_, recording)) {
        return std::make_shared<InputFile>(file->path);
    }
    failAsGone(recording);
}

void KeptRecordings::setPinned(const KeptRecording& recording, bool pinned) const
{
    if (auto file = findFile(folder_, recording)) {
        requireIdle(*file);
        file->pinned = pinned;
        writeKeptSidecar(*file);
    } else if (auto spool = findIdleSpool(spoolFolder_, recording)) {
        spool->sidecar.description.pinned = pinned;
        writeSidecar(spoolSidecarPath(spool->path), spool->sidecar);
    } else {
        failAsGone(recording);
    }
}

void KeptRecordings::remove(const KeptRecording& recording) const
{
    // A kill can leave both, and the spool would bring the capture back.
    if (const auto spool = findIdleSpool(spoolFolder_, recording)) {
        removeSpool(spool->path);
    }
    if (const auto file = findFile(folder_, recording)) {
        requireIdle(*file);
        removeKeptFile(file->path);
    }
}

std::string KeptRecordings::add(const KeptRecording& description, std::string_view ending,
                                const std::function<void(ByteSink&)>& write) const
{
    return addKeptFile(folder_, description, randomName(), ending, write);
}

bool KeptRecordings::extend(const KeptRecording& recording, const std::function<void(ByteSink&)>& write) const
{
    if (!findFile(folder_, recording)) {
        return false;
    }
    PrivateSink file(recording.path, recording.size);
    write(file);
    writeKeptSidecar(recording, SpoolOwner{ownIdentity()});
    return true;
}

} // namespace loadline
