#include "core/collect/pss/pss_collector.h"

#include "core/collect/process/tree_sum.h"
#include "core/collect/pss/rollup.h"
#include "core/collect/pss/tmpfs_account.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds shortestPeriod = 2s;
/// A read holds the target's mmap lock, so reading gets one part in this many of the time.
constexpr int periodPerCost = 100;
/// The sampler drops a run that takes long, so after this much the remaining processes wait for the next run.
constexpr Nanoseconds timePerRun = 250ms;
/// Lets a run that comes a moment early count.
constexpr Nanoseconds jitter = 50ms;

using Members = std::vector<const WatchedProcess*>;

/// One reading of every member of a tree. They are read together, idle ones too: a process's share of a page changes
/// whenever another maps or drops it.
struct Round {
    std::set<TaskId> done;
    TreeSum all;
    TreeSum anonymous;
    double sharedMemory = 0;
    double sharedHugetlb = 0; ///< The most that one member maps.
    Nanoseconds cost{};
    bool spread = false; ///< Over several runs.
};

struct Tree {
    std::optional<Round> round; ///< Under way.
    std::optional<Nanoseconds> finishedAt;
    Nanoseconds lastCost{};
    /// The lower of the last two, since a single slow round may only have waited for a lock or a CPU.
    Nanoseconds cost{};
    TmpfsAccount tmpfs;
};

class PssCollector final : public Collector {
public:
    explicit PssCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        batch.statuses.push_back(status());
        if (tick.baseline) {
            for (auto& [root, tree] : trees_) {
                tree = {.tmpfs = std::move(tree.tmpfs)}; // Its files outlast a suspend.
            }
            return;
        }
        std::map<TaskId, Members> watched;
        for (const WatchedProcess& process : tick.watched) {
            watched[process.root ? process.root : process.id].push_back(&process);
        }
        std::erase_if(trees_, [&](const auto& entry) { return !watched.contains(entry.first); });

        runBegan_ = machine_.clock->monotonic();
        runCost_ = {};
        for (const TaskId root : dueTrees(watched)) {
            if (!advance(root, watched.at(root), batch)) {
                break;
            }
        }
    }

private:
    SourceStatus status() const
    {
        const bool lacking =
            machine_.root.exists("/proc/self/stat") && !machine_.root.exists("/proc/self/smaps_rollup");
        return lacking ? SourceStatus::from("pss", noRollupGap())
                       : SourceStatus::working("pss", "smaps_rollup, every 2 s or less often for large processes");
    }

    Nanoseconds period() const
    {
        Nanoseconds cost{};
        for (const auto& [root, tree] : trees_) {
            cost += tree.cost;
        }
        return std::max(shortestPeriod, cost * periodPerCost);
    }

    /// Those that have waited longest come first.
    std::vector<TaskId> dueTrees(const std::map<TaskId, Members>& watched)
    {
        period_ = period();
        std::vector<TaskId> due;
        for (const auto& [root, members] : watched) {
            const Tree& tree = trees_[root];
            if (tree.round || !tree.finishedAt || runBegan_ - *tree.finishedAt >= period_ - jitter) {
                due.push_back(root);
            }
        }
        std::ranges::sort(due, {}, [this](TaskId root) { return trees_.at(root).finishedAt; });
        return due;
    }

    /// False if this run's time was used up before the round's end.
    bool advance(TaskId root, const Members& members, Batch& batch)
    {
        Tree& tree = trees_.at(root);
        Round& round = tree.round ? *tree.round : tree.round.emplace();
        round.spread = !round.done.empty();
        // After a long period that has now shrunk, the series still missed no sample.
        const Method method{"smaps_rollup", std::max(period_, runBegan_ - tree.finishedAt.value_or(runBegan_))};
        for (const WatchedProcess* process : members) {
            if (round.done.contains(process->id)) {
                continue;
            }
            if (runCost_ >= timePerRun) {
                return false;
            }
            const Nanoseconds began = machine_.clock->monotonic();
            if (const auto rollup = readRollup(machine_.root, *process)) {
                batch.add("process.memory.pss", {.process = process->id}, rollup->all, method);
                batch.add("process.memory.pss.anonymous", {.process = process->id}, rollup->anonymous, method);
                round.all.add(rollup->all);
                round.anonymous.add(rollup->anonymous);
                round.sharedMemory += rollup->sharedMemory;
                round.sharedHugetlb = std::max(round.sharedHugetlb, rollup->sharedHugetlb);
            }
            round.done.insert(process->id);
            charge(round, began);
        }
        const Nanoseconds began = machine_.clock->monotonic();
        const auto files = tree.tmpfs.measure(machine_, members);
        charge(round, began);
        for (const auto& [what, bytes] : {std::pair(MetricId("tree.memory.tmpfs"), files.own),
                                          std::pair(MetricId("tree.memory.tmpfs.unattributed"), files.unattributed)}) {
            if (bytes) {
                batch.add(what, {.process = root}, *bytes, {"tmpfs files", method.period});
            }
        }
        if (members.front()->root) {
            addUnapportioned(round, files.own.value_or(0));
            reportTree(root, round, method, batch);
        }
        tree.cost = std::min(std::exchange(tree.lastCost, round.cost), round.cost);
        tree.finishedAt = runBegan_;
        tree.round.reset();
        return true;
    }

    void charge(Round& round, Nanoseconds began)
    {
        const Nanoseconds cost = machine_.clock->monotonic() - began;
        round.cost += cost;
        runCost_ += cost;
    }

    /// Adds the memory that is in no member's PSS.
    static void addUnapportioned(Round& round, double files)
    {
        if (const auto total = round.all.total(); !total || !total->value()) {
            return;
        }
        round.all.add(round.sharedHugetlb);
        if (files > round.sharedMemory) { // What is mapped of them is in it already.
            round.all.add(files - round.sharedMemory);
        }
    }

    static void reportTree(TaskId root, const Round& round, Method method, Batch& batch)
    {
        for (const auto& [what, sum] : {std::pair(MetricId("tree.memory.pss"), &round.all),
                                        std::pair(MetricId("tree.memory.pss.anonymous"), &round.anonymous)}) {
            if (const auto total = sum->total()) {
                const bool blurred = round.spread && total->value() && total->qualifier() == Qualifier::None;
                batch.add(what, {.process = root}, blurred ? Reading(*total->value(), Qualifier::Approximate) : *total,
                          method);
            }
        }
    }

    Machine machine_;
    std::map<TaskId, Tree> trees_;
    Nanoseconds runBegan_{};
    Nanoseconds runCost_{};
    Nanoseconds period_{};
};

} // namespace

std::unique_ptr<Collector> makePssCollector(const Machine& machine)
{
    return std::make_unique<PssCollector>(machine);
}

} // namespace loadline
