#pragma once

namespace loadline {

/// For options and advice that differ. Code that differs goes into a file for each system.
#ifdef _WIN32
inline constexpr bool onWindows = true;
#else
inline constexpr bool onWindows = false;
#endif

} // namespace loadline
