#include "core/platform/process/orphans_linux.h"

#include "core/platform/files/files.h"
#include "core/platform/process/fork_linux.h"
#include "core/platform/system/system.h"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

/// Libraries start children too, and wait for them. A zombie that may be one of those is left for this long.
constexpr auto libraryWaitTimeout = 10s;
constexpr auto scanPeriod = 100ms;
constexpr auto childlessPeriod = 1s;
/// Nothing takes them once the recording has ended.
constexpr std::size_t maxReapedKept = 65536;
constexpr std::int64_t rusageBlockSize = 512;

enum class ChildState : std::uint8_t { NotAChild, Running, Zombie };

ChildState childState(Pid pid)
{
    siginfo_t child{};
    if (waitid(P_PID, pid, &child, WEXITED | WNOWAIT | WNOHANG) != 0) {
        return ChildState::NotAChild;
    }
    return child.si_pid != 0 ? ChildState::Zombie : ChildState::Running;
}

/// The kernel gives orphans to the main thread. Without CONFIG_PROC_CHILDREN, every process is a candidate.
std::vector<Pid> possibleOrphans()
{
    const FileRoot root;
    std::vector<Pid> pids;
    if (const auto children = root.read("/proc/self/task/" + std::to_string(getpid()) + "/children")) {
        for (const std::string_view word : split(*children, ' ')) {
            pids.push_back(parseNumber<Pid>(word).value_or(0));
        }
    } else {
        for (const NumberedEntry& entry : root.listNumbered("/proc").valueOr({})) {
            pids.push_back(entry.number);
        }
    }
    return pids;
}

/// None for a process of another user. 0 is this process.
std::optional<FamilyMark> markOf(Pid pid)
{
    rlimit limit{};
    return prlimit(pid, RLIMIT_LOCKS, nullptr, &limit) == 0 ? std::optional(limit.rlim_cur) : std::nullopt;
}

