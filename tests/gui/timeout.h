#pragma once

namespace loadline::test {

/// Milliseconds. Only a failing test waits this long.
inline constexpr int timeout = 60'000;

} // namespace loadline::test
