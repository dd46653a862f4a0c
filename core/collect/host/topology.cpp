#include "core/collect/host/topology.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <set>

namespace loadline {
namespace {

/// The paths of the entries such as "cpu0", but not "cpufreq".
std::vector<std::string> numberedEntries(const FileRoot& root, std::string_view kind)
{
    const std::string folder = fmt::format("/sys/devices/system/{}", kind);
    std::vector<std::string> paths;
    for (const std::string& name : root.list(folder).valueOr({})) {
        if (name.starts_with(kind) && parseNumber<unsigned>(name.substr(kind.size()))) {
            paths.push_back(fmt::format("{}/{}", folder, name));
        }
    }
    return paths;
}

} // namespace

Topology readTopology(const FileRoot& root)
{
    // Groups are told by their members, since core ids repeat across packages and a package id can be -1.
    std::set<std::string> cores;
    std::set<std::string> packages;
    for (const std::string& cpu : numberedEntries(root, "cpu")) {
        cores.insert(root.readTrimmed(cpu + "/topology/thread_siblings_list").valueOr(""));
        packages.insert(root.readTrimmed(cpu + "/topology/core_siblings_list").valueOr(""));
    }
    cores.erase("");
    packages.erase("");
    return {static_cast<int>(cores.size()), static_cast<int>(packages.size()),
            static_cast<int>(numberedEntries(root, "node").size())};
}

Subject coreSubject(int number)
{
    return {.part = fmt::format("cpu{}", number)};
}

Gap offlineCore()
{
    return {GapReason::Asleep, "the CPU is offline", {}};
}

} // namespace loadline
