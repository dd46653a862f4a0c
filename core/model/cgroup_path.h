#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loadline {

/// "/a/b/" for any spelling of that group, so that a prefix is an ancestor.
std::string groupPath(std::string_view path);

/// A container or a batch job.
struct Container {
    std::string name;   ///< For people: "Docker 3f2a9c1b7d44", "Slurm job 812".
    std::string cgroup; ///< The group that holds all of it.

    bool operator==(const Container&) const = default;
};

/// The outermost container that a cgroup's path tells of.
std::optional<Container> containerOf(std::string_view path);

} // namespace loadline
