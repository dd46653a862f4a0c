#include "core/collect/thread/thread_collector.h"

#include "core/collect/thread/windows/opened_thread.h"

#include <map>
#include <set>

namespace loadline {
namespace {

/// The threads of one process. An open thread's id cannot be reused.
struct ThreadGroup {
    std::map<Pid, OpenedThread> threads;
    std::set<Pid> refused; ///< Those that could not be opened.
    bool complete = false; ///< The previous tick knew every thread, so any other has started since.
};

class ThreadCollector final : public Collector {
public:
    explicit ThreadCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        previousTick_ = std::exchange(lastTick_, machine_.clock->monotonic());
        list_.reset();
        std::map<TaskId, ThreadGroup> groups;
        int unreadable = 0;
        for (const WatchedProcess& process : tick.watched) {
            groups.insert(groups_.extract(process.id));
            ThreadGroup& group = groups[process.id];
            group.complete = !tick.baseline && (group.complete || process.newborn);
            for (auto thread = group.threads.begin(); thread != group.threads.end();) {
                thread =
                    measure(thread->second, tick.baseline, batch) ? std::next(thread) : group.threads.erase(thread);
            }
            const int count = addNewThreads(process, group, batch);
            batch.add("process.threads.unreadable", {.process = process.id}, count, {"OpenThread"});
            unreadable += count;
        }
        groups_ = std::move(groups);
        batch.statuses.push_back(
            unreadable == 0
                ? SourceStatus::working("thread", "CPU time in clock ticks; run-queue wait would need kernel tracing")
                : SourceStatus::from("thread", {GapReason::Partial, "some threads cannot be opened",
                                                "Run Loadline as the user who owns the job, or as an administrator."}));
    }

private:
    /// False if it has exited.
    bool measure(OpenedThread& thread, bool baseline, Batch& batch) const
    {
        if (baseline) {
            thread.restart();
        }
        const bool alive = thread.measure(machine_.clock->monotonic(), batch);
        if (!alive) {
            addEvent(Event::Kind::Exit, thread, batch);
        }
        return alive;
    }

    static void addEvent(Event::Kind kind, const OpenedThread& thread, Batch& batch)
    {
        batch.events.push_back({.kind = kind, .process = thread.subject().process, .thread = thread.subject().thread});
    }

    /// Returns how many threads could not be opened.
    int addNewThreads(const WatchedProcess& process, ThreadGroup& group, Batch& batch)
    {
        const bool allNew = std::exchange(group.complete, true);
        // Each thread left is still alive, so the same count means the same threads, and listing them can be saved.
        const int missing = process.threads - static_cast<int>(group.threads.size());
        if (missing == 0) {
            return 0;
        }
        if (!list_) {
            list_ = listTasks();
        }
        const ListedProcess* listed = *list_ ? (*list_)->find(process.id.id) : nullptr;
        if (listed == nullptr || listed->id != process.id) {
            group.complete = false;
            return *list_ ? 0 : std::max(missing, 0);
        }
        const std::set<Pid> refusedBefore = std::exchange(group.refused, {});
        for (const Pid id : listed->threads) {
            if (group.threads.contains(id)) {
                continue;
            }
            auto handle = ThreadHandle::open(process.id.id, id);
            if (!handle && !isAbsence(handle.error())) {
                group.refused.insert(id);
            }
            if (!handle || handle->exited()) {
                continue;
            }
            const bool newborn = allNew && !refusedBefore.contains(id);
            OpenedThread thread(std::move(*handle), *listed, newborn ? std::optional(previousTick_) : std::nullopt);
            if (newborn) {
                addEvent(Event::Kind::Start, thread, batch);
            }
            if (measure(thread, false, batch)) {
                group.threads.emplace(id, std::move(thread));
            }
        }
        return static_cast<int>(group.refused.size());
    }

    Machine machine_;
    std::map<TaskId, ThreadGroup> groups_;
    std::optional<Result<TaskList>> list_; ///< This tick's, once it is needed.
    Nanoseconds lastTick_{};
    Nanoseconds previousTick_{};
};

} // namespace

std::unique_ptr<Collector> makeThreadCollector(const Machine& machine)
{
    return std::make_unique<ThreadCollector>(machine);
}

} // namespace loadline
