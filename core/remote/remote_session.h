#pragma once

#include "core/model/frame.h"
#include "core/model/process_list.h"
#include "core/platform/ipc/piped_process.h"
#include "core/remote/link_state.h"
#include "core/sampling/settings.h"

#include <functional>

namespace loadline {

/// One recording of another host, through a command that leads to `loadline-cli agent` there
/// (docs/remote.md). It runs on the thread that calls run(), and any thread may steer or stop it.
///
/// Once the host has been reached, a lost link is a gap in every series, and is tried again with back-off. Before
/// that, and after a version mismatch, a failure waits for retry(). A connection that the server drops before its
/// banner counts as a failure only after several tries.
class RemoteSession {
public:
    /// All are called on run()'s thread, and any may be empty.
    struct Listener {
        /// Once, before the first frame. Its start is the origin.
        std::function<void(const Recording&)> connected;
        /// On this machine's clock, and as one unbroken recording however often the link is lost.
        std::function<void(const FramePtr&)> frame;
        /// When the link is lost, the rows stay and their figures go.
        std::function<void(ProcessListChanges)> processList;
        /// At each change of phase, and every few seconds while up.
        std::function<void(const LinkState&)> link;
        /// The host has looked up the ids in WatchList::processes that had no start time. Later settings may still
        /// hold them without one, and then mean the same processes.
        std::function<void(const std::vector<TaskId>&)> resolved;
    };

    /// Frames count from `origin`, which must not lie in the future. SourceOptions::dramAuthorisation is never sent.
    RemoteSession(Command command, Settings settings, WallTime origin, LinkTiming timing = {});
    ~RemoteSession();

    /// Returns within a second of stop(), with the command ended. Exceptions from the listener pass through.
    void run(const Listener& listener);

    // These may be called before run(), and from the listener.
    void apply(Settings settings);
    /// Puts a marker or an alert at the present, even while the link is down.
    void mark(std::string label, Event::Kind kind = Event::Kind::Marker);
    /// Tries at once if the link is down, from now on with `command` if one is given.
    void retry(std::optional<Command> command = std::nullopt);
    /// Ends a try that is under way, and makes no other until retry(), such as after a cancelled password. The gap
    /// goes on.
    void hold();
    void stop();

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace loadline
