#include "core/collect/limits/usable_cpu.h"

#include <algorithm>
#include <map>

namespace loadline {
namespace {

/// For claims whose first `depth` quotas are the same, leaving those aside.
double coresBelow(const std::vector<const CpuClaim*>& claims, std::size_t depth)
{
    CpuSet all;
    CpuSet withoutQuota;
    std::map<std::string_view, std::vector<const CpuClaim*>> groups;
    for (const CpuClaim* claim : claims) {
        all |= claim->cpus;
        if (claim->quotas.size() > depth) {
            groups[claim->quotas[depth].group].push_back(claim);
        } else {
            withoutQuota |= claim->cpus;
        }
    }
    double cores = withoutQuota.count();
    for (const auto& [path, members] : groups) {
        cores += std::min(members.front()->quotas[depth].cores, coresBelow(members, depth + 1));
    }
    return std::min<double>(cores, all.count());
}

} // namespace

double usableCores(const std::vector<CpuClaim>& claims)
{
    std::vector<const CpuClaim*> all;
    all.reserve(claims.size());
    for (const CpuClaim& claim : claims) {
        all.push_back(&claim);
    }
    return coresBelow(all, 0);
}

} // namespace loadline
