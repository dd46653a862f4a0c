#include "core/collect/drm/client_reader.h"

#include "core/collect/drm/drm_report.h"
#include "core/collect/process/identify.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace loadline {
namespace {

/// These open the GPU for a compositor, or store its descriptors, and keep a copy.
bool holdsForOthers(const ProcessInfo& process)
{
    return process.id.id == 1 || process.name == "systemd-logind" || process.name == "elogind" ||
           process.name == "seatd";
}

/// False if the process has exited or its PID has been reused since the scan. Follows a change of name.
bool confirm(const FileRoot& root, ScannedProcess& process)
{
    auto live = identifyProcess(root, process.info.id.id);
    if (!live || live->id != process.info.id) {
        process = {};
        return false;
    }
    process.info = std::move(*live);
    return true;
}

class DeviceReader {
public:
    DeviceReader(const Machine& machine, const DrmDevice& device) : machine_(machine), device_(device) {}

    void read(ScannedProcess& process)
    {
        const auto wanted = [&](const GpuDescriptor& descriptor) {
            return descriptor.device == device_.info.id && !seen_.contains(descriptor.client);
        };
        if (std::ranges::none_of(process.descriptors, wanted) || !confirm(machine_.root, process)) {
            return;
        }
        std::vector<GpuDescriptor> open;
        for (GpuDescriptor& descriptor : process.descriptors) {
            if (!wanted(descriptor) || readDescriptor(process, descriptor)) {
                open.push_back(std::move(descriptor));
            } else {
                process.stale = true;
            }
        }
        process.descriptors = std::move(open);
    }

    ClientReadings take() { return std::move(readings_); }

private:
    /// False if the descriptor is no longer open on this device.
    bool readDescriptor(const ScannedProcess& process, GpuDescriptor& descriptor)
    {
        const auto text = machine_.root.read(fmt::format("{}/fdinfo/{}", process.folder, descriptor.number));
        const Nanoseconds time = machine_.clock->monotonic();
        if (!text) {
            if (isAbsence(text.error())) {
                return false;
            }
            log::fault(
                fmt::format("GPU {}: cannot read a client's fdinfo: {}", device_.info.id, text.error().message()));
            addGap(process, isDenial(text.error())
                                ? deniedDescriptorsGap()
                                : Gap{GapReason::Failed, "cannot read fdinfo: " + text.error().message()});
            return true;
        }
        auto client = parseDrmFdinfo(*text);
        if (!client) {
            if (!descriptor.client.empty()) { // It had keys before, so its number now belongs to another file.
                return false;
            }
            addGap(process, {GapReason::Unsupported, device_.info.driver + " reports no usage for its clients"});
            return true;
        }
        if (!client->pciAddress.empty() && client->pciAddress != device_.info.pciAddress) {
            return false;
        }
        descriptor.client =
            client->id ? std::to_string(*client->id) : fmt::format("{}/{}", process.info.id.id, descriptor.number);
        if (seen_.insert(descriptor.client).second) {
            readings_.samples.push_back({descriptor.client, process.info.id, time, std::move(*client)});
            readings_.owners.try_emplace(process.info.id, process.info);
        }
        return true;
    }

    void addGap(const ScannedProcess& process, const Gap& gap)
    {
        readings_.unread.try_emplace(process.info.id, gap);
        readings_.owners.try_emplace(process.info.id, process.info);
    }

    const Machine& machine_;
    const DrmDevice& device_;
    std::set<std::string> seen_;
    ClientReadings readings_;
};

} // namespace

ClientReadings readClients(const Machine& machine, const DrmDevice& device, std::vector<ScannedProcess*> holders)
{
    std::ranges::sort(holders, {}, [](const ScannedProcess* process) {
        return std::tuple(holdsForOthers(process->info), process->info.id.started, process->info.id.id);
    });
    DeviceReader reader(machine, device);
    for (ScannedProcess* process : holders) {
        reader.read(*process);
    }
    return reader.take();
}

ClientReadings skipClients(const Machine& machine, const DrmDevice& device, std::span<ScannedProcess* const> holders,
                           const Gap& gap)
{
    ClientReadings readings;
    for (ScannedProcess* process : holders) {
        const bool holdsDevice = std::ranges::count(process->descriptors, device.info.id, &GpuDescriptor::device) > 0;
        if (holdsDevice && !holdsForOthers(process->info) && confirm(machine.root, *process)) {
            readings.unread.emplace(process->info.id, gap);
            readings.owners.emplace(process->info.id, process->info);
        }
    }
    return readings;
}

} // namespace loadline
