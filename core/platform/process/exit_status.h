#pragma once

/// The exit statuses that a POSIX shell gives a command.
namespace loadline::exit_status {

inline constexpr int wrapperFailed = 125; ///< As timeout(1) and env(1) say that the fault is not the command's.
inline constexpr int notExecutable = 126;
inline constexpr int notFound = 127;
inline constexpr int endedBySignal = 128; ///< Plus the signal's number.

/// What a recorder of a command exits with.
constexpr int ofRecorded(int commandStatus, bool recordingIsWhole)
{
    return commandStatus == 0 && !recordingIsWhole ? wrapperFailed : commandStatus;
}

} // namespace loadline::exit_status
