#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loadline {

/// `text` with *** in place of what looks like a password, a token or a key: the values of options, variables, JSON
/// fields and headers named so, the logins in URLs, and tokens with well-known prefixes. It takes linear time.
/// A NUL ends an argument, as in /proc/PID/cmdline. Mask before cutting a line: half a URL no longer shows its login.
std::string maskSecrets(std::string_view text);

/// The same for each argument. Prefer this to masking the joined line, which cannot show where a value with spaces
/// ends.
std::vector<std::string> maskSecrets(const std::vector<std::string>& arguments);

/// The masked arguments with spaces between them.
std::string maskedCommandLine(const std::vector<std::string>& arguments);

} // namespace loadline
