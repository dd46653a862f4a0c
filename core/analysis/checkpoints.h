#pragma once

#include "core/history/snapshot.h"

namespace loadline {

/// What a probe had counted at one moment.
struct ProbeCounts {
    double operations = 0;
    double syncs = 0;
};

/// A marker, with what the `probe.checkpoint.` series add to it.
struct Checkpoint {
    std::string label;
    Nanoseconds time{}; ///< When it was made, which is before its event if the probe was found late.
    TaskId process;
    std::optional<ProbeCounts> counts; ///< None for a user's marker, and where only summaries are held.
};

/// All markers, in order of their true times.
std::vector<Checkpoint> checkpointsOf(const Snapshot& snapshot);

/// One counter of one process's probe, at any time.
class CountCurve {
public:
    CountCurve(const Snapshot& snapshot, const SeriesInfo& total, double ProbeCounts::* counter,
               std::span<const Checkpoint> checkpoints);

    /// Approximate between two readings that differ. None where the readings do not reach.
    std::optional<Reading> at(Nanoseconds time) const;
    /// Exact if the checkpoint is this process's own.
    std::optional<Reading> at(const Checkpoint& checkpoint) const;

private:
    TaskId process_;
    double ProbeCounts::* counter_;
    std::map<Nanoseconds, double> known_;
    bool startsAtZero_ = false;
    bool ended_ = false;
};

} // namespace loadline
