#include "core/collect/nvidia/nvidia_collector.h"

#include "core/collect/nvidia/diagnosis.h"
#include "core/collect/nvidia/driver.h"
#include "core/collect/nvidia/gpu_users.h"
#include "core/collect/nvidia/jetson.h"
#include "core/collect/nvidia/pid_proof.h"
#include "core/collect/nvidia/system_terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace nvidia {
namespace {

class NvidiaCollector final : public Collector {
public:
    NvidiaCollector(const Machine& machine, std::vector<std::string> libraryFiles, std::shared_ptr<QueryBudget> budget)
        : machine_(machine),
          inContainer_(!inInitialPidNamespace(machine.root)),
          driver_(machine, std::move(libraryFiles)),
          pacer_(machine.clock, std::move(budget)),
          users_(machine, inContainer_)
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        driver_.refresh();
        if (!std::exchange(started_, true)) {
            findJetson();
        }
        pacer_.beginTick(tick.interval);
        if (tick.baseline) {
            restartReadings();
        }
        findInstances(tick);
        const std::vector<Target> targets = chooseTargets(tick, batch);
        readProcesses(tick, targets, batch);
        for (const Target& target : targets) {
            readLoad(target, batch);
        }
        readExtras(tick, targets, batch);
        reportEvents(tick, targets, batch);
        reportStatuses(targets, batch);
        if (tick.baseline) {
            pacer_.restart();
        }
        if (std::ranges::any_of(targets,
                                [](const Target& target) { return target.gpu->driverWentAway() && target.linked(); })) {
            driver_.restart();
        }
    }

private:
    /// A GPU or MIG instance that the user wants read on this tick.
    struct Target {
        const DeviceInfo* info;
        Gpu* gpu;
        Access access;

        bool linked() const { return std::holds_alternative<Link>(access); }
    };

    static bool isSkipped(const Tick& tick, const std::string& uuid)
    {
        return std::ranges::count(tick.skippedDevices, uuid) > 0;
    }

    void restartReadings()
    {
        pacer_.restart();
        for (auto& entry : gpus_) {
            entry.second.forgetSamples();
        }
    }

    void findInstances(const Tick& tick)
    {
        std::set<std::string> wholes;
        for (const auto& [uuid, device] : driver_.devices()) {
            if (!isSkipped(tick, uuid)) {
                wholes.insert(device.info.parent.empty() ? uuid : device.info.parent);
            }
        }
        for (const std::string& uuid : wholes) {
            pacer_.run(uuid, kindOf(Query::Instances), [&] { driver_.findInstances(driver_.devices().at(uuid)); });
        }
    }

    void findJetson()
    {
        const auto found = findJetsonGpu(machine_.root);
        if (!found) {
            return;
        }
        log::info("NVIDIA: a Jetson's load is read from " + found->loadFile);
        jetsonLoadFile_ = found->loadFile;
        if (std::ranges::none_of(driver_.devices(), [](const auto& entry) { return entry.second.info.sharedMemory; })) {
            jetson_ = nvml::Device{.info = found->info};
        }
    }

    /// Every GPU and instance. A Jetson's keeps its identity if NVML comes to list it later.
    std::vector<const nvml::Device*> devices() const
    {
        std::vector<const nvml::Device*> all;
        for (const auto& [uuid, device] : driver_.devices()) {
            if (!jetson_ || !device.info.sharedMemory) {
                all.push_back(&device);
            }
        }
        if (jetson_) {
            all.push_back(&*jetson_);
        }
        return all;
    }

    std::vector<Target> chooseTargets(const Tick& tick, Batch& batch)
    {
        std::vector<Target> targets;
        for (const nvml::Device* device : devices()) {
            const DeviceInfo& info = device->info;
            batch.devices.push_back(info);
            Gpu& gpu = gpus_.try_emplace(info.id, info.id, info.sharedMemory ? jetsonLoadFile_ : "").first->second;
            if (isSkipped(tick, info.id)) {
                gpu.forgetSamples();
                driver_.observe(info, true, false); // Or being left out would keep it awake, and block its reset.
            } else if (jetson_ && device == &*jetson_) {
                targets.push_back(
                    {&info, &gpu, Gap{GapReason::Unsupported, "this Jetson's driver reports only the GPU's load", ""}});
            } else {
                targets.push_back({&info, &gpu, driver_.access(*device)});
            }
        }
        return targets;
    }

    static void add(const Target& target, Figures figures, Method method, Batch& batch)
    {
        for (Figure& figure : figures) {
            batch.add(figure.metric, {.device = target.info->id, .part = std::string(figure.part)},
                      std::move(figure.reading), method);
        }
    }

    /// If the query was due, returns the period that its figures stand for.
    std::optional<Nanoseconds> record(const Target& target, Query query, Batch& batch, const auto& read)
    {
        Figures figures;
        const auto period = pacer_.run(target.info->id, kindOf(query), [&] { figures = read(); });
        const bool fromSysfs = query == Query::Load && target.info->sharedMemory && !jetsonLoadFile_.empty();
        const std::string_view method = fromSysfs ? "sysfs" : query == Query::Activity ? "NVML GPM" : "NVML";
        add(target, std::move(figures), {method, period.value_or(Nanoseconds{})}, batch);
        return period;
    }

