#pragma once

#include <string>
#include <string_view>

namespace loadline {

/// As UTF-8. Throws Failure if the system lacks the code page.
std::string fromWindows1252(std::string_view text);

} // namespace loadline
