#include "app/cli/doctor.h"

#include "app/cli/dram_sudo.h"
#include "app/cli/json.h"
#include "app/cli/program.h"
#include "core/model/text.h"
#include "core/platform/system/os.h"
#include "core/sampling/sampler.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr int diagnosisJsonVersion = 1;

std::string_view statusOf(const SourceStatus& source)
{
    return source.problem ? nameOf(*source.problem) : "ok";
}

std::string sourceLine(std::string_view id, std::string_view status, std::string_view text)
{
    return fmt::format("  {:<12} {:<12} {}\n", id, status, printable(text));
}

std::string deviceLines(const DeviceInfo& device, const std::vector<DeviceInfo>& all)
{
    std::string addresses = device.id;
    if (!device.pciAddress.empty() && device.pciAddress != device.id) {
        addresses += "  " + device.pciAddress;
    }
    const auto parent = std::ranges::find(all, device.parent, &DeviceInfo::id);
    const std::string number = parent == all.end() ? fmt::format("  {:<2} ", device.index)
                                                   : fmt::format("     {}.{}  ", parent->index, device.index);
    return fmt::format("{}{} ({}{})\n{}{}\n", number, printable(device.name), printable(device.driver),
                       device.sharedMemory ? ", shared memory" : "", std::string(number.size(), ' '),
                       printable(addresses));
}

/// What the machine does not tell is left out.
std::string topologyLines(const Recording& recording)
{
    std::string text;
    const auto add = [&](int count, std::string_view noun) {
        if (count > 0) {
            text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", count, noun, count == 1 ? "" : "s");
        }
    };
    add(recording.logicalCpus, "logical CPU");
    add(recording.topology.cores, "core");
    add(recording.topology.packages, "package");
    add(recording.topology.numaNodes, "NUMA node");
    return text.empty() ? "" : fmt::format("\n\nTopology\n  {}", text);
}

nlohmann::ordered_json topologyJson(const Recording& recording)
{
    const auto known = [](int count) { return count > 0 ? Json(count) : Json(); };
    return {{"logical_cpus", known(recording.logicalCpus)},
            {"cores", known(recording.topology.cores)},
            {"packages", known(recording.topology.packages)},
            {"numa_nodes", known(recording.topology.numaNodes)}};
}

} // namespace

Diagnosis diagnose(const Options& options, bool measure, std::string logPath)
{
    const DramSudo sudo;
    sudo.authorise(options);
    // Before the sampler, whose own counters would have to take turns with these.
    const auto dram = measure ? std::optional(measureDram(*sudo.dramCollector(options.machine))) : std::nullopt;
    Sampler sampler(options.machine, {}, sudo.collectors());
    sampler.start(driverTimeout);
    return {sampler.recording(), sampler.sources(), sampler.devices(), std::move(logPath), dram};
}

bool isStartingGpuDriver(const SourceStatus& source)
{
    return (source.id == "nvidia" || source.id == "drm") && source.problem == GapReason::Late;
}

std::string diagnosisText(const Diagnosis& diagnosis)
{
    const Recording& recording = diagnosis.recording;
    std::string text = printable(fmt::format("{} on {}", recording.recorder, recording.host));
    text += recording.kernel.empty() ? "" : fmt::format(" ({})", printable(recording.kernel));
    text += topologyLines(recording) + "\n\nSources\n";
    for (const SourceStatus& source : diagnosis.sources) {
        text += sourceLine(source.id, statusOf(source), source.detail);
        if (!source.remedy.empty()) {
            text += sourceLine("", "", source.remedy);
        }
    }
    text += "\nDevices\n";
    if (std::ranges::any_of(diagnosis.sources, isStartingGpuDriver)) {
        text += "  A GPU driver is still starting, so its GPUs are not listed.\n";
    } else if (diagnosis.devices.empty()) {
        text += "  No GPU was found.\n";
    }
    for (const DeviceInfo& device : diagnosis.devices) {
        text += deviceLines(device, diagnosis.devices);
    }
    text += diagnosis.dram ? dramMeasurementText(*diagnosis.dram) : "";
    const std::string noLog =
        fmt::format("None can be written. Set {} to a folder of yours.", onWindows ? "LOCALAPPDATA" : "XDG_STATE_HOME");
    return text + fmt::format("\nLog\n  {}\n", diagnosis.logPath.empty() ? noLog : printable(diagnosis.logPath));
}

std::string diagnosisJson(const Diagnosis& diagnosis)
{
    Json sources = Json::array();
    for (const SourceStatus& source : diagnosis.sources) {
        sources.push_back(
            {{"id", source.id}, {"status", statusOf(source)}, {"detail", source.detail}, {"remedy", source.remedy}});
    }
    Json devices = Json::array();
    for (const DeviceInfo& device : diagnosis.devices) {
        devices.push_back({{"index", device.index},
                           {"id", device.id},
                           {"name", device.name},
                           {"driver", device.driver},
                           {"pci_address", device.pciAddress},
                           {"parent", device.parent.empty() ? Json() : Json(device.parent)},
                           {"shared_memory", device.sharedMemory}});
    }
    Json document{{"version", diagnosisJsonVersion},
                  {"sources", sources},
                  {"devices", devices},
                  {"topology", topologyJson(diagnosis.recording)},
                  {"log", diagnosis.logPath.empty() ? Json() : Json(diagnosis.logPath)}};
    if (diagnosis.dram) {
        document["dram_measurement"] = dramMeasurementJson(*diagnosis.dram);
    }
    return jsonText(document);
}

} // namespace loadline
