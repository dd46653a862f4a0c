#pragma once

#include "core/collect/limits/cpu_set.h"

#include <span>

namespace loadline {

struct CpuQuota {
    std::string group;
    double cores = 0;
};

/// The CPUs that some processes may run on, and the quotas that they all lie under, from the outermost in.
struct CpuClaim {
    std::span<const CpuQuota> quotas;
    CpuSet cpus;
};

/// The most cores that the claims can keep busy together. A shared quota or CPU counts once; separate ones add up.
double usableCores(const std::vector<CpuClaim>& claims);

} // namespace loadline