    /// The driver says only that utilization is not supported, which would puzzle the owner of such a GPU.
    void explainMig(const DeviceInfo& info, Figures& figures) const
    {
        static const Reading mig = Gap{
            GapReason::Unsupported, "with MIG on, utilization is measured only for instances, on Hopper or newer", ""};
        const auto isInstance = [&](const auto& entry) { return entry.second.info.parent == info.id; };
        if (info.parent.empty() && std::ranges::none_of(driver_.devices(), isInstance)) {
            return;
        }
        for (auto& figure : figures) {
            const Gap* gap = figure.reading.gap();
            if (figure.metric == "gpu.utilization" && gap != nullptr && gap->reason == GapReason::Unsupported) {
                figure.reading = mig;
            }
        }
    }

    void readLoad(const Target& target, Batch& batch)
    {
        const auto read = record(target, Query::Load, batch, [&] {
            Figures figures = target.gpu->readLoad(*target.info, target.access, machine_.root);
            explainMig(*target.info, figures);
            return figures;
        });
        if (!read || !target.linked()) {
            return;
        }
        if (const auto loss = target.gpu->loss()) {
            driver_.release(*target.info, *loss);
        } else {
            driver_.observe(*target.info, target.gpu->idle(), target.gpu->inUse());
        }
    }

    void readExtras(const Tick& tick, const std::vector<Target>& targets, Batch& batch)
    {
        // The sensors have the limit that the power is checked against.
        for (const Query query : {Query::Activity, Query::Sensors, Query::Power, Query::Pcie}) {
            for (const Target& target : targets) {
                // Only activity needs a first sample, and an instance has no sensors of its own.
                if (query != Query::Activity && (tick.baseline || !target.info->parent.empty())) {
                    continue;
                }
                const auto period = record(target, query, batch, [&] {
                    return target.gpu->readExtras(query, target.access, machine_.clock->monotonic());
                });
                if (query == Query::Sensors) {
                    readThrottling(target, period, batch);
                }
            }
        }
    }

    /// The series keeps the sensors' pace, whether or not the driver had to be asked.
    void readThrottling(const Target& target, std::optional<Nanoseconds> sensorPeriod, Batch& batch)
    {
        if (target.gpu->needsThrottleReasons(target.access)) {
            pacer_.run(target.info->id, kindOf(Query::Throttling),
                       [&] { target.gpu->readThrottleReasons(std::get<Link>(target.access)); });
        }
        if (sensorPeriod) {
            add(target, target.gpu->takeThrottling(target.access), {"NVML", *sensorPeriod}, batch);
        }
    }

    void readProcesses(const Tick& tick, const std::vector<Target>& targets, Batch& batch)
    {
        std::map<std::string, Nanoseconds> periods;
        for (const Target& target : targets) {
            // A GPU lists its instances' processes too, and they must count once.
            const auto isPart = [&](const Target& other) {
                return other.info->parent == target.info->id && !driver_.hasVanished(other.info->id);
            };
            const ProcessList::Context context{machine_.clock->monotonic(), inContainer_, target.info->sharedMemory};
            if (!tick.gpuProcesses || driver_.hasVanished(target.info->id) || std::ranges::any_of(targets, isPart)) {
                target.gpu->forgetProcesses();
            } else if (const auto period = pacer_.run(target.info->id, kindOf(Query::Processes),
                                                      [&] { target.gpu->readProcesses(target.access, context); })) {
                periods.emplace(target.info->id, *period);
            }
            if (tick.baseline) {
                target.gpu->forgetSamples();
            }
        }
        if (periods.empty()) {
            return;
        }
        const std::vector<GpuUsers::Listing> all = listings();
        users_.update(all, batch);
        for (const GpuUsers::Listing& listing : all) {
            if (const auto period = periods.find(listing.device->info.id); period != periods.end()) {
                reportProcesses(tick, listing, {"NVML", period->second}, batch);
            }
        }
    }

    /// The last list of a skipped GPU counts too: not looking at a process is no sign that it has ended.
    std::vector<GpuUsers::Listing> listings() const
    {
        std::vector<GpuUsers::Listing> all;
        for (const nvml::Device* device : devices()) {
            const ProcessList& list = gpus_.at(device->info.id).list();
            const auto& problem = list.problem();
            const bool refused =
                problem && (problem->reason == GapReason::Unsupported || problem->reason == GapReason::Denied);
            auto& listing = all.emplace_back(GpuUsers::Listing{device, {}, list.hidesWork() || refused});
            for (const auto& entry : list.processes()) {
                listing.pids.insert(entry.first);
            }
        }
        return all;
    }

