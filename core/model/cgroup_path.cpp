#include "core/model/cgroup_path.h"

#include "core/model/text.h"

#include <algorithm>

namespace loadline {
namespace {

bool mentions(std::string_view text, std::string_view word)
{
    return text.find(word) != std::string_view::npos;
}

/// Under systemd a container's group is "RUNTIME-ID.scope"; else it is the bare id, below one named for the runtime.
std::string containerName(std::string_view above, std::string_view group)
{
    constexpr std::size_t idLength = 64;
    constexpr std::size_t shortIdLength = 12; // As `docker ps` and `podman ps` print it.
    if (constexpr std::string_view job = "job_"; group.starts_with(job) && mentions(above, "slurm")) {
        group.remove_prefix(job.size());
        return parseNumber<unsigned long>(group) ? "Slurm job " + std::string(group) : std::string();
    }
    if (constexpr std::string_view scope = ".scope"; group.ends_with(scope)) {
        group.remove_suffix(scope.size());
    }
    const std::string_view runtime = group.substr(0, group.size() - std::min(group.size(), idLength));
    const std::string_view id = group.substr(runtime.size());
    // conmon looks after a container from outside it.
    if (id.size() != idLength || id.find_first_not_of("0123456789abcdef") != std::string_view::npos ||
        mentions(runtime, "conmon")) {
        return {};
    }
    const std::string shortId(id.substr(0, shortIdLength));
    if (mentions(above, "kubepods")) {
        return "Kubernetes " + shortId;
    }
    if (runtime == "libpod-") {
        return "Podman " + shortId;
    }
    return runtime == "docker-" || (runtime.empty() && above.ends_with("/docker/")) ? "Docker " + shortId
                                                                                    : std::string();
}

} // namespace

std::string groupPath(std::string_view path)
{
    if (constexpr std::string_view mountPoint = "/sys/fs/cgroup"; path.starts_with(mountPoint)) {
        path.remove_prefix(mountPoint.size());
    }
    std::string result = "/";
    for (const std::string_view part : split(path, '/')) {
        result.append(part) += '/';
    }
    return result;
}

std::optional<Container> containerOf(std::string_view path)
{
    std::string above = "/";
    for (const std::string_view group : split(path, '/')) {
        std::string name = containerName(above, group);
        above.append(group);
        if (!name.empty()) {
            return Container{std::move(name), std::move(above)};
        }
        above += '/';
    }
    return std::nullopt;
}

} // namespace loadline
