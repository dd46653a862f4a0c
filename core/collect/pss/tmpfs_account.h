#pragma once

#include "core/collect/collector.h"
#include "core/platform/files/file_usage.h"

#include <array>
#include <map>
#include <span>

namespace loadline {

/// Follows the files that one tree of processes keeps in /dev/shm, and in /tmp if that is a tmpfs.
///
/// They take RAM until they are deleted, but once closed they show in no process's figures, and the kernel does not
/// say who wrote them. A file that a member is seen to hold for writing is the tree's. Files that were closed too soon
/// for that are summed apart, since no counter of a process tells writes to a tmpfs from its other work.
class TmpfsAccount {
public:
    using Members = std::span<const WatchedProcess* const>;

    /// In bytes. Each is none until there have been any.
    struct Totals {
        std::optional<double> own;
        std::optional<double> unattributed; ///< Added since the tree started.
    };

    Totals measure(const Machine& machine, Members members);

private:
    enum class Writer : std::uint8_t { Unknown, Tree, Other };
    struct TrackedFile {
        FileUsage usage;
        Writer writer = Writer::Unknown;
        std::int64_t oldBytes = 0; ///< From before the tree started.
    };
    struct Folder {
        const char* path;
        bool onlyIfTmpfs;
        bool seenThroughJob = false;
        std::optional<std::int64_t> used;
        std::map<std::uint64_t, TrackedFile> files; ///< By inode.
    };
    using Files = std::vector<TrackedFile*>;

    void relist(const Machine& machine, Pid viewer, std::optional<WallTime> oldBefore, Folder& folder, Files& grown);
    static void findWriters(const FileRoot& root, Members members, Files grown);
    static void settleHeld(const FileRoot& root, Pid pid, Writer writer, Files& grown);
    void updateTotals();

    std::array<Folder, 2> folders_{{{"/dev/shm", false}, {"/tmp", true}}};
    bool measured_ = false;
    Totals totals_;
};

} // namespace loadline
