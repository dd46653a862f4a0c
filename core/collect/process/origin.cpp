#include "core/collect/process/origin.h"

#include "core/collect/cgroup_membership.h"
#include "core/model/cgroup_path.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace loadline {

std::string mainCgroup(std::string_view memberships)
{
    // Under cgroup v1, Slurm places a job in only some hierarchies, and the rest still name its daemon.
    const auto worth = [](const CgroupMembership& each) {
        return std::tuple(containerOf(each.path).has_value(), each.path != "/", each.controllers.empty(),
                          each.path.size());
    };
    const std::vector<CgroupMembership> groups = parseCgroupMemberships(memberships);
    return groups.empty() ? std::string() : std::string(std::ranges::max(groups, {}, worth).path);
}

std::optional<int> rankIn(std::string_view environment)
{
    // The innermost launcher comes first: torchrun under srun gives all its workers the same SLURM_PROCID.
    constexpr auto settings =
        std::to_array<std::string_view>({"RANK=", "OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "PMIX_RANK=", "SLURM_PROCID="});
    const std::vector<std::string_view> variables = split(environment, '\0');
    for (const std::string_view setting : settings) {
        for (const std::string_view variable : variables) {
            const auto rank =
                variable.starts_with(setting) ? parseNumber<int>(variable.substr(setting.size())) : std::nullopt;
            if (rank >= 0) {
                return rank;
            }
        }
    }
    return std::nullopt;
}

} // namespace loadline
