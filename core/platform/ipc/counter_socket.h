#pragma once

#include "core/platform/perf/perf_event.h"

/// How open perf counters travel from `loadline-perf-helper` to Loadline: one packet each, on a Unix socket.
namespace loadline {

inline constexpr std::string_view perfHelperName = "loadline-perf-helper";

/// The helper's exit statuses, clear of those that sudo and pkexec give themselves.
enum PerfHelperStatus { PerfHelperDone = 0, PerfHelperMisused = 64, PerfHelperNoSocket = 65, PerfHelperCutOff = 66 };

struct PassedCounter {
    PerfEvent event;
    Result<File> file; ///< Or why the helper could not open it.
};

/// Standard input or output, whichever is a Unix socket. sudo and pkexec close all other descriptors, and sudo puts a
/// pipe in place of a stream that it logs.
std::optional<int> standardSocket();

std::error_code sendCounter(int socket, const PassedCounter& counter);
/// Never waits. Gives `operation_would_block` if nothing has come, `not_connected` at the end, and `bad_message` for a
/// packet of another layout.
Result<PassedCounter> receiveCounter(int socket);

/// Another descriptor of the same counter.
Result<File> duplicate(const File& file);

} // namespace loadline
