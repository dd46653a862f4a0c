#pragma once

#include "core/model/byte_source.h"
#include "core/model/frame_stream.h"

#include <functional>

namespace loadline {

/// What was recorded, as its recorder knows it.
struct RecordingNote {
    std::string command;           ///< With secrets masked. Empty if none was launched.
    std::optional<int> exitStatus; ///< 128 + N for signal N.

    bool operator==(const RecordingNote&) const = default;
};

struct KeptRecording {
    enum class State : std::uint8_t {
        Closed,      ///< Its recorder ended in order.
        Interrupted, ///< Its recorder crashed or was killed.
        Rescued,     ///< `record` could not write it where it was asked to.
        InProgress,  ///< It is, or may be, still written. It cannot be pinned or removed.
    };

    std::string path; ///< Of the file, or of the folder while it is a spool.
    std::string host;
    RecordingNote note; ///< Without a launched command, `command` names the first watched processes.
    WallTime start;
    Nanoseconds length{};
    std::uint64_t size = 0;
    State state = State::Closed;
    std::string writerHost; ///< Where an InProgress one is being written.
    bool pinned = false;
    bool watchedOnly = false; ///< `note.command` has the names of processes, as nothing was launched.

    bool operator==(const KeptRecording&) const = default;
};

/// For the unpinned recordings together.
struct KeptLimits {
    std::uint64_t size = std::uint64_t{8} << 30;
    std::size_t count = 50; ///< 0 keeps none.

    bool operator==(const KeptLimits&) const = default;
};

bool isInProgress(const KeptRecording& recording);
/// Those of `all` that KeptRecordings::tidy() removes.
std::vector<KeptRecording> pastLimits(std::vector<KeptRecording> all, const KeptLimits& limits);

/// The user's earlier recordings. A copy is cheap. Every method may wait for the disk, throws Failure, and is safe
/// against other threads, processes and nodes that use the same folders.
class KeptRecordings {
public:
    /// Neither folder need exist.
    KeptRecordings(std::string folder, std::string spoolFolder);
    /// Those in the user's own folders.
    static KeptRecordings ofUser();

    const std::string& folder() const { return folder_; }
    const std::string& spoolFolder() const { return spoolFolder_; }

    /// Turns the spools whose recorders are gone into captures, and removes the oldest recordings past `limits`. The
    /// one that ended last is spared whatever its size. One that cannot be turned or removed is logged, and stays
    /// listed.
    void tidy(const KeptLimits& limits) const;
    /// The newest first, with the spools that are not captures yet.
    std::vector<KeptRecording> list() const;
    /// Its bytes, also while it is a spool. They stay readable after it is removed.
    std::shared_ptr<ByteSource> open(const KeptRecording& recording) const;
    void setPinned(const KeptRecording& recording, bool pinned) const;
    void remove(const KeptRecording& recording) const;
    /// Adds the file that `write` writes, whole or not at all, and returns its path. `ending` is as ".csv".
    /// `description.path` and `.size` are ignored.
    std::string add(const KeptRecording& description, std::string_view ending,
                    const std::function<void(ByteSink&)>& write) const;
    /// Continues an added file with what `write` writes, from `recording.size` on, and stores its new length. Other
    /// processes then take it to be in progress. False if it has been removed.
    bool extend(const KeptRecording& recording, const std::function<void(ByteSink&)>& write) const;

private:
    std::string folder_;
    std::string spoolFolder_;
};

} // namespace loadline
