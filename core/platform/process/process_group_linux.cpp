#include "core/platform/process/process_group.h"

#include "core/platform/files/files.h"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace loadline {

bool groupRuns(Pid leader)
{
    // Signal 0 to the group would not do: zombies answer it too, the leader among them.
    const FileRoot root;
    if (!root.sharesPidNamespace()) {
        return false;
    }
    return std::ranges::any_of(root.listNumbered("/proc").valueOr({}), [&](const NumberedEntry& entry) {
        if (getpgid(entry.number) != leader) {
            return false;
        }
        const std::string stat = root.read("/proc/" + std::to_string(entry.number) + "/stat").valueOr({});
        const std::size_t nameEnd = stat.rfind(") ");
        return nameEnd != std::string::npos && stat[nameEnd + 2] != 'Z' && stat[nameEnd + 2] != 'X';
    });
}

void terminateGroup(Pid leader)
{
    killpg(leader, SIGTERM);
    killpg(leader, SIGCONT);
}

void killGroup(Pid leader)
{
    killpg(leader, SIGKILL);
}

} // namespace loadline
