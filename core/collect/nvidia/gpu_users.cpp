#include "core/collect/nvidia/gpu_users.h"

#include "core/collect/nvidia/diagnosis.h"
#include "core/collect/nvidia/pid_proof.h"
#include "core/collect/nvidia/system_terms.h"
#include "core/collect/process/identify.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::nvidia {
namespace {

constexpr Nanoseconds lookupRetryPeriod = std::chrono::seconds(30);
constexpr Nanoseconds holdersPeriod = std::chrono::seconds(5);
constexpr int holdersCostRatio = 200; // Looking for holders takes half a percent of the time at most.

bool isNameless(TaskId id)
{
    return id.started == TaskId::unknownStart;
}

} // namespace

bool GpuUsers::User::mayBe(TaskId id) const
{
    return isNameless(process.id) && (evidence == Evidence::Sandbox || id.started <= firstListed);
}

void GpuUsers::update(const std::vector<Listing>& listings, Batch& batch)
{
    Users users;
    for (const Listing& listing : listings) {
        for (const Pid pid : listing.pids) {
            if (!users.contains(pid)) {
                users.emplace(pid, identify(pid));
            }
        }
    }
    dropChanceMatches(users);
    findHolders(listings, users);
    doubtPidOne(users);
    eliminate(listings, users);

    const Users previous = std::exchange(users_, std::move(users));
    for (const auto& [pid, user] : users_) {
        if (find(pid)) {
            batch.processes.push_back(user.process);
        }
    }
    for (const auto& [pid, user] : previous) {
        const auto match = find(pid);
        if (isNameless(user.process.id) && user.evidence != Evidence::Sandbox &&
            (!match || match->process != user.process.id)) {
            batch.events.push_back({.kind = Event::Kind::Exit, .process = user.process.id});
        }
    }
    conclude();
}

GpuUsers::User GpuUsers::identify(Pid pid) const
{
    const Nanoseconds now = machine_.clock->sinceBoot();
    const auto known = users_.find(pid);
    User user = known != users_.end() ? known->second : User{.process = {.id = {.id = pid}}, .firstListed = now};
    if (user.evidence == Evidence::Proof || user.evidence == Evidence::Exited) {
        const TaskId id = user.process.id;
        if (auto same = identifyProcess(machine_.root, id.id); same && same->id == id) {
            user.process = std::move(*same);
            return user;
        }
        if (auto successor = provenProcess(machine_.root, pid)) {
            return {std::move(*successor), Evidence::Proof, now};
        }
        // The driver lists a process for a while after its exit, as it frees the memory. That is no new process.
        if (std::exchange(user.evidence, Evidence::Exited) == Evidence::Proof) {
            user.retryAt = now + lookupRetryPeriod;
        }
        if (now < user.retryAt) {
            return user;
        }
        user.evidence = Evidence::None;
    }
    // A match by elimination is made afresh each time, since another holder of the GPU may have turned up.
    user.process = {.id = {.id = pid}};
    user.byElimination = false;
    if (user.evidence == Evidence::Sandbox) {
        user.evidence = Evidence::None; // So is this conclusion.
    }
    if (hostPids_ || now < user.retryAt) {
        return user;
    }
    if (auto process = provenProcess(machine_.root, pid);
        process && (!inContainer_ || process->id.started <= user.firstListed)) {
        return {std::move(*process), Evidence::Proof, user.firstListed};
    }
    user.retryAt = now + lookupRetryPeriod;
    user.evidence = isForeign(machine_.root, pid) ? Evidence::Foreign : Evidence::None;
    return user;
}

/// The driver gives all its PIDs in one namespace, so beside a foreign one a match is chance. An earlier match stands:
/// a process that exits before it is first seen looks foreign too. WSL's driver gives each process's own id instead.
void GpuUsers::dropChanceMatches(Users& users)
{
    const Nanoseconds now = machine_.clock->sinceBoot();
    std::optional<Nanoseconds> foreignFor;
    for (const auto& [pid, user] : users) {
        if (user.evidence == Evidence::Foreign && pid != 1) {
            foreignFor = std::max(foreignFor.value_or(Nanoseconds{}), now - user.firstListed);
        }
    }
    if (!foreignFor || machine_.root.exists("/dev/dxg")) {
        return;
    }
    // No exit takes that long.
    hostPids_ = hostPids_ || (*foreignFor >= lookupRetryPeriod && !anyHas(Evidence::Proof));
    for (auto& [pid, user] : users) {
        const auto before = users_.find(pid);
        if (user.evidence == Evidence::Proof &&
            (before == users_.end() || before->second.evidence != Evidence::Proof)) {
            user = {{.id = {.id = pid}}, Evidence::None, user.firstListed, now + lookupRetryPeriod};
        }
    }
}

void GpuUsers::findHolders(const std::vector<Listing>& listings, const Users& users)
{
    const auto isProved = [](const auto& entry) {
        return entry.first != 1 && entry.second.evidence == Evidence::Proof;
    };
    const bool anyProved = std::ranges::any_of(users, isProved);
    const bool doubtfulPids = inContainer_ && !std::ranges::all_of(users, isProved);
    // One proof shows that the driver lists the processes of this namespace under their own PIDs.
    if (!doubtfulPids && (anyProved || std::ranges::none_of(listings, &Listing::hidesWork))) {
        holders_.clear();
        findHoldersAt_ = {};
        return;
    }
    // A process opens the GPU before the driver lists it.
    const bool hasNewUsers =
        std::ranges::any_of(users, [&](const auto& entry) { return !users_.contains(entry.first); });
    const Nanoseconds start = machine_.clock->monotonic();
    if (!hasNewUsers && start < findHoldersAt_) {
        std::erase_if(holders_, [&](const GpuHolder& holder) {
            const auto same = identifyProcess(machine_.root, holder.process.id.id);
            return !same || same->id != holder.process.id;
        });
        return;
    }
    std::vector<const nvml::Device*> devices;
    std::ranges::transform(listings, std::back_inserter(devices), &Listing::device);
    holders_ = findGpuHolders(machine_.root, devices);
    // Until there is one, a job that is starting must be found soon.
    const Nanoseconds shortest = holders_.empty() ? Nanoseconds{} : holdersPeriod;
    findHoldersAt_ = start + std::max(shortest, (machine_.clock->monotonic() - start) * holdersCostRatio);
}

