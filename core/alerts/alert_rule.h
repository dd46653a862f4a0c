#pragma once

#include "core/model/directory.h"

namespace loadline {

/// Something that the user wants to be told of.
struct AlertRule {
    enum class Kind : std::uint8_t { Above, Below, Exit };
    static constexpr Nanoseconds longestHold = std::chrono::hours(24 * 7);

    std::string name; ///< May be empty.
    bool enabled = true;
    Kind kind = Kind::Above;
    const Metric* metric = nullptr; ///< Null for Exit.
    double threshold = 0;           ///< In the metric's unit, unless `ofLimit`.
    bool ofLimit = false;           ///< The threshold is a percentage of the metric's limit.
    Nanoseconds hold{};
    std::string device;       ///< A Subject::device. Empty: any.
    std::string process;      ///< A PID, or a glob for the name. Empty: any.
    std::string part;         ///< A glob for the part or the thread's name. Empty: the whole, or else any part.
    bool descendants = false; ///< For Exit: also a process whose parent is watched.

    bool operator==(const AlertRule&) const = default;
};

enum class RuleFault : std::uint8_t { NoMetric, NoLimit, BadThreshold, NeverAbove, NeverBelow, BadHold };

/// Why the rule could never fire, if that is so.
std::optional<RuleFault> faultOf(const AlertRule& rule);
/// The most that the rule's figure can be, in the unit of its threshold.
std::optional<double> ceilingOf(const AlertRule& rule);

bool hasDevices(const Metric& metric);
bool hasProcesses(const Metric& metric);
/// Whether the rule's `process` takes this one in. `process` may be null.
bool coversProcess(const AlertRule& rule, const ProcessInfo* process);

} // namespace loadline
