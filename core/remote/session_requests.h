#pragma once

#include "core/model/frame.h"
#include "core/platform/ipc/piped_process.h"
#include "core/sampling/settings.h"

#include <condition_variable>
#include <mutex>

namespace loadline::remote {

/// What other threads have asked of a session. Each change wakes the session, wherever it waits.
class SessionRequests {
public:
    struct Pending {
        Command command;
        Settings settings;
        std::vector<Event> markers;
        bool hurry = false;
        bool retry = false;
        bool hold = false;
        bool abandon = false; ///< The try that is under way, even if `retry` has come since.
        bool stop = false;
    };

    /// Lets changes wake a process's wait(), for as long as it lives.
    class Waking {
    public:
        Waking(SessionRequests& requests, PipedProcess& process) : requests_(requests) { requests_.wakes(&process); }
        Waking(const Waking&) = delete;
        Waking& operator=(const Waking&) = delete;
        ~Waking() { requests_.wakes(nullptr); }

    private:
        SessionRequests& requests_;
    };

    /// For the threads that steer.
    template <typename Change>
    void change(Change apply)
    {
        const std::scoped_lock lock(mutex_);
        apply(pending_);
        changed_ = true;
        wake_.notify_one();
        if (process_ != nullptr) {
            process_->wake();
        }
    }

    /// For the session's own thread.
    template <typename Take>
    auto take(Take taker)
    {
        const std::scoped_lock lock(mutex_);
        return taker(pending_);
    }

    bool stopped()
    {
        return take([](const Pending& pending) { return pending.stop; });
    }

    /// Returns at once if there has been a change since the last call.
    void sleep(Nanoseconds time)
    {
        std::unique_lock lock(mutex_);
        wake_.wait_for(lock, time, [this] { return changed_; });
        changed_ = false;
    }

private:
    void wakes(PipedProcess* process)
    {
        const std::scoped_lock lock(mutex_);
        process_ = process;
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    Pending pending_;
    bool changed_ = false;
    PipedProcess* process_ = nullptr;
};

} // namespace loadline::remote