/// The holders that a listed PID could stand for. Beside a user of CUDA, the others are taken for monitors.
std::vector<const GpuHolder*> GpuUsers::suspects() const
{
    const bool anyCuda = std::ranges::any_of(holders_, &GpuHolder::usesCuda);
    std::vector<const GpuHolder*> found;
    for (const GpuHolder& holder : holders_) {
        if (holder.usesCuda || !anyCuda) {
            found.push_back(&holder);
        }
    }
    return found;
}

/// Under gVisor the whole sandbox is one client of the driver, and is listed as PID 1.
void GpuUsers::doubtPidOne(Users& users) const
{
    const auto first = users.find(1);
    if (!inContainer_ || users.size() != 1 || first == users.end() || first->second.evidence == Evidence::Exited) {
        return;
    }
    User& user = first->second;
    if (user.evidence != Evidence::Proof ||
        std::ranges::any_of(suspects(), [](const GpuHolder* holder) { return holder->process.id.id != 1; })) {
        user = {{.id = {.id = 1}}, Evidence::Sandbox, user.firstListed};
    }
}

/// Pairs a PID with a holder if neither could be paired with any other.
void GpuUsers::eliminate(const std::vector<Listing>& listings, Users& users) const
{
    std::multimap<Pid, const GpuHolder*> possible;
    for (const GpuHolder* holder : suspects()) {
        const TaskId id = holder->process.id;
        if (std::ranges::any_of(users, [&](const auto& entry) { return entry.second.process.id == id; })) {
            continue;
        }
        for (const auto& entry : users) {
            const auto fits = [&](const Listing& listing) {
                return !listing.pids.contains(entry.first) || holder->gpus.contains(listing.device->info.id);
            };
            if (entry.second.mayBe(id) && std::ranges::all_of(listings, fits)) {
                possible.emplace(entry.first, holder);
            }
        }
    }
    for (const auto& pair : possible) {
        const auto shares = [&](const auto& other) { return other.first == pair.first || other.second == pair.second; };
        if (std::ranges::count_if(possible, shares) == 1) {
            User& user = users.at(pair.first);
            user.process = pair.second->process;
            user.byElimination = true;
        }
    }
}

void GpuUsers::conclude()
{
    const auto isDoubtful = [](const auto& entry) {
        return entry.second.evidence != Evidence::Proof && entry.second.evidence != Evidence::Exited;
    };
    if (std::ranges::none_of(users_, isDoubtful)) {
        namingProblem_.reset();
    } else if (!inContainer_) {
        namingProblem_ =
            Gap{GapReason::Partial,
                fmt::format("a GPU process has no name, because {} does not show it", systemTerms.processList), ""};
    } else if (anyHas(Evidence::Sandbox)) {
        namingProblem_ = Gap{GapReason::Partial,
                             "the driver lists this whole sandbox as PID 1, so a process's figures are approximate or "
                             "missing",
                             ""};
    } else {
        namingProblem_ = Gap{GapReason::Partial,
                             "the driver's PIDs may be of another PID namespace, so a process's figures are "
                             "approximate or missing",
                             shareHostPids};
    }
    if (namingProblem_) {
        log_(hostPids_ ? "the driver gives the host's PIDs, so none is taken for a PID here" : namingProblem_->detail);
    } else if (!users_.empty()) {
        log_(inContainer_ ? "the driver gives the PIDs of this container" : "in the host's PID namespace");
    }
}

bool GpuUsers::anyHas(Evidence evidence) const
{
    return std::ranges::any_of(users_, [&](const auto& entry) { return entry.second.evidence == evidence; });
}

std::optional<GpuUsers::Match> GpuUsers::find(Pid pid) const
{
    const auto found = users_.find(pid);
    if (found == users_.end()) {
        return std::nullopt;
    }
    const User& user = found->second;
    if (user.evidence == Evidence::Exited || (user.evidence == Evidence::Sandbox && !user.byElimination)) {
        return std::nullopt;
    }
    return Match{user.process.id, user.byElimination};
}

std::vector<TaskId> GpuUsers::unmatchedOn(const Listing& listing) const
{
    const bool mayBeHidden = listing.hidesWork && !anyHas(Evidence::Proof);
    std::vector<TaskId> found;
    for (const GpuHolder& holder : holders_) {
        const auto mayBeIt = [&](Pid pid) { return users_.at(pid).mayBe(holder.process.id); };
        const auto isMatch = [&](const auto& entry) { return entry.second.process.id == holder.process.id; };
        if ((mayBeHidden || std::ranges::any_of(listing.pids, mayBeIt)) &&
            holder.gpus.contains(listing.device->info.id) && std::ranges::none_of(users_, isMatch)) {
            found.push_back(holder.process.id);
        }
    }
    return found;
}

} // namespace loadline::nvidia
