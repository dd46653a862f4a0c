// What this source learns from /proc and /sys on Linux.
#include "core/collect/nvidia/gpu_holders.h"
#include "core/collect/nvidia/host_memory.h"
#include "core/collect/nvidia/jetson.h"
#include "core/collect/nvidia/pci_cards.h"
#include "core/collect/nvidia/pid_proof.h"
#include "core/collect/nvidia/system_terms.h"
#include "core/collect/process/identify.h"
#include "core/platform/perf/gpu_adapters.h"

namespace loadline::nvidia {

const SystemTerms systemTerms{
    // Drivers from before Windows' DCH packaging have it in the second place.
    .libraryFiles = {"nvml.dll", R"(NVIDIA Corporation\NVSMI\nvml.dll)"},
    .processList = "Windows",
    .ifAbsent =
        "Install the driver from NVIDIA. Loadline loads nvml.dll only from System32 or the driver's NVSMI folder.",
    .ifDenied = "Run Loadline as an administrator.",
    .ifNotLoaded = "See that the GPU is enabled in Device Manager; if it is, reinstall the driver.",
    .ifLost = "Look for nvlddmkm in the System event log, then restart Windows.",
    .ifResetNeeded = "Restart Windows.",
    .ifFailing = "See whether nvidia-smi works, and look for nvlddmkm in the System event log.",
};

std::vector<PciCard> findPciCards(const FileRoot& /*root*/)
{
    std::vector<PciCard> cards;
    for (const GpuAdapter& adapter : findGpuAdapters()) {
        if (adapter.isNvidia()) {
            cards.push_back({adapter.pciAddress, adapter.driver == "nvlddmkm" ? "nvidia" : adapter.driver});
        }
    }
    return cards;
}

bool isAsleep(const FileRoot& /*root*/, const std::string& /*pciAddress*/)
{
    return false;
}

bool maySleep(const FileRoot& /*root*/, const std::string& /*pciAddress*/)
{
    return false;
}

bool inInitialPidNamespace(const FileRoot& /*root*/)
{
    return true;
}

std::optional<ProcessInfo> provenProcess(const FileRoot& root, Pid reported)
{
    return identifyProcess(root, reported);
}

bool isForeign(const FileRoot& /*root*/, Pid /*reported*/)
{
    return false;
}

std::vector<GpuHolder> findGpuHolders(const FileRoot& /*root*/, const std::vector<const nvml::Device*>& /*devices*/)
{
    return {};
}

std::optional<JetsonGpu> findJetsonGpu(const FileRoot& /*root*/)
{
    return std::nullopt;
}

Reading readJetsonLoad(const FileRoot& /*root*/, const std::string& /*loadFile*/)
{
    return Gap{GapReason::Unsupported, "Windows has no sysfs", {}};
}

MemorySizes hostMemory(const FileRoot& /*root*/)
{
    const Gap gap{GapReason::Unsupported, "memory that a GPU shares with the host is not read on Windows", {}};
    return {gap, gap, gap, gap};
}

bool sharesHostMemory(const FileRoot& /*root*/, std::string_view /*name*/, const nvml::Answer<nvml::Memory>& /*memory*/)
{
    return false;
}

} // namespace loadline::nvidia
