#include "core/collect/drm/process_poller.h"

#include "core/collect/drm/drm_report.h"
#include "core/model/text.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr QueryKind clientsQuery{.name = "fdinfo", .weight = 3};
/// Kernels from before 2025 walk all of a client's buffers under the lock that the client needs to submit work.
constexpr QueryKind amdgpuClientsQuery{.name = "fdinfo", .shortestPeriod = std::chrono::seconds(1), .weight = 3};
constexpr Nanoseconds longestQuietPause = std::chrono::seconds(4);

CounterUpdates counterUpdatesOf(const FileRoot& root, const DrmDevice& device)
{
    if (device.info.driver == "amdgpu") { // It includes running jobs, and adds up rings without giving their number.
        return CounterUpdates::Continuous;
    }
    if (device.info.driver != "xe") {
        return CounterUpdates::Unknown;
    }
    // Before Linux 6.15 (617d824c5323), xe counts a context's cycles only when the context is switched out.
    const std::string release = root.readTrimmed("/proc/sys/kernel/osrelease").valueOr("");
    const auto parts = split(std::string_view(release).substr(0, release.find('-')), '.');
    const auto number = [&](std::size_t index) {
        return index < parts.size() ? parseNumber<int>(parts[index]).value_or(0) : 0;
    };
    return std::pair(number(0), number(1)) < std::pair(6, 15) ? CounterUpdates::InLumps : CounterUpdates::Unknown;
}

void logLumps(const DrmDevice& device)
{
    log::info(fmt::format("GPU {}: {} adds engine time in lumps, so utilization is given from one lump to the next",
                          device.info.id, device.info.driver));
}

/// panfrost and panthor count no engine time until root switches their profiling on.
bool isProfilingOff(const FileRoot& root, const DrmDevice& device)
{
    return device.hasProfilingSwitch && root.readTrimmed(device.folder + "/profiling").valueOr("") == "0";
}

Reading sumOf(const DeviceGpuUsage& usage, Reading ProcessGpuUsage::* figure, const Reading& whenUnused)
{
    std::optional<double> sum;
    for (const auto& [id, process] : usage.processes) {
        if (const auto value = (process.*figure).value()) {
            sum = sum.value_or(0) + *value;
        }
    }
    if (sum) {
        return {*sum, Qualifier::LowerBound};
    }
    return usage.processes.empty() ? whenUnused : usage.processes.begin()->second.*figure;
}

} // namespace

ProcessPoller::ProcessPoller(const Machine& machine, const DrmDevice& device)
    : machine_(machine), device_(device), tracker_(counterUpdatesOf(machine.root, device)), rocm_(machine.root, device)
{
    if (tracker_.updates() == CounterUpdates::InLumps) {
        logLumps(device);
    }
}

void ProcessPoller::forget()
{
    tracker_ = UsageTracker(tracker_.updates());
    polled_.reset();
    lastPause_ = {};
    skipped_ = false;
}

std::optional<Nanoseconds> ProcessPoller::read(ClientFinder& finder, QueryPacer& pacer, bool quiet,
                                               ClientReadings& clients)
{
    // A series is stale after about two of its periods, so the pause grows in smaller steps than that.
    if (quiet && polled_ && machine_.clock->monotonic() - *polled_ < std::min(lastPause_ * 5 / 4, longestQuietPause)) {
        return std::nullopt;
    }
    return pacer.run(device_.info.id, device_.info.driver == "amdgpu" ? amdgpuClientsQuery : clientsQuery,
                     [&] { clients = readClients(machine_, device_, finder.holders()); });
}

