#pragma once

#include "core/collect/batch.h"
#include "core/collect/cpu_share.h"
#include "core/platform/process/task_list.h"

namespace loadline {

/// Measures one thread on Windows.
class OpenedThread {
public:
    /// `bornAfter` is given for a thread that started since that time, when its counters were therefore 0.
    OpenedThread(ThreadHandle handle, const ListedProcess& process, std::optional<Nanoseconds> bornAfter);

    /// False once it has exited. That reading is its last, and holds the time up to the exit.
    bool measure(Nanoseconds now, Batch& batch);
    /// The next reading is a baseline.
    void restart() { rates_ = {}; }

    const Subject& subject() const { return subject_; }

private:
    struct Rates {
        CpuShare cpu;
        CpuShare user;
        CpuShare kernel;
        std::optional<std::pair<std::uint64_t, Nanoseconds>> cycles; ///< The count, and when it was read.
    };

    void describe(Nanoseconds now, Batch& batch);
    void reportTimes(const Result<TaskTimes>& times, Nanoseconds now, Batch& batch);
    void reportCycles(Nanoseconds now, Batch& batch);

    ThreadHandle handle_;
    Subject subject_;
    std::string processName_;
    Rates rates_;
    Nanoseconds used_{};
    std::optional<Nanoseconds> firstNamedAt_;
    Nanoseconds nextNameAt_{};
};

} // namespace loadline
