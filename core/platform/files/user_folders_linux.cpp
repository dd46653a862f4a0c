#include "core/platform/files/user_folders.h"

#include <cstdlib>

namespace loadline {
namespace {

/// The XDG Base Directory Specification has relative paths ignored.
std::string absolutePathIn(const char* variable)
{
    const char* value = std::getenv(variable);
    return value != nullptr && value[0] == '/' ? value : "";
}

std::string xdgFolder(const char* variable, const char* belowHome)
{
    if (const std::string base = absolutePathIn(variable); !base.empty()) {
        return base + "/loadline";
    }
    const std::string home = absolutePathIn("HOME");
    return home.empty() ? home : home + belowHome + "/loadline";
}

} // namespace

std::string stateFolder()
{
    return xdgFolder("XDG_STATE_HOME", "/.local/state");
}

std::string dataFolder()
{
    return xdgFolder("XDG_DATA_HOME", "/.local/share");
}

std::string cacheFolder()
{
    return xdgFolder("XDG_CACHE_HOME", "/.cache");
}

} // namespace loadline
