#include "core/collect/limits/cpu_set.h"
#include "core/collect/read_failure.h"
#include "core/collect/windows/collectors.h"
#include "core/platform/process/task_list.h"
#include "core/platform/system/processors.h"

#include <bit>
#include <map>

namespace loadline {
namespace {

using GroupMasks = std::vector<std::uint64_t>; ///< One for each processor group.

/// Numbers the active CPUs from 0, one group after the other, as Task Manager does.
CpuSet numbered(const GroupMasks& chosen, const GroupMasks& active)
{
    constexpr int wordBits = 64;
    std::vector<std::uint64_t> words(active.size());
    int number = 0;
    for (std::size_t group = 0; group < active.size(); ++group) {
        for (std::uint64_t left = active[group]; left != 0; left &= left - 1, ++number) {
            words[number / wordBits] |= (chosen[group] >> std::countr_zero(left) & 1) << (number % wordBits);
        }
    }
    return CpuSet(std::move(words));
}

/// The CPUs that some threads may run on.
struct Allowed {
    CpuSet cpus;
    bool guessed = false;
    std::error_code error; ///< Of a thread that could not be read.

    void add(const Allowed& other)
    {
        cpus |= other.cpus;
        guessed |= other.guessed;
        error = error ? error : other.error;
    }

    /// None if all the threads have just exited.
    std::optional<Reading> count(double unit) const
    {
        if (cpus.empty()) {
            return error ? std::optional<Reading>(gapForRead("the affinity mask", error)) : std::nullopt;
        }
        const Qualifier whole = guessed ? Qualifier::Approximate : Qualifier::None;
        return Reading(unit * cpus.count(), error ? Qualifier::LowerBound : whole);
    }
};

Allowed readAllowed(const ListedProcess& process, const GroupMasks& active)
{
    Allowed allowed;
    GroupMasks masks(active.size());
    bool anyUnpinned = false;
    for (const Pid id : process.threads) {
        const auto thread = ThreadHandle::open(process.id.id, id);
        const auto affinity = thread ? thread->affinity() : thread.error();
        if (affinity && std::cmp_less(affinity->group, active.size())) {
            masks[affinity->group] |= affinity->mask;
            anyUnpinned |= affinity->mask == active[affinity->group];
        } else if (!isAbsence(affinity.error())) {
            allowed.error = affinity.error();
        }
    }
    // Since Windows 11 a thread spans all its process's groups by default, yet its mask is of its primary group only
    // (GetThreadGroupAffinity). That looks the same as a thread that is held to one whole group.
    if (anyUnpinned && active.size() > 1) {
        const auto handle = ProcessHandle::open(process.id.id);
        for (const int group : handle ? handle->groups().valueOr({}) : std::vector<int>()) {
            if (std::cmp_less(group, active.size())) {
                allowed.guessed |= std::exchange(masks[group], active[group]) != active[group];
            }
        }
    }
    allowed.cpus = numbered(masks, active);
    return allowed;
}

class AffinityCollector final : public Collector {
public:
    void collect(const Tick& tick, Batch& batch) override
    {
        batch.statuses.push_back(SourceStatus::working("limits", "affinity; a job object's limits are not read"));
        if (tick.watched.empty()) {
            return;
        }
        const auto layout = readProcessorLayout();
        const auto list = layout ? listTasks() : layout.error();
        const auto add = [&](MetricId id, Subject subject, const std::optional<Reading>& reading) {
            if (reading) {
                batch.add(id, std::move(subject), *reading, {"GetThreadGroupAffinity"});
            }
        };
        Allowed watched;
        std::map<TaskId, Allowed> trees;
        for (const WatchedProcess& process : tick.watched) {
            const ListedProcess* listed = list ? list->find(process.id.id) : nullptr;
            const Allowed allowed = listed != nullptr && listed->id == process.id ? readAllowed(*listed, layout->groups)
                                                                                  : Allowed{.error = list.error()};
            add("process.cpu.affinity", {.process = process.id, .part = allowed.cpus.list()}, allowed.count(1));
            watched.add(allowed);
            if (process.root) {
                trees[process.root].add(allowed);
            }
        }
        add("watched.cpu.limit", {}, watched.count(100));
        for (const auto& [root, tree] : trees) {
            add("tree.cpu.limit", {.process = root}, tree.count(100));
        }
    }
};

} // namespace

std::unique_ptr<Collector> makeAffinityCollector(const Machine& /*machine*/)
{
    return std::make_unique<AffinityCollector>();
}

} // namespace loadline
