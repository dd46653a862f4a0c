#pragma once

#include <string>
#include <vector>

namespace loadline {

/// The full path of the program that a prompt would run for `name`. Throws LaunchFailure.
std::wstring findProgram(const std::string& name);

/// The one string from which a program's C run time gets these words back.
std::wstring commandLineOf(const std::vector<std::string>& words);

} // namespace loadline
