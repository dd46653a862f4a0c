#include "core/formats/kept/spool_folder.h"

#include "core/platform/files/file_system.h"
#include "core/platform/system/clock.h"
#include "core/platform/system/log.h"

#include <algorithm>
#include <locale>
#include <thread>

#include <fmt/ranges.h>

namespace loadline::kept {
namespace {

using State = KeptRecording::State;

constexpr std::string_view removedPrefix = "removed-";
/// A recorder writes a block at least every 2 s, unless its interval is longer.
constexpr std::chrono::milliseconds watchTime{2500};

/// Differs whenever the recorder has written or touched something.
struct Activity {
    WallTime lastChange;
    std::uint64_t size = 0;

    bool operator==(const Activity&) const = default;
};

Activity activityOf(const std::string& spool)
{
    std::vector<std::string> paths = spoolPieces(spool);
    paths.push_back(statusOf(spoolLockPath(spool)) ? spoolLockPath(spool) : spool);
    Activity activity;
    for (const std::string& path : paths) {
        const FileStatus status = statusOf(path).value_or(FileStatus{});
        activity.lastChange = std::max(activity.lastChange, status.modified);
        activity.size += status.size;
    }
    return activity;
}

Liveness livenessOf(SignsOfLife signs, WallTime lastChange, const std::string& folder)
{
    const auto clock = systemClock();
    const auto judgeAt = [&, self = ownIdentity()](WallTime now) {
        signs.silence = std::max(now - lastChange, Nanoseconds{0});
        return judgeLiveness(signs, self, clock->sinceBoot());
    };
    const Liveness byOwnClock = judgeAt(clock->wall());
    if (byOwnClock == Liveness::Alive || !touch(folder)) {
        return byOwnClock;
    }
    // This machine's clock may be ahead of the one that dates the files.
    return judgeAt(std::min(clock->wall(), statusOf(folder).value_or(FileStatus{}).modified));
}

struct ExaminedSpool {
    FoundSpool found;
    Activity activity;
    Liveness liveness = Liveness::Alive;
};

ExaminedSpool examineSpool(const std::string& folder, const std::string& path)
{
    // The lock comes first: once it is free, the rest no longer changes. Opening a file also makes NFS look it up anew.
    SignsOfLife signs{.lock = lockState(spoolLockPath(path))};
    const auto pieces = readPieces(path, spoolPieces(path));
    // Loadline 0.1 wrote no sidecar, and promised that a spool stays until the user decides.
    const Sidecar released{.description = {.pinned = true}};
    ExaminedSpool spool{{path, readSidecar(spoolSidecarPath(path)).value_or(released)}, activityOf(path)};
    KeptRecording& description = spool.found.sidecar.description;
    description.path = path;
    if (pieces) {
        spool.found.contents = pieces->contents;
        describe(pieces->contents, description);
        signs.recordedHost = description.host;
        signs.lastBlockSpan = pieces->lastBlockSpan;
    }
    signs.owner = spool.found.sidecar.owner;
    const bool ended = pieces && pieces->ended;
    description.state = ended ? State::Closed : State::Interrupted;
    spool.liveness =
        ended && signs.lock != LockState::Held ? Liveness::Gone : livenessOf(signs, spool.activity.lastChange, folder);
    return spool;
}

/// A recorder whose clock is far behind dates its files wrongly on some file systems, but they still change.
void watchSilentSpools(std::vector<ExaminedSpool>& spools)
{
    const auto deadline = std::chrono::steady_clock::now() + watchTime;
    for (ExaminedSpool& spool : spools) {
        while (spool.liveness == Liveness::Silent) {
            const bool overdue = std::chrono::steady_clock::now() >= deadline;
            if (activityOf(spool.found.path) != spool.activity) {
                spool.liveness = Liveness::Alive;
            } else if (overdue) {
                spool.liveness = Liveness::Gone;
            } else {
                std::this_thread::sleep_for(watchTime / 25);
            }
        }
    }
}

/// The names of the processes that were watched first.
std::string firstWatched(CaptureReader& reader)
{
    constexpr std::size_t maxNames = 3;
    std::vector<std::string> names;
    const auto collect = [&](const Frame& frame) {
        for (const ProcessInfo& process : frame.processes) {
            if (process.watched && !process.name.empty() && names.size() < maxNames &&
                std::ranges::find(names, process.name) == names.end()) {
                names.push_back(process.name);
            }
        }
    };
    while (names.empty()) {
        if (const auto digest = reader.nextDigest()) {
            collect(digest->changes);
        } else if (const FramePtr frame = reader.next()) {
            collect(*frame);
        } else {
            break;
        }
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

void removeOrLog(const std::string& path)
{
    try {
        removePath(path);
    } catch (const std::runtime_error& error) {
        log::info(error.what()); // NFS keeps a file that is open, under another name.
    }
}

} // namespace

std::string spoolLockPath(const std::string& spool)
{
    return spool + "/lock"; // A file and not the folder, because NFS locks only what is open for writing (flock(2)).
}

std::string spoolSidecarPath(const std::string& spool)
{
    return spool + "/note.json";
}

std::string spoolId(const std::string& spool)
{
    std::string id = spool.substr(std::min(spool.rfind('/') + 1 + spoolPrefix.size(), spool.size()));
    std::erase_if(id, [](char c) { return !std::isalnum(c, std::locale::classic()); });
    return id.empty() ? randomName() : id;
}

std::vector<std::string> spoolPieces(const std::string& spool)
{
    std::vector<std::string> paths;
    for (const std::string& name : namesIn(spool)) {
        if (name.ends_with(captureEnding)) {
            paths.push_back(fmt::format("{}/{}", spool, name));
        }
    }
    return paths;
}

std::vector<FoundSpool> findSpools(const std::string& folder, std::string_view id)
{
    std::vector<ExaminedSpool> examined;
    for (const std::string& name : namesIn(folder)) {
        try {
            if (name.starts_with(spoolPrefix) && (id.empty() || spoolId(name) == id)) {
                examined.push_back(examineSpool(folder, fmt::format("{}/{}", folder, name)));
            }
        } catch (const std::runtime_error& error) {
            log::info(fmt::format("passing over {}: {}", name, error.what()));
        }
    }
    watchSilentSpools(examined);
    std::vector<FoundSpool> spools;
    for (auto& [found, activity, liveness] : examined) {
        if (auto& [description, owner, removeCommandLines] = found.sidecar; liveness == Liveness::Alive) {
            description.state = State::InProgress;
            description.pinned = false;
            description.writerHost = owner ? owner->process.host : description.host;
        }
        spools.push_back(std::move(found));
    }
    return spools;
}

void describe(const SpoolContents& contents, KeptRecording& description)
{
    const auto reader = contents.read();
    description.host = reader->recording().host;
    description.start = reader->recording().start + contents.times().from;
    description.length = contents.times().length();
    description.size = contents.size();
    if (description.note.command.empty()) {
        description.note.command = firstWatched(*reader);
        description.watchedOnly = true;
    }
}

void removeSpool(const std::string& spool)
{
    const std::string removed = spool.substr(0, spool.rfind('/') + 1).append(removedPrefix) + randomName();
    try {
        renamePath(spool, removed);
    } catch (const std::runtime_error&) {
        removePath(spool); // It has gone already, or the disk has no room even for a new name.
        return;
    }
    removeOrLog(removed);
}

void removeSpoolRemains(const std::string& folder)
{
    for (const std::string& name : namesIn(folder)) {
        if (name.starts_with(removedPrefix)) {
            removeOrLog(fmt::format("{}/{}", folder, name));
        }
    }
}

} // namespace loadline::kept
