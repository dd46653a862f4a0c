#pragma once

#include <chrono>

namespace loadline {

inline constexpr const char* cliName = "loadline-cli";

/// How long to wait at the start for GPU drivers. NVML takes seconds on a large machine without persistence mode.
inline constexpr std::chrono::seconds driverTimeout{10};

} // namespace loadline