Nanoseconds durationOf(const timeval& time)
{
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

class Reaper {
public:
    /// Never destroyed, since its thread cannot be woken from waitid().
    static Reaper& instance()
    {
        static auto* const reaper = new Reaper;
        return *reaper;
    }

    /// Shells print a limit as a signed number, so marks count down from the largest of those.
    const FamilyMark inherited = markOf(0).value_or(RLIM_INFINITY);
    const FamilyMark own = std::min<FamilyMark>(inherited, std::numeric_limits<long>::max()) - 1;

    FamilyMark newMark()
    {
        const std::scoped_lock lock(mutex_);
        return --lastMark_;
    }

    void start()
    {
        const std::scoped_lock lock(mutex_);
        if (started_) {
            return;
        }
        std::ranges::copy_if(possibleOrphans(), std::inserter(earlier_, earlier_.end()),
                             [](Pid pid) { return childState(pid) != ChildState::NotAChild; });
        try {
            std::thread([this] { run(); }).detach();
        } catch (const std::system_error&) {
            return; // Then orphans go to init, as they would without Loadline.
        }
        started_ = true;
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    }

    /// The lock keeps a command that exits at once from being taken for an orphan.
    Pid fork(FamilyMark mark)
    {
        std::unique_lock lock(mutex_);
        const Pid child = forkWithSignalsBlocked();
        if (child > 0) {
            reserved_.insert(child);
            commands_[mark] = child;
        } else if (child == 0) {
            lock.release();
        }
        return child;
    }

    void reserve(Pid child)
    {
        const std::scoped_lock lock(mutex_);
        forgetFormerChildren();
        reserved_.insert(child);
    }

    Pid commandOf(Pid child)
    {
        const std::scoped_lock lock(mutex_);
        if (childState(child) != ChildState::NotAChild) {
            return reserved_.contains(child) ? 0 : commandWith(child, markOf(child));
        }
        const auto found = std::ranges::find(reaped_, child, &ReapedOrphan::pid);
        return found != reaped_.end() ? found->command : 0;
    }

    std::vector<ReapedOrphan> takeReaped()
    {
        const std::scoped_lock lock(mutex_);
        return std::exchange(reaped_, {});
    }

private:
    [[noreturn]] void run()
    {
        becomeBackgroundThread("reaper");
        while (true) {
            siginfo_t first{};
            if (TEMP_FAILURE_RETRY(waitid(P_ALL, 0, &first, WEXITED | WNOWAIT)) != 0) {
                std::this_thread::sleep_for(childlessPeriod);
            } else if (!reap({first.si_pid})) {
                // waitid() names the same zombie until its owner has reaped it, and hides the others meanwhile.
                reap(possibleOrphans());
                std::this_thread::sleep_for(scanPeriod);
            }
        }
    }

    /// False if some zombie among `pids` has to stay.
    bool reap(const std::vector<Pid>& pids)
    {
        const std::scoped_lock lock(mutex_);
        forgetFormerChildren();
        bool all = true;
        for (const Pid pid : pids) {
            if (childState(pid) == ChildState::Zombie && !reapIfOrphan(pid)) {
                all = false;
            }
        }
        return all;
    }

    bool reapIfOrphan(Pid pid)
    {
        if (reserved_.contains(pid)) {
            return false;
        }
        const auto mark = markOf(pid);
        const auto now = std::chrono::steady_clock::now();
        if (mark.value_or(own) == own && now - zombieSince_.try_emplace(pid, now).first->second < libraryWaitTimeout) {
            return false;
        }
        rusage usage{};
        if (wait4(pid, nullptr, WNOHANG, &usage) != pid) {
            return false;
        }
        if (const Pid command = commandWith(pid, mark); command != 0 && reaped_.size() < maxReapedKept) {
            reaped_.push_back({pid, command, durationOf(usage.ru_utime) + durationOf(usage.ru_stime),
                               usage.ru_inblock * rusageBlockSize, usage.ru_oublock * rusageBlockSize});
        }
        return true;
    }

    /// A mark that is unknown, as after sudo, counts for the command that was given none of its own.
    Pid commandWith(Pid child, std::optional<FamilyMark> mark) const
    {
        if (mark == own || earlier_.contains(child)) {
            return 0;
        }
        const auto found = commands_.find(mark && commands_.contains(*mark) ? *mark : inherited);
        return found != commands_.end() ? found->second : 0;
    }

    void forgetFormerChildren()
    {
        const auto gone = [](Pid pid) { return childState(pid) == ChildState::NotAChild; };
        std::erase_if(reserved_, gone);
        std::erase_if(earlier_, gone);
        std::erase_if(zombieSince_, [&](const auto& zombie) { return gone(zombie.first); });
    }

    std::mutex mutex_;
    bool started_ = false;
    FamilyMark lastMark_ = own;
    std::map<FamilyMark, Pid> commands_;
    std::set<Pid> reserved_;
    std::set<Pid> earlier_; ///< Children from before the first launch, as after a shell's `tee log & exec loadline`.
    std::map<Pid, std::chrono::steady_clock::time_point> zombieSince_;
    std::vector<ReapedOrphan> reaped_;
};

} // namespace

void prepareForOrphans()
{
    setOwnMark(Reaper::instance().own);
    if (getpid() == 1) {
        Reaper::instance().start();
    }
}

FamilyMark inheritedMark()
{
    return Reaper::instance().inherited;
}

FamilyMark newMark()
{
    return Reaper::instance().newMark();
}

void setOwnMark(FamilyMark mark)
{
    rlimit limit{};
    if (getrlimit(RLIMIT_LOCKS, &limit) == 0) {
        limit.rlim_cur = mark;
        setrlimit(RLIMIT_LOCKS, &limit);
    }
}

Pid forkCommand(FamilyMark mark)
{
    Reaper::instance().start();
    return Reaper::instance().fork(mark);
}

void reserveChild(Pid child)
{
    Reaper::instance().reserve(child);
}

Pid commandOfOrphan(Pid child)
{
    return Reaper::instance().commandOf(child);
}

std::vector<ReapedOrphan> takeReapedOrphans()
{
    return Reaper::instance().takeReaped();
}

} // namespace loadline
