#pragma once

#include "core/model/frame.h"
#include "core/model/process_list.h"
#include "core/remote/message_stream.h"
#include "core/sampling/settings.h"

// What the messages hold, but for frames. The decoders throw capture::Malformed or capture::OverLimit.
namespace loadline::remote {

/// A thread or, without one, a process.
struct Task {
    TaskId process;
    TaskId thread;

    bool operator==(const Task&) const = default;
};

struct Start {
    Settings settings;
    Nanoseconds timeout{}; ///< The agent exits when it has heard nothing for this long.
    /// It goes on from an earlier link, so a process or GPU that is not there is no reason to refuse.
    bool resuming = false;
    std::vector<Task> known; ///< Alive when that link was lost.
};

struct Started {
    Recording recording;
    Nanoseconds sinceBoot{};      ///< When the recording started.
    std::vector<TaskId> resolved; ///< The watched processes that had no start time.
    std::vector<Task> gone;       ///< Of Start::known.
};

struct Ping {
    Nanoseconds sent{}; ///< By the sender's clock.
};

struct Pong {
    Nanoseconds sent{}; ///< The ping's.
    Nanoseconds sinceBoot{};
    WallTime wall;
};

Message encode(const Settings& settings);
Message encode(const Start& start);
Message encode(const Started& started);
Message encode(const Ping& ping);
Message encode(const Pong& pong);
Message encode(const ProcessListChanges& changes);

Settings decodeSettings(std::string_view contents);
Start decodeStart(std::string_view contents);
Started decodeStarted(std::string_view contents);
Ping decodePing(std::string_view contents);
Pong decodePong(std::string_view contents);
ProcessListChanges decodeProcessList(std::string_view contents);

} // namespace loadline::remote
