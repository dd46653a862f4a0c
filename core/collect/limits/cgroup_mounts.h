#pragma once

#include "core/model/source.h"
#include "core/platform/files/files.h"

namespace loadline {

struct Cgroup {
    std::string path;   ///< As /proc/PID/cgroup gives it.
    std::string folder; ///< Where its files are.
    bool v2 = false;
    bool outermost = false; ///< No group above it can be seen.
};

/// A process's group for one controller, and those above it that can be seen.
struct Lineage {
    std::string path;
    std::vector<Cgroup> groups; ///< From the outermost in. Empty if the kernel has no such hierarchy.
    std::optional<Gap> gap;     ///< Why the groups cannot be found.
};

/// Where the cgroup hierarchies are mounted.
class CgroupMounts {
public:
    CgroupMounts() = default;
    explicit CgroupMounts(const FileRoot& root);

    /// `memberships` is the text of /proc/PID/cgroup.
    Lineage locate(std::string_view memberships, std::string_view controller) const;
    const SourceStatus& status() const { return status_; }

private:
    struct Mount {
        std::string root; ///< The group that is mounted. Neither path ends in a slash, so "/" is empty.
        std::string point;
        std::string options;
        bool v2 = false;

        bool serves(bool wantsV2, std::string_view controller) const;
    };

    void parse(std::string_view mountInfo);
    void moveBelow(const std::string& sysroot);
    std::string_view versionOf(std::string_view controller) const;

    std::vector<Mount> mounts_; ///< Those that show the most ancestors come first.
    SourceStatus status_;
};

} // namespace loadline
