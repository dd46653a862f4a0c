#pragma once

#include "core/model/reading.h"

namespace loadline {

/// Adds up one figure over the members of a process tree, without hiding those that lack it.
class TreeSum {
public:
    void add(const Reading& member);
    /// For a member that has no figure yet.
    void leaveOut() { qualifier_ = Qualifier::LowerBound; }

    /// A lower bound if some members had a gap, and the first gap if all had. None if nothing was added.
    std::optional<Reading> total() const;

private:
    std::optional<double> sum_;
    std::optional<Reading> firstGap_;
    Qualifier qualifier_ = Qualifier::None;
};

} // namespace loadline
