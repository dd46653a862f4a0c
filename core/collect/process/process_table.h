#pragma once

#include "core/collect/process/proc_stat.h"
#include "core/model/source.h"
#include "core/platform/files/kept_file.h"
#include "core/platform/system/machine.h"

#include <map>
#include <set>

namespace loadline {

/// What is more expensive to read than stat, and seldom changes.
struct ProcessDetails {
    std::string user;
    std::string commandLine;        ///< With secrets masked, and cut to a size that can be listed and recorded.
    std::string wholeCommandLine;   ///< Only for matching: it and the next two can hold secrets.
    std::string executable;         ///< The file's name, without its folder.
    std::vector<std::string> names; ///< From programNames().
    std::string cgroups;            ///< /proc/P/cgroup as it is.
    std::string cgroup;             ///< The main one of those.
    std::string container;
    std::optional<int> rank;
    /// ProcStat::stackStart when the environment was read for the rank, so that it is read again only after exec.
    std::optional<std::uint64_t> rankOfStack;

    bool operator==(const ProcessDetails&) const = default;
};

/// What Windows' list of processes tells beyond a ProcStat.
struct ListedFigures {
    Nanoseconds at{};
    std::int64_t peakResident = 0; ///< In bytes, like the next.
    std::int64_t privateBytes = 0;
};

struct ProcessEntry {
    ProcStat stat;
    /// The nearest ancestor that still exists. Unlike the kernel's parent, this keeps an orphan in its family.
    TaskId ancestor;
    std::set<Pid> descendants; ///< Those whose `ancestor` this is.
    Nanoseconds foundAt{};     ///< This and the other times are on the monotonic clock.
    Nanoseconds missedAt{};    ///< The start of the discover() before the one that found it.
    Nanoseconds cpu{};         ///< As of the last survey.
    std::uint64_t inode = 0;
    ListedFigures listed;

    ProcessDetails details;
    std::optional<Nanoseconds> detailsAt; ///< None: not read since the process started or last ran exec.
    bool ranSinceDetails = false;
    std::uint64_t revision = 0; ///< The table's revision when the name or the details last changed.
};

/// Every process that can be seen, kept up to date at the least cost. Each OS has its own process_discovery.cpp.
class ProcessTable {
public:
    explicit ProcessTable(Machine machine);

    /// Adds the processes that started since the last call.
    void discover();
    /// Drops the processes that have gone, and reads again those that ran.
    void survey();
    /// Reads one process again. False if it has exited.
    bool refresh(TaskId id);
    /// For a process that should be measured once even if it exits before the next discover().
    void expect(TaskId id);

    // For a caller that has read more recently than the table.
    void update(const ProcStat& stat);
    void remove(TaskId id);
    void setDetails(TaskId id, ProcessDetails details);
    /// Both must be in the table. It does nothing if that would make a loop.
    void setAncestor(Pid pid, Pid ancestor);

    const std::map<Pid, ProcessEntry>& entries() const { return entries_; }
    const ProcessEntry* find(TaskId id) const;
    const ProcessEntry* findPid(Pid pid) const;
    bool isAncestor(TaskId id, const ProcessEntry* of) const;
    /// Those that the last discover() added, on an OS that gives orphans a new parent.
    const std::vector<Pid>& newcomers() const { return newcomers_; }
    /// The id that the kernel had last handed out at discover(), where it tells.
    std::optional<Pid> newestPid() const { return newestPid_; }
    /// Rises when a process comes or goes, or changes its name or details.
    std::uint64_t revision() const { return revision_; }
    std::optional<Nanoseconds> surveyedAt() const { return surveyedAt_; }
    /// Whether CPU time comes from the processes' clocks, in nanoseconds, rather than from stat.
    bool hasCpuClocks() const { return hasCpuClocks_; }
    int unreadable() const { return unreadable_; }
    SourceStatus status() const;
    /// `time` is on the monotonic clock, and follows a discover().
    bool startedAfter(const ProcessEntry& entry, Nanoseconds time) const;

private:
    std::optional<Pid> readNewestPid();
    void listAll();
    /// False if the process exists but cannot be read.
    bool examine(Pid pid, std::uint64_t inode);
    void link(ProcessEntry& entry);

    Machine machine_;
    bool hidesOtherUsers_ = false;
    bool hasCpuClocks_ = false;
    KeptFile newestPidFile_;
    std::string buffer_;
    std::map<Pid, ProcessEntry> entries_;
    std::vector<Pid> newcomers_;
    std::optional<Nanoseconds> discoveredAt_;
    std::optional<Pid> newestPid_;
    Pid probedBefore_ = 0;
    Nanoseconds listedAt_{};
    std::optional<Nanoseconds> surveyedAt_;
    std::uint64_t revision_ = 0;
    int unreadable_ = 0;
    std::error_code listingError_;
};

} // namespace loadline
