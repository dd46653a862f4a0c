#include "core/platform/files/user_folders.h"

#include "core/platform/system/win32_windows.h"

namespace loadline {

std::string stateFolder()
{
    const std::string base = toUtf8(environmentVariable(L"LOCALAPPDATA"));
    return base.empty() ? base : base + "\\Loadline";
}

std::string dataFolder()
{
    return stateFolder();
}

std::string cacheFolder()
{
    const std::string base = stateFolder();
    return base.empty() ? base : base + "\\cache";
}

} // namespace loadline
