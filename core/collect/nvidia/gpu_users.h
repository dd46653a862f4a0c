#pragma once

#include "core/collect/batch.h"
#include "core/collect/nvidia/gpu_holders.h"
#include "core/collect/nvidia/log_once.h"
#include "core/platform/system/machine.h"

#include <map>
#include <set>

namespace loadline::nvidia {

/// Works out which processes the driver's bare PIDs stand for, and which processes use a GPU without being on its list.
class GpuUsers {
public:
    /// What the driver says of one GPU or MIG instance.
    struct Listing {
        const nvml::Device* device = nullptr;
        std::set<Pid> pids;
        bool hidesWork = false; ///< It has users that are not listed, or the driver gives no list.
    };
    struct Match {
        TaskId process;
        bool byElimination = false;
    };

    /// `inContainer`: outside the host's PID namespace, where the driver may count in either.
    GpuUsers(Machine machine, bool inContainer) : machine_(std::move(machine)), inContainer_(inContainer) {}

    /// Takes every GPU's listing. Describes the processes in the batch, and ends the nameless ones that have left.
    void update(const std::vector<Listing>& listings, Batch& batch);
    /// None for a process that has just exited, and for a PID that stands for a whole sandbox.
    std::optional<Match> find(Pid pid) const;
    /// The processes that hold this GPU open and may be among its users, though no entry of its list is theirs.
    std::vector<TaskId> unmatchedOn(const Listing& listing) const;
    /// Why some PIDs are not proved to be a process here, if so.
    const std::optional<Gap>& namingProblem() const { return namingProblem_; }

private:
    /// What is known of a PID. A foreign one can be no process here.
    enum class Evidence { None, Foreign, Sandbox, Proof, Exited };

    struct User {
        ProcessInfo process; ///< Nameless without a match.
        Evidence evidence = Evidence::None;
        Nanoseconds firstListed{}; ///< Since boot.
        Nanoseconds retryAt{};     ///< Looking for proof can mean reading many descriptors.
        bool byElimination = false;

        /// Whether it has no match yet, and was not listed before that process started.
        bool mayBe(TaskId id) const;
    };
    using Users = std::map<Pid, User>;

    User identify(Pid pid) const;
    void dropChanceMatches(Users& users);
    void findHolders(const std::vector<Listing>& listings, const Users& users);
    std::vector<const GpuHolder*> suspects() const;
    void doubtPidOne(Users& users) const;
    void eliminate(const std::vector<Listing>& listings, Users& users) const;
    void conclude();
    bool anyHas(Evidence evidence) const;

    Machine machine_;
    bool inContainer_;
    bool hostPids_ = false; ///< The driver is known to count in the host's namespace.
    Users users_;
    std::vector<GpuHolder> holders_;
    Nanoseconds findHoldersAt_{};
    std::optional<Gap> namingProblem_;
    LogOnce log_;
};

} // namespace loadline::nvidia
