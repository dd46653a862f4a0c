#include "core/collect/limits/limits_collector.h"

#include "core/collect/limits/members.h"
#include "core/collect/limits/oom_watch.h"
#include "core/collect/read_failure.h"

namespace loadline {
namespace {

Gap affinityGap(std::error_code error)
{
    return gapForRead("the affinity mask", error);
}

/// The limits of several processes together.
class Total {
public:
    void add(const Member& member)
    {
        if (member.error && !isAbsence(member.error)) {
            gap_ = affinityGap(member.error);
        } else if (!member.cpus.empty()) {
            cpus_[member.placement] |= member.cpus;
        }
        tighten(memory_, member.placement->allowance->memory);
    }

    /// None if all the processes have just exited.
    std::optional<Reading> cpu() const
    {
        if (gap_ || cpus_.empty()) {
            return gap_;
        }
        std::vector<CpuClaim> claims;
        bool quotaUnknown = false;
        for (const auto& [placement, cpus] : cpus_) {
            claims.push_back({placement->allowance->quotas, cpus});
            quotaUnknown |= placement->allowance->quotaUnknown;
        }
        return Reading(100 * usableCores(claims), quotaUnknown ? Qualifier::Unreliable : Qualifier::None);
    }

    const std::optional<Reading>& memory() const { return memory_; }

private:
    std::map<const Placement*, CpuSet> cpus_;
    std::optional<Gap> gap_;
    std::optional<Reading> memory_;
};

class LimitsCollector final : public Collector {
public:
    explicit LimitsCollector(const Machine& machine)
        : machine_(machine), members_(machine.root), cgroups_(machine.root), kills_(machine.root)
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        const Nanoseconds now = machine_.clock->monotonic();
        if (tick.baseline) {
            members_.restart();
        }
        const bool first = !tick.baseline && !dueAt_;
        const bool due = tick.baseline || first || now + tick.interval / 2 >= *dueAt_;
        if (due) {
            dueAt_ = tick.baseline ? std::nullopt : std::optional(now + limitsPeriod);
            cgroups_.beginRound(tick.baseline);
        }
        batch.statuses.push_back(members_.status());
        const bool changed = members_.update(tick.watched, now, due);
        if (!due && !changed) {
            return;
        }
        if (first && members_.placements().empty()) {
            kills_.checkMachine(batch.events);
        }
        measureCgroups(due, batch);
        if (tick.baseline) {
            kills_.start();
        }
        reportProcesses(due, batch);
    }

private:
    void measureCgroups(bool due, Batch& batch)
    {
        std::vector<OomWatch::Group> groups;
        for (auto& [text, placement] : members_.placements()) {
            if (placement.members > 0 && (due || !placement.allowance)) {
                placement.allowance = cgroups_.measure(placement.cpu, placement.memory, batch);
            }
            groups.push_back({&placement.memory, placement.members > 0, placement.gainedArrival, placement.lostMember});
        }
        kills_.check(groups, due, batch.events);
    }

    void reportProcesses(bool due, Batch& batch) const
    {
        const Method ofMask{machine_.root.sharesPidNamespace() ? "sched_getaffinity" : "status", limitsPeriod};
        constexpr Method ofBoth{"affinity and cgroup", limitsPeriod};

        Total watched;
        std::map<TaskId, Total> trees;
        for (const auto& [id, member] : members_.all()) {
            if ((due || member.changed) && !member.cpus.empty()) {
                batch.add("process.cpu.affinity", {.process = id, .part = member.cpuList}, member.cpus.count(), ofMask);
            } else if ((due || member.changed) && member.error && !isAbsence(member.error)) {
                batch.add("process.cpu.affinity", {.process = id}, affinityGap(member.error), ofMask);
            }
            watched.add(member);
            if (member.process.root) {
                trees[member.process.root].add(member);
            }
        }
        const auto add = [&](MetricId what, TaskId root, const std::optional<Reading>& limit, Method method) {
            if (limit) {
                batch.add(what, {.process = root}, *limit, method);
            }
        };
        add("watched.cpu.limit", {}, watched.cpu(), ofBoth);
        for (const auto& [root, tree] : trees) {
            add("tree.cpu.limit", root, tree.cpu(), ofBoth);
            add("tree.memory.limit", root, tree.memory(), {"cgroup", limitsPeriod});
        }
    }

    Machine machine_;
    Members members_;
    CgroupMeter cgroups_;
    OomWatch kills_;
    std::optional<Nanoseconds> dueAt_; ///< None until the first tick after a baseline.
};

} // namespace

std::unique_ptr<Collector> makeLimitsCollector(const Machine& machine)
{
    return std::make_unique<LimitsCollector>(machine);
}

} // namespace loadline
