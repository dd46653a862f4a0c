#include "core/platform/system/installation.h"

#include <filesystem>

#include <sys/utsname.h>

namespace loadline {

std::optional<std::string> findCompanion(std::string_view name)
{
    std::error_code error;
    const auto folder = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
    if (error) {
        return std::nullopt;
    }
    for (const auto& place : {folder, folder / LOADLINE_HELPER_FOLDER_FROM_BIN}) {
        // polkit knows the perf helper by its path, so that must be spelt as in the policy.
        if (const auto path = (place / name).lexically_normal(); is_regular_file(path, error)) {
            return path.string();
        }
    }
    return std::nullopt;
}

std::string machineKind()
{
    utsname names{};
    uname(&names);
    return std::string(names.sysname) + " " + names.machine;
}

} // namespace loadline
