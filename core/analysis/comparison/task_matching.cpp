#include "core/analysis/comparison/task_matching.h"

#include "core/analysis/comparison/pairing.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace loadline {
namespace {

using Processes = std::vector<const ProcessInfo*>;

template <typename Info>
std::vector<const Info*> oldestFirst(const std::map<TaskId, Info>& tasks)
{
    std::vector<const Info*> sorted;
    sorted.reserve(tasks.size());
    for (const auto& [id, info] : tasks) {
        sorted.push_back(&info);
    }
    std::ranges::sort(sorted, {}, [](const Info* info) { return std::pair(info->id.started, info->id.id); });
    return sorted;
}

/// The watched processes of one run as trees. Any other stands alone, since its relatives are recorded by chance.
struct Forest {
    explicit Forest(const Directory& directory) : all(oldestFirst(directory.processes()))
    {
        for (const ProcessInfo* process : all) {
            const ProcessInfo* parent = directory.process(process->parent);
            if (process->watched) {
                watchedNames.insert(process->name);
                (parent != nullptr && parent->watched ? children[parent->id] : roots).push_back(process);
            }
        }
    }

    bool watches(const std::string& name) const { return watchedNames.contains(name); }

    Processes unpaired(Processes processes) const
    {
        std::erase_if(processes, [this](const ProcessInfo* each) { return paired.contains(each->id); });
        return processes;
    }

    Processes all;
    Processes roots;
    std::map<TaskId, Processes> children;
    std::set<std::string> watchedNames;
    std::set<TaskId> paired;
};

class ProcessMatcher {
public:
    ProcessMatcher(const Directory& a, const Directory& b) : a_(a), b_(b) {}

    TaskMap match()
    {
        // One program built twice, as ./before and ./after. A wrapper around the same program is not that.
        if (a_.roots.size() == 1 && b_.roots.size() == 1 && !b_.watches(a_.roots[0]->name) &&
            !a_.watches(b_.roots[0]->name)) {
            pair(*a_.roots[0], *b_.roots[0]);
        }
        pairNamesakes(a_.roots, b_.roots);
        descend();
        pairNamesakes(a_.all, b_.all);
        pairAcrossWatching();
        return std::move(matches_);
    }

private:
    void pair(const ProcessInfo& a, const ProcessInfo& b)
    {
        a_.paired.insert(a.id);
        b_.paired.insert(b.id);
        matches_[b.id] = a.id;
        parents_.emplace_back(a.id, b.id);
    }

    /// Ranks start in any order, so equal command lines go first.
    void pairNamesakes(const Processes& ofA, const Processes& ofB)
    {
        Processes a = a_.unpaired(ofA);
        Processes b = b_.unpaired(ofB);
        const auto pairBy = [&](const auto& keyOf) {
            for (const auto& [one, other] : takePairs(a, b, keyOf)) {
                pair(*one, *other);
            }
        };
        pairBy([](const ProcessInfo* each) { return std::tuple(each->watched, each->name, each->commandLine); });
        pairBy([](const ProcessInfo* each) { return std::pair(each->watched, each->name); });
    }

    /// A program that one run watched, and the other knows only as a GPU's user or from a log.
    void pairAcrossWatching()
    {
        Processes a = a_.unpaired(a_.all);
        Processes b = b_.unpaired(b_.all);
        for (const auto& [one, other] : takePairs(a, b, [](const ProcessInfo* each) { return each->name; })) {
            if (!a_.watches(one->name) || !b_.watches(one->name)) {
                pair(*one, *other);
            }
        }
    }

    void descend()
    {
        while (!parents_.empty()) {
            const auto [a, b] = parents_.back();
            parents_.pop_back();
            pairNamesakes(a_.children[a], b_.children[b]);
        }
    }

    Forest a_;
    Forest b_;
    TaskMap matches_;
    std::vector<std::pair<TaskId, TaskId>> parents_; ///< Pairs whose children are still to be matched.
};

struct ThreadRole {
    TaskId id;
    TaskId process; ///< As in run A.
    bool main = false;
    std::string name; ///< Empty for a thread that only inherited its process's name.
};

ThreadRole roleOf(const ThreadInfo& thread, const Directory& directory, TaskId processInA)
{
    const ProcessInfo* process = directory.process(thread.process);
    const bool main = thread.id.id == thread.process.id;
    const bool unnamed = main || (process != nullptr && process->name == thread.name);
    return {thread.id, processInA, main, unnamed ? std::string() : thread.name};
}

} // namespace

TaskMap matchProcesses(const Directory& a, const Directory& b)
{
    return ProcessMatcher(a, b).match();
}

TaskMap matchThreads(const Directory& a, const Directory& b, const TaskMap& processes)
{
    std::vector<ThreadRole> ofA;
    std::vector<ThreadRole> ofB;
    for (const ThreadInfo* thread : oldestFirst(a.threads())) {
        ofA.push_back(roleOf(*thread, a, thread->process));
    }
    for (const ThreadInfo* thread : oldestFirst(b.threads())) {
        if (const auto process = processes.find(thread->process); process != processes.end()) {
            ofB.push_back(roleOf(*thread, b, process->second));
        }
    }
    TaskMap matches;
    const auto keyOf = [](const ThreadRole& role) { return std::tuple(role.process, role.main, role.name); };
    for (const auto& [one, other] : takePairs(ofA, ofB, keyOf)) {
        matches[other.id] = one.id;
    }
    return matches;
}

} // namespace loadline
