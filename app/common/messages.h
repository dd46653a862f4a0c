#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace loadline {

/// Writes "PROGRAM: message" to standard error as one line, whatever bytes the message holds, and logs it.
/// Each of `details` follows as an indented line.
void tellUser(std::string_view program, std::string_view message, std::span<const std::string> details = {});

/// The exit status that `body` returns. If it throws, tells the user and gives the status for that kind of error.
int reportingErrors(std::string_view program, const std::function<int()>& body);

} // namespace loadline
