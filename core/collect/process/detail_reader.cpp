#include "core/collect/process/detail_reader.h"

#include "core/collect/process/origin.h"
#include "core/collect/process/proc_status.h"
#include "core/model/cgroup_path.h"
#include "core/model/program_names.h"
#include "core/model/secrets.h"
#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

std::string fileName(std::string_view path)
{
    if (constexpr std::string_view deleted = " (deleted)"; path.ends_with(deleted)) {
        path.remove_suffix(deleted.size());
    }
    return std::string(path.substr(path.rfind('/') + 1));
}

} // namespace

ProcessDetails DetailLoader::Reader::read(const Request& request, bool withCgroups)
{
    constexpr std::size_t maxCommandLineSize = 32768;
    const auto path = [pid = request.id.id](std::string_view file) { return fmt::format("/proc/{}/{}", pid, file); };

    ProcessDetails details;
    std::string& line = details.wholeCommandLine = root_.read(path("cmdline")).valueOr("");
    line.resize(line.find_last_not_of('\0') + 1);
    // Another user's link may not be read; the first argument is the next best thing.
    details.executable = fileName(root_.readLink(path("exe")).valueOr(line.substr(0, line.find('\0'))));
    details.names = programNames(request.name, split(line, '\0'));
    details.commandLine = maskSecrets(line).substr(0, maxCommandLineSize);
    std::ranges::replace(details.commandLine, '\0', ' ');
    std::ranges::replace(line, '\0', ' ');
    if (const auto uid = statusNumber(root_.read(path("status")).valueOr(""), "Uid")) {
        details.user = user(static_cast<std::uint32_t>(*uid));
    }
    if (withCgroups) {
        details.cgroups = root_.read(path("cgroup")).valueOr("");
        details.cgroup = mainCgroup(details.cgroups);
        details.container = containerOf(details.cgroup).value_or(Container{}).name;
    }
    if (request.rankOfStack && !line.empty()) { // With no command line it has no environment either, for now.
        details.rank = rankIn(root_.read(path("environ")).valueOr(""));
        details.rankOfStack = request.rankOfStack;
    }
    return details;
}

const std::string& DetailLoader::Reader::user(std::uint32_t uid)
{
    const auto known = users_.find(uid);
    return known != users_.end() ? known->second : users_[uid] = userName(uid);
}

} // namespace loadline
