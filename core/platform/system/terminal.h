#pragma once

#include <cstdio>
#include <string>

namespace loadline {

/// Whether a person is likely to be reading standard error as it is written.
bool standardErrorIsTerminal();

/// UTF-8, in one write, so that a command's output does not get between the lines.
void writeToStandardError(const std::string& text);

/// No command that is launched from now on inherits `file`.
void keepFromCommands(std::FILE* file);

} // namespace loadline