    void reportProcesses(const Tick& tick, const GpuUsers::Listing& listing, Method method, Batch& batch) const
    {
        const std::string& uuid = listing.device->info.id;
        const ProcessList& list = gpus_.at(uuid).list();
        for (const auto& [pid, usage] : list.processes()) {
            const auto match = users_.find(pid);
            if (!match) {
                continue;
            }
            const auto qualified = [&](const Reading& reading) {
                const bool guessed = match->byElimination && reading.value() && reading.qualifier() == Qualifier::None;
                return guessed ? Reading(*reading.value(), Qualifier::Approximate) : reading;
            };
            batch.add("process.gpu.memory", {uuid, match->process}, qualified(usage.memory), method);
            batch.add("process.gpu.utilization", {uuid, match->process}, qualified(usage.shares.sm), method);
            batch.add("process.gpu.engine.utilization", {uuid, match->process, {}, "encoder"},
                      qualified(usage.shares.encoder), method);
            batch.add("process.gpu.engine.utilization", {uuid, match->process, {}, "decoder"},
                      qualified(usage.shares.decoder), method);
        }
        // These gaps tell the findings that the GPU is the job's.
        for (const TaskId process : users_.unmatchedOn(listing)) {
            if (std::ranges::find(tick.watched, process, &WatchedProcess::id) != tick.watched.end()) {
                const Reading gap = list.problem().value_or(holderUnmatched());
                batch.add("process.gpu.memory", {uuid, process}, gap, method);
                batch.add("process.gpu.utilization", {uuid, process}, gap, method);
            }
        }
    }

    void reportEvents(const Tick& tick, const std::vector<Target>& targets, Batch& batch)
    {
        if (std::ranges::any_of(targets, &Target::linked)) {
            pacer_.run({}, kindOf(Query::Errors), [&] { driver_.listenForErrors(); });
        }
        for (Event& event : driver_.takeEvents()) {
            if (!isSkipped(tick, event.device)) {
                batch.events.push_back(std::move(event));
            }
        }
    }

    void reportStatuses(const std::vector<Target>& targets, Batch& batch) const
    {
        const auto known = devices();
        // On a Jetson, NVML's failure to start need not mean that there is another GPU.
        const auto unidentified = jetson_ && known.size() == 1 ? std::vector<Gap>() : driver_.unidentified();
        if (known.empty() && unidentified.empty()) {
            batch.statuses.push_back(SourceStatus::from("nvidia", driver_.absence()));
            batch.statuses.push_back(SourceStatus::from("gpu-process", driver_.absence()));
            batch.idle = true;
            return;
        }
        if (!unidentified.empty()) {
            // With no UUID there is no series of the GPU's own to carry the reason into a recording.
            batch.add("gpu.utilization", {}, unidentified.front(), {"NVML"});
        }
        Verdict figures;
        Verdict processes;
        std::optional<Gap> doubt = users_.namingProblem();
        for (const Target& target : targets) {
            if (!target.info->parent.empty() && driver_.hasVanished(target.info->id)) {
                continue; // Repartitioning is no fault.
            }
            figures.add(target.info->pciAddress, target.gpu->deviceProblem());
            const ProcessList& list = target.gpu->list();
            processes.add(target.info->pciAddress, list.problem() ? &*list.problem() : nullptr);
            if (!doubt && (list.samplesDiffer() || list.hidesWork())) {
                doubt = list.samplesDiffer() ? samplesUnmatched() : workHidden();
                doubt->reason = GapReason::Partial;
            }
        }
        for (const Gap& gap : unidentified) {
            figures.add({}, &gap);
            processes.add({}, &gap);
        }
        const std::string driver = known.empty() ? "" : known.front()->info.driver;
        const auto count =
            std::ranges::count_if(known, [](const nvml::Device* device) { return device->info.parent.empty(); });
        batch.statuses.push_back(
            figures.status("nvidia", fmt::format("{} GPU{}, driver {}", count, count == 1 ? "" : "s", driver)));
        const SourceStatus lists = processes.status("gpu-process", "NVIDIA processes from NVML");
        batch.statuses.push_back(doubt && !lists.problem ? SourceStatus::from("gpu-process", *doubt) : lists);
    }

    Machine machine_;
    bool inContainer_;
    bool started_ = false;
    Driver driver_;
    QueryPacer pacer_;
    std::map<std::string, Gpu> gpus_; ///< By UUID.
    GpuUsers users_;
    std::string jetsonLoadFile_;
    std::optional<nvml::Device> jetson_; ///< Where NVML does not list its GPU.
};

} // namespace
} // namespace nvidia

std::unique_ptr<Collector> makeNvidiaCollector(const Machine& machine, std::shared_ptr<QueryBudget> budget)
{
    const auto& files = nvidia::systemTerms.libraryFiles;
    return makeNvidiaCollectorFrom({files.begin(), files.end()}, machine, std::move(budget));
}

std::unique_ptr<Collector> makeNvidiaCollectorFrom(std::vector<std::string> libraryFiles, const Machine& machine,
                                                   std::shared_ptr<QueryBudget> budget)
{
    return std::make_unique<nvidia::NvidiaCollector>(machine, std::move(libraryFiles), std::move(budget));
}

} // namespace loadline
