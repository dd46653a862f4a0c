#include "core/platform/files/job_log.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/private_files.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <tuple>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loadline {
namespace {

constexpr std::string_view suffix = ".log";

std::string timeStamp()
{
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", &local)};
}

/// Short, and needing no quotes in a shell.
std::string namePart(std::string_view program)
{
    std::string name(program.substr(program.rfind('/') + 1, 32));
    const auto isAwkward = [](char c) {
        return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '.' && c != '-';
    };
    std::ranges::replace_if(name, isAwkward, '_');
    return name;
}

} // namespace

JobLog::JobLog(const std::string& folder, std::string_view program)
    : path_(folder + "/" + timeStamp() + "-" + namePart(program) + "-XXXXXX" + std::string(suffix))
{
    createPrivateFolders(folder);
    file_ = File(mkostemps(path_.data(), static_cast<int>(suffix.size()), O_APPEND | O_CLOEXEC));
    if (!file_) {
        const std::error_code error = lastError();
        throw Failure("cannot write a log in " + printable(folder) + ": " + error.message());
    }
    // The lock belongs to the open file, which the command shares (flock(2)).
    flock(file_.descriptor(), LOCK_SH | LOCK_NB);
}

void JobLog::prune(const std::string& folder, std::size_t kept)
{
    std::vector<std::tuple<std::time_t, long, std::string>> logs;
    for (std::string& path : FileRoot().list(folder).valueOr({})) {
        path.insert(0, folder + "/");
        if (struct stat status{};
            path.ends_with(suffix) && lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
            logs.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, std::move(path));
        }
    }
    std::ranges::sort(logs, std::greater());
    for (std::size_t index = kept; index < logs.size(); ++index) {
        const auto& path = std::get<std::string>(logs[index]);
        const File file(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
        if (file && flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) {
            unlink(path.c_str());
        }
    }
}

void JobLog::remove() const
{
    unlink(path_.c_str());
}

} // namespace loadline
