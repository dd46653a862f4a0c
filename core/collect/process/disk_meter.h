#pragma once

#include "core/collect/batch.h"
#include "core/collect/process/process_meter.h"
#include "core/collect/process/tree_sum.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace loadline {

struct DiskBytes {
    std::int64_t read = 0;
    std::int64_t written = 0;

    bool covers(const DiskBytes& other) const { return read >= other.read && written >= other.written; }
    DiskBytes operator-(const DiskBytes& other) const { return {read - other.read, written - other.written}; }
    bool operator==(const DiskBytes&) const = default;
};

/// /proc/P/io.
struct IoCounters {
    DiskBytes storage;
    DiskBytes calls; ///< All that passed through read() and write(): also pipes, terminals and the page cache.
};

std::optional<IoCounters> parseIoCounters(std::string_view io);

/// Turns one process's disk counters into the bytes that were not yet counted for anyone.
///
/// Waiting for a child adds all the child's counters to the parent's (wait_task_zombie in kernel/exit.c). What was
/// counted of the child while it lived is taken off again; the rest, and children that were never seen, stay in.
class DiskAccount {
public:
    /// None on the first call and if a counter fell; counting then starts again from here.
    std::optional<DiskBytes> advanceTo(DiskBytes counters);
    /// For a descendant that has gone, and that this process is expected to have reaped.
    void inherit(const DiskAccount& gone);

    const std::optional<DiskBytes>& counters() const { return counters_; }
    bool awaitsChildren() const { return !debts_.empty(); }

private:
    struct Debt {
        DiskBytes bytes;
        bool old = false;
    };

    std::optional<DiskBytes> counters_;
    std::vector<Debt> debts_;
};

/// In bytes a second.
struct DiskRates {
    Reading read;
    Reading write;

    void report(TaskId process, Batch& batch) const;
};

class TreeDiskRates {
public:
    /// None for a member that has only just been read for the first time.
    void add(const std::optional<DiskRates>& member);
    void report(TaskId root, Batch& batch) const;

private:
    TreeSum read_;
    TreeSum write_;
};

/// Tells whether a process has traffic in one direction that its storage counter leaves out, as with FUSE: it waits for
/// files while that counter stands still.
class UncountedTraffic {
public:
    void noteFileWait() { waited_ = true; }
    /// For a child whose counters, and so whose uncounted traffic, pass to this process.
    void inherit(const UncountedTraffic& gone) { waited_ |= gone.left_ > Nanoseconds{0} || gone.waitedUncounted(); }
    bool waitedThisTick() const { return waited_; }
    /// Call it every tick, with what the counter rose by.
    bool isPresent(std::int64_t counted, Nanoseconds span);

private:
    bool waitedUncounted() const
    {
        // A disk's counter rises when a request is sent, and the wait comes after.
        constexpr Nanoseconds longestRequest = std::chrono::seconds(1);
        return waited_ && sinceCounted_.value_or(longestRequest) >= longestRequest;
    }

    bool waited_ = false;
    std::optional<Nanoseconds> sinceCounted_;
    Nanoseconds left_{};
};

/// Measures the disk traffic of one watched process. Each tick calls read(), then inherit() for the descendants that
/// have gone, then settle().
class DiskMeter {
public:
    /// The counters of a `newborn` process were 0 on the previous tick.
    DiskMeter(Pid pid, bool newborn);

    /// `process` has just been read. `childrenWatched` says whether inherit() will be called for its children.
    void read(const ProcessMeter& process, bool childrenWatched, const FileRoot& root, std::string& buffer);
    void inherit(const DiskMeter& gone);
    /// One of its threads was seen waiting for a page of a file, or else for the file's server.
    void noteFileWait(bool forServer)
    {
        uncountedReads_.noteFileWait();
        if (forServer) { // A wait for a page that is being written comes with counted writes.
            uncountedWrites_.noteFileWait();
        }
    }
    DiskBytes counted() const { return account_.counters().value_or(DiskBytes{}); }
    /// None for a baseline. `span` is the time since the previous tick.
    std::optional<DiskRates> settle(std::optional<Nanoseconds> span);

private:
    void readCounters(const ProcStat& stat, const FileRoot& root, std::string& buffer);

    KeptFile file_;
    DiskAccount account_;
    DiskAccount callAccount_;
    std::optional<IoCounters> counters_;
    UncountedTraffic uncountedReads_;
    UncountedTraffic uncountedWrites_;
    std::optional<Reading> failure_;
    bool reapedStranger_ = false; ///< This tick may hold the whole life of a child that could not be followed.
};

} // namespace loadline
