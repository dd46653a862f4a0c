#pragma once

#include "core/platform/ipc/counter_socket.h"

#include <stop_token>

namespace loadline {

/// What came of running the helper through sudo or pkexec.
struct HelperRun {
    std::error_code error; ///< It could not be started, was cancelled, or sent something unreadable.
    int status = 0;        ///< The exit status, or 128 plus a signal.
    std::string complaint; ///< The start of its standard error, if that was kept.
    std::vector<PassedCounter> counters;
};

enum class HelperErrors : std::uint8_t { Keep, Show };

/// Runs `command`, with no shell and with a socket for its standard input and output, until it exits. On `stop` it is
/// ended, which takes its password prompt away. It waits for no other child.
HelperRun runPerfHelper(std::vector<std::string> command, HelperErrors errors, const std::stop_token& stop);

} // namespace loadline
