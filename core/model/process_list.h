#pragma once

#include "core/model/entities.h"
#include "core/model/reading.h"

#include <vector>

namespace loadline {

/// One row of the picker.
struct ProcessRow {
    enum class Watch : std::uint8_t {
        No,
        Chosen,     ///< By id, or by a rule of the watch list.
        Descendant, ///< Because an ancestor is.
    };

    TaskId id;
    TaskId parent;
    std::string name;
    std::string user;
    std::string commandLine;
    bool kernelThread = false;
    int threads = 0;
    Watch watch = Watch::No;
    std::optional<double> cpu;        ///< Percent of one core; none until it has been read twice.
    std::optional<double> resident;   ///< Bytes; none for a kernel thread.
    std::optional<Reading> gpu;       ///< Percent of its busiest device; none if it uses no GPU.
    std::optional<Reading> gpuMemory; ///< Bytes on all devices.
    std::string cgroup;               ///< As WatchList::cgroups names it; empty if unknown.
    std::string container;            ///< The container or batch job that it runs in, for people; empty if none.
    std::optional<int> rank;          ///< In a distributed job.

    bool operator==(const ProcessRow&) const = default;
};

/// How the list of all processes differs from the last one sent. It is never stored.
struct ProcessListChanges {
    bool complete = false; ///< `changed` is the whole list: drop any other row.
    std::vector<ProcessRow> changed;
    std::vector<TaskId> removed;
    int unreadable = 0; ///< Processes that exist but may not be read (hidepid), and so have no row.
};

} // namespace loadline
