#include "core/formats/kept/kept_folder.h"

#include "core/formats/export.h"
#include "core/formats/kept/draft_file.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/file_system.h"
#include "core/platform/system/clock.h"
#include "core/platform/system/log.h"

#include <algorithm>
#include <locale>

#include <fmt/chrono.h>

namespace loadline::kept {
namespace {

constexpr std::string_view sidecarEnding = ".json";

bool isLetterOrDigit(char c)
{
    return std::isalnum(c, std::locale::classic());
}

std::string_view lastPart(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

/// Hidden, so that a file manager shows only what can be opened.
std::string keptSidecarPath(const std::string& path)
{
    return std::string(path).insert(path.rfind('/') + 1, ".").append(sidecarEnding);
}

/// Short, and needing no quotes in a shell.
std::string fileNamePart(std::string_view text)
{
    std::string part(text.substr(0, 24));
    std::ranges::replace_if(part, std::not_fn(isLetterOrDigit), '-');
    return part.substr(0, part.find_last_not_of('-') + 1);
}

/// As in "2026-03-14_092653_gpu7_python_train-py.k3x9a0qe.loadline".
std::string keptPath(const std::string& folder, const KeptRecording& description, std::string_view id,
                     std::string_view ending)
{
    if (folder.empty()) {
        throw Failure("cannot keep the recording: there is no home folder");
    }
    const auto seconds = std::chrono::floor<std::chrono::seconds>(description.start.time_since_epoch());
    std::string path =
        fmt::format("{}/{:%Y-%m-%d_%H%M%S}_{}", folder, fmt::localtime(std::time_t{seconds.count()}),
                    fileNamePart(std::string_view(description.host).substr(0, description.host.find('.'))));
    const auto words = split(description.note.command, ' ');
    for (std::size_t i = 0; i < std::min<std::size_t>(words.size(), 2) && !words[i].starts_with('-'); ++i) {
        path += '_' + fileNamePart(lastPart(words[i]));
    }
    return fmt::format("{}.{}{}", path, id, ending);
}

/// One that is being extended has its sidecar written anew several times a second.
bool isBeingExtended(const std::string& path, const SpoolOwner& owner)
{
    constexpr std::chrono::minutes timeout{2};
    const auto clock = systemClock();
    const ProcessIdentity self = ownIdentity();
    const Nanoseconds silence = clock->wall() - statusOf(keptSidecarPath(path)).value_or(FileStatus{}).modified;
    return owner.process != self && silence < timeout &&
           judgeLiveness({.owner = owner, .silence = silence}, self, clock->sinceBoot()) != Liveness::Gone;
}

/// Without its sidecar, a capture tells all but its note, and any other file at least its time.
KeptRecording describeKeptFile(const std::string& path, const FileStatus& status)
{
    auto [description, owner, removeCommandLines] = readSidecar(keptSidecarPath(path)).value_or(Sidecar{});
    if (owner && isBeingExtended(path, *owner)) {
        description.state = KeptRecording::State::InProgress;
        description.writerHost = owner->process.host;
    }
    if (description.start == WallTime()) {
        description.start = status.modified;
        try {
            if (const auto pieces = path.ends_with(captureEnding) ? readPieces(path, {path}) : std::nullopt) {
                describe(pieces->contents, description);
            }
        } catch (const std::runtime_error& error) {
            log::info(error.what());
        }
    }
    description.path = path;
    description.size = status.size;
    return description;
}

/// The sidecar comes first, so that no kill leaves a recording without it.
void publish(const KeptRecording& description, const std::function<void()>& makeFile)
{
    createPrivateFolders(description.path.substr(0, description.path.rfind('/')));
    writeKeptSidecar(description);
    try {
        makeFile();
    } catch (...) {
        if (!statusOf(description.path)) {
            removePath(keptSidecarPath(description.path));
        }
        throw;
    }
}

/// False if it has to be copied: it has several pieces, or lies on another file system.
bool moveSolePiece(const FoundSpool& spool, const std::string& to)
{
    const std::vector<std::string> pieces = spoolPieces(spool.path);
    const std::uint64_t size = spool.contents->size();
    if (pieces.size() != 1 || statusOf(pieces.front()).value_or(FileStatus{}).size < size) {
        return false;
    }
    std::error_code error;
    std::filesystem::rename(asPath(pieces.front()), asPath(to), error);
    if (error) {
        return false;
    }
    const PrivateFile file(to);
    const std::string end = spool.contents->endBlock();
    file.write(size, end);
    file.truncate(size + end.size());
    file.sync();
    syncFolder(to.substr(0, to.rfind('/')));
    return true;
}

void copySpool(const FoundSpool& spool, ByteSink& output, const std::function<void(double)>& progress)
{
    if (spool.sidecar.removeCommandLines) {
        exportRecording([&](Nanoseconds from) { return spool.contents->read(from); }, output,
                        {.format = ExportFormat::Capture, .commandLines = false}, {}, progress);
    } else {
        spool.contents->save(output, {}, progress);
    }
}

/// The name of the file that a hidden one is a draft or the sidecar of. Empty if it is neither.
std::string principalOf(std::string name)
{
    const auto removeEnding = [&] { name.resize(name.rfind('.')); };
    if (name.starts_with('.') && name.ends_with(draftEnding) && std::ranges::count(name, '.') > 2) {
        removeEnding();
        removeEnding();
        name.erase(0, 1);
    } else if (!name.starts_with('.')) {
        return {};
    }
    if (name.starts_with('.') && name.ends_with(sidecarEnding)) {
        removeEnding();
        name.erase(0, 1);
    }
    return keptId(name).empty() ? std::string() : name;
}

} // namespace

std::string keptId(const std::string& path)
{
    constexpr std::string_view dateShape = "0000-00-00_000000_";
    const auto fits = [](char c, char shape) { return shape == '0' ? c >= '0' && c <= '9' : c == shape; };
    const std::string_view name = lastPart(path);
    const auto parts = split(name, '.');
    const bool ours = std::ranges::equal(name.substr(0, dateShape.size()), dateShape, fits) && parts.size() == 3 &&
                      std::ranges::all_of(parts[1], isLetterOrDigit) && std::ranges::all_of(parts[2], isLetterOrDigit);
    return std::string(ours ? parts[1] : "");
}

bool covers(const KeptRecording& outer, const KeptRecording& inner)
{
    return outer.host == inner.host && outer.start <= inner.start &&
           outer.start + outer.length >= inner.start + inner.length;
}

std::vector<KeptRecording> findKeptFiles(const std::string& folder, std::string_view id)
{
    std::vector<KeptRecording> found;
    for (const std::string& name : namesIn(folder)) {
        const std::string path = fmt::format("{}/{}", folder, name);
        if (const std::string own = keptId(name); own.empty() || (!id.empty() && own != id)) {
            continue;
        }
        if (const auto status = statusOf(path)) {
            found.push_back(describeKeptFile(path, *status));
        }
    }
    return found;
}

std::string addKeptFile(const std::string& folder, const KeptRecording& description, std::string_view id,
                        std::string_view ending, const std::function<void(ByteSink&)>& write)
{
    KeptRecording added = description;
    added.path = keptPath(folder, description, id, ending);
    publish(added, [&] { writeWhole(added.path, write); });
    return added.path;
}

void writeKeptSidecar(const KeptRecording& recording, const std::optional<SpoolOwner>& extender)
{
    writeSidecar(keptSidecarPath(recording.path), {.description = recording, .owner = extender});
}

void removeKeptFile(const std::string& path)
{
    removePath(path);
    removePath(keptSidecarPath(path));
}

void removeKeptRemains(const std::string& folder)
{
    const std::vector<std::string> names = namesIn(folder);
    const WallTime longAgo = systemClock()->wall() - std::chrono::hours(24);
    for (const std::string& name : names) {
        const std::string principal = principalOf(name);
        if (principal.empty()) {
            continue;
        }
        const std::string path = fmt::format("{}/{}", folder, name);
        const bool isDraft = name.ends_with(draftEnding);
        const bool published = std::ranges::binary_search(names, principal);
        if (published && !isDraft) {
            continue;
        }
        // A recent one may still be in use, unless it is a draft of a file that somebody else has finished.
        const bool superseded = published && name.starts_with('.' + principal);
        if (superseded || statusOf(path).value_or(FileStatus{}).modified < longAgo) {
            removePath(path);
        }
    }
}

void keepSpool(const std::string& folder, const FoundSpool& spool, bool mayMove,
               const std::function<void(double)>& progress)
{
    const std::string id = spoolId(spool.path);
    KeptRecording description = spool.sidecar.description;
    description.path = keptPath(folder, description, id, captureEnding);
    // A shorter one is there if its recorder was taken for dead, and went on.
    std::vector<KeptRecording> shorter;
    for (const KeptRecording& twin : findKeptFiles(folder, id)) {
        if (covers(twin, description)) {
            return;
        }
        if (covers(description, twin)) {
            description.pinned = description.pinned || twin.pinned;
            shorter.push_back(twin);
        }
    }
    const auto makeFile = [&] {
        if (!mayMove || spool.sidecar.removeCommandLines || !moveSolePiece(spool, description.path)) {
            writeWhole(description.path, [&](ByteSink& output) { copySpool(spool, output, progress); });
        }
    };
    if (statusOf(description.path)) { // Its sidecar must not claim more than it has.
        makeFile();
        writeKeptSidecar(description);
    } else {
        publish(description, makeFile);
    }
    for (const KeptRecording& twin : shorter) {
        if (twin.path != description.path) {
            removeKeptFile(twin.path);
        }
    }
}

} // namespace loadline::kept
