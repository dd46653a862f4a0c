#include "core/platform/process/process_names.h"

#include "core/model/program_names.h"
#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <algorithm>

namespace loadline {

bool processIsNamed(const std::string& glob, const std::string& name, std::string_view commandLine)
{
    constexpr std::size_t leadingSize = 1024; // The names are near the start, and every process is tried.
    const auto matches = [&](const std::string& each) { return !each.empty() && globMatches(glob, each); };
    if (commandLine.empty()) {
        return matches(name);
    }
    const std::string_view program = commandLine.substr(0, commandLine.find(' '));
    const auto names = programNames(name, split(commandLine.substr(0, leadingSize), ' '));
    return matches(name) || matches(std::string(program.substr(program.rfind('/') + 1))) ||
           std::ranges::any_of(names, matches) || isCutFrom(name, glob, names);
}

} // namespace loadline
