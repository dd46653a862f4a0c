#pragma once

#include <string>

namespace loadline {

/// Whether `glob` matches the kernel's `name` of a process, or a name in its `commandLine`, which has spaces between
/// the arguments and may be empty.
bool processIsNamed(const std::string& glob, const std::string& name, std::string_view commandLine);

} // namespace loadline
