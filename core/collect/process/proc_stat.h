#pragma once

#include "core/model/entities.h"
#include "core/platform/system/result.h"

#include <optional>
#include <string_view>

namespace loadline {

/// The fields that Loadline uses of /proc/P/stat or /proc/P/task/T/stat.
struct ProcStat {
    TaskId id;
    std::string name;
    char state = '?';
    Pid parent = 0;
    bool kernelThread = false;
    bool groupLeader = true; ///< False if the id is that of a thread other than the main one.
    Nanoseconds cpu{};       ///< User and system time, in steps of one clock tick.
    Nanoseconds reapedCpu{}; ///< The same for the children it has waited for, and theirs.
    int threads = 0;
    std::int64_t residentPages = 0;
    std::uint64_t stackStart = 0; ///< Changes with exec; 0 for other users' processes.
    Nanoseconds systemCpu{};      ///< The part of `cpu` that was spent in the kernel.
    std::optional<std::uint64_t> minorFaults;
    std::optional<std::uint64_t> majorFaults;
    std::optional<unsigned> lastCpu;
    Pid group = 0; ///< This and the session are 0 if their leader is outside the PID namespace.
    Pid session = 0;
    /// SIGCHLD is ignored, so the kernel reaps its children, and adds their counters to nobody's (wait(2)).
    bool ignoresChildExits = false;
    bool forkedWithoutExec = false;
    std::uint64_t virtualBytes = 0;
    bool killed = false; ///< By a signal, or by another thread's exec.

    /// A process whose main thread has exited shows as a zombie while its other threads run on.
    bool exited() const { return state == 'X' || (state == 'Z' && threads <= 1); }
};

/// The kernel counts USER_HZ ticks, which are 100 a second on every architecture that Loadline runs on.
inline constexpr std::chrono::milliseconds clockTick{10};

std::optional<ProcStat> parseProcStat(std::string_view text);

/// Passes on the error of a read. Text that makes no sense gives `bad_message`.
template <typename Text>
Result<ProcStat> parseProcStat(const Result<Text>& text)
{
    if (!text) {
        return text.error();
    }
    if (auto stat = parseProcStat(std::string_view(*text))) {
        return std::move(*stat);
    }
    return std::make_error_code(std::errc::bad_message);
}

} // namespace loadline