std::optional<ProcessTotals> ProcessPoller::poll(ClientFinder& finder, QueryPacer& pacer, const Tick& tick,
                                                 const std::optional<Gap>& untouched, bool quiet, Batch& batch)
{
    ClientReadings clients;
    std::optional<Nanoseconds> period = Nanoseconds{};
    if (untouched) {
        clients = skipClients(machine_, device_, finder.holders(), *untouched);
    } else {
        period = read(finder, pacer, quiet, clients);
    }
    if (!period) {
        skipped_ = true;
        return std::nullopt;
    }
    const Nanoseconds now = machine_.clock->monotonic();
    lastPause_ = now - polled_.value_or(now);
    period = std::max(*period, std::exchange(skipped_, false) ? lastPause_ : Nanoseconds{});
    polled_ = tick.baseline ? std::nullopt : std::optional(now);

    DeviceGpuUsage usage = usageOf(clients, finder.anyDenied());
    const std::set<TaskId> usingRocm =
        untouched ? std::set<TaskId>() : rocm_.merge(finder.holders(), clients, usage, batch.events);
    std::erase_if(engines_, [&](const auto& entry) { return !clients.owners.contains(entry.first); });
    for (const auto& [id, process] : clients.owners) {
        add(process, usage.processes.at(id), {(usingRocm.contains(id) ? fromKfd : fromFdinfo).name, *period}, batch);
    }
    for (const WatchedProcess& watched : tick.watched) {
        const ProcessInfo* process = finder.denied(watched.id);
        if (process != nullptr && !clients.owners.contains(watched.id)) {
            add(*process, ProcessGpuUsage::unknown(deniedDescriptorsGap()), {fromFdinfo.name, *period}, batch);
        }
    }
    if (untouched) {
        return ProcessTotals{*untouched, *untouched, *untouched, false, *period};
    }
    // The KFD lists every process of a partition, whoever's it is.
    const Reading unused = device_.partition ? Reading(0, Qualifier::LowerBound)
                                             : Gap{GapReason::Unsupported, "no visible process has the GPU open"};
    return ProcessTotals{usage.utilization,
                         sumOf(usage, &ProcessGpuUsage::deviceMemory, unused),
                         sumOf(usage, &ProcessGpuUsage::systemMemory, unused),
                         usage.working || !usingRocm.empty(),
                         *period,
                         usage.timing,
                         !usingRocm.empty()};
}

DeviceGpuUsage ProcessPoller::usageOf(const ClientReadings& clients, bool anyDenied)
{
    const CounterUpdates updates = tracker_.updates();
    DeviceGpuUsage usage = tracker_.advance(clients.samples);
    if (tracker_.updates() != updates) {
        logLumps(device_);
    }
    if (clients.samples.empty() && !clients.unread.empty()) {
        usage.utilization = clients.unread.begin()->second;
    } else if (clients.samples.empty() && anyDenied) {
        usage.utilization = Gap{GapReason::Denied, "no process that this user may inspect has the GPU open",
                                "Record as root to include every user's processes."};
    }
    if (!clients.samples.empty() && isProfilingOff(machine_.root, device_)) {
        usage.utilization = profilingOffGap(device_);
        usage.timing = {};
        for (auto& [id, process] : usage.processes) {
            process.utilization = usage.utilization;
            process.engines.clear();
            process.timing = {};
        }
    }
    for (const auto& [id, gap] : clients.unread) {
        usage.processes.try_emplace(id, ProcessGpuUsage::unknown(gap));
    }
    return usage;
}

void ProcessPoller::add(const ProcessInfo& process, const ProcessGpuUsage& usage, Method method, Batch& batch)
{
    Subject subject{.device = device_.info.id, .process = process.id};
    batch.processes.push_back(process);
    const Method fdinfo{fromFdinfo.name, method.period};
    batch.add("process.gpu.memory", subject, usage.deviceMemory, method);
    batch.add("process.gpu.memory.system", subject, usage.systemMemory, fdinfo);
    if (device_.info.driver == "amdgpu") {
        batch.add("process.gpu.memory.evicted", subject, usage.evictedMemory, fdinfo);
    }
    if (usage.timing.held) {
        return;
    }
    method.period = std::max(method.period, usage.timing.span);
    batch.add("process.gpu.utilization", subject, usage.utilization, method);

    std::set<std::string>& names = engines_[process.id];
    for (const auto& [name, share] : usage.engines) {
        names.insert(name);
    }
    const Qualifier qualifier =
        usage.utilization.qualifier() == Qualifier::Approximate ? Qualifier::Approximate : Qualifier::None;
    for (const std::string& name : names) {
        subject.part = name;
        const auto found = usage.engines.find(name);
        const Gap* cause = usage.utilization.gap();
        batch.add("process.gpu.engine.utilization", subject,
                  found != usage.engines.end() ? Reading(found->second, qualifier)
                  : cause != nullptr           ? *cause
                                               : firstReadingGap(),
                  {fromFdinfo.name, method.period});
    }
}

} // namespace loadline
