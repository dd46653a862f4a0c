#pragma once

#include "core/collect/batch.h"
#include "core/collect/limits/cgroup_files.h"
#include "core/collect/limits/usable_cpu.h"

#include <map>

namespace loadline {

inline constexpr Nanoseconds limitsPeriod = std::chrono::seconds(1);

/// What a process's cgroups allow it.
struct Allowance {
    std::vector<CpuQuota> quotas;  ///< From the outermost in.
    bool quotaUnknown = false;     ///< There may be one more, which cannot be read.
    std::optional<Reading> memory; ///< The tightest limit.
};

/// Keeps the lower of two limits. One that is unknown makes the result unknown.
void tighten(std::optional<Reading>& limit, const std::optional<Reading>& other);

/// Reads the limits of cgroups and reports those that bind, each once a round however many processes share it.
class CgroupMeter {
public:
    explicit CgroupMeter(FileRoot root) : root_(std::move(root)) {}

    void beginRound(bool baseline);
    Allowance measure(const Lineage& cpu, const Lineage& memory, Batch& batch);

private:
    struct State {
        bool read = false; ///< In this round, like `reported`.
        bool reported = false;
        std::optional<Reading> limit;
        std::optional<CpuPeriods> periods;
        std::optional<Reading> throttled;
        bool everThrottled = false;
    };

    State& readCpu(const Cgroup& group);
    State& readMemory(const Cgroup& group);
    void measureCpu(const Lineage& lineage, Allowance& allowance, Batch& batch);
    void measureMemory(const Lineage& lineage, Allowance& allowance, Batch& batch);

    FileRoot root_;
    std::map<std::string, State> cpu_; ///< By path.
    std::map<std::string, State> memory_;
};

} // namespace loadline
