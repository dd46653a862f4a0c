#include "core/collect/process/detail_loader.h"

#include "core/collect/process/origin.h"
#include "core/collect/process/proc_status.h"
#include "core/model/cgroup_path.h"
#include "core/platform/system.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {

class DetailLoader::Reader {
public:
    explicit Reader(FileRoot root) : root_(std::move(root)) {}

    ProcessDetails read(const Request& request, bool withCgroups)
    {
        constexpr std::size_t longestCommandLine = 32768;
        const auto path = [pid = request.id.id](std::string_view file) {
            return fmt::format("/proc/{}/{}", pid, file);
        };

        ProcessDetails details;
        std::string& line = details.commandLine = root_.read(path("cmdline")).valueOr("");
        line.resize(std::min(line.find_last_not_of('\0') + 1, longestCommandLine));
        // Another user's link may not be read; the first argument is the next best thing.
        details.executable = fileName(root_.readLink(path("exe")).valueOr(line.substr(0, line.find('\0'))));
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

private:
    static std::string fileName(std::string_view path)
    {
        if (constexpr std::string_view deleted = " (deleted)"; path.ends_with(deleted)) {
            path.remove_suffix(deleted.size());
        }
        return std::string(path.substr(path.rfind('/') + 1));
    }

    const std::string& user(std::uint32_t uid)
    {
        const auto known = users_.find(uid);
        return known != users_.end() ? known->second : users_[uid] = userName(uid);
    }

    FileRoot root_;
    std::map<std::uint32_t, std::string> users_;
};

DetailLoader::DetailLoader(FileRoot root) : reader_(std::make_shared<Reader>(std::move(root))) {}

bool DetailLoader::load(std::vector<Request> wanted, bool withCgroups, Nanoseconds patience, ProcessTable& table)
{
    if (pending_.valid()) {
        deliver({}, table);
        return false;
    }
    if (wanted.empty()) {
        return true;
    }
    pending_ = worker_.run([reader = reader_, requests = std::move(wanted), withCgroups] {
        std::vector<std::pair<TaskId, ProcessDetails>> found;
        found.reserve(requests.size());
        for (const Request& request : requests) {
            found.emplace_back(request.id, reader->read(request, withCgroups));
        }
        return found;
    });
    deliver(patience, table);
    return true;
}

void DetailLoader::deliver(Nanoseconds patience, ProcessTable& table)
{
    if (isReady(pending_, patience)) {
        for (auto& [id, details] : pending_.get()) {
            table.setDetails(id, std::move(details));
        }
    }
}

} // namespace loadline
