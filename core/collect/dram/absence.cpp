#include "core/collect/dram/absence.h"

#include "core/collect/dram/cpu_model.h"
#include "core/collect/pmu.h"

#include <algorithm>

namespace loadline {
namespace {

/// Only x86 has a processor flag for it; elsewhere the firmware's product name tells.
bool isVirtual(const FileRoot& root, const CpuModel& cpu)
{
    const std::string product = root.read("/sys/class/dmi/id/product_name").valueOr("");
    return cpu.underHypervisor || root.exists("/sys/hypervisor/type") ||
           (cpu.vendor == CpuModel::Vendor::Other && product.find("Virtual") != std::string::npos);
}

} // namespace

Gap explainMissingCounters(const FileRoot& root)
{
    const CpuModel cpu = readCpuModel(root);
    if (isVirtual(root, cpu)) {
        return {GapReason::Unsupported, "this virtual machine has no memory-controller counters",
                "Measure on its host, or on a bare-metal instance."};
    }
    const std::vector<std::string> pmus = root.list(pmuFolder).valueOr({});
    const auto has = [&](std::string_view prefix) {
        return std::ranges::any_of(pmus, [&](const std::string& name) { return name.starts_with(prefix); });
    };
    Gap gap{GapReason::Unsupported, "this machine has no memory-controller counters that Loadline knows", {}};
    if (has("amd_df")) {
        gap.detail = "the kernel offers no usable DRAM events for this AMD processor";
        gap.remedy = "Linux 6.7 and later have the amd_umc counters of Zen 4 and later.";
    } else if (cpu.vendor == CpuModel::Vendor::Amd) {
        gap.detail = "the kernel shows no amd_umc or amd_df counters";
        gap.remedy = "Run \"sudo modprobe amd_uncore\".";
    } else if (has("uncore_")) {
        gap.detail = "the kernel describes no usable events for this memory controller";
        gap.remedy = "A newer kernel may know it.";
    } else if (cpu.vendor == CpuModel::Vendor::Intel) {
        gap.detail = "the kernel shows no uncore_imc counters";
        gap.remedy = "Run \"sudo modprobe intel_uncore\", or try a newer kernel.";
    } else if (root.readTrimmed("/sys/devices/soc0/soc_id").valueOr("") == "jep106:036b:0241") { // NVIDIA Grace.
        gap.detail = "the kernel shows no nvidia_scf_pmu counters";
        gap.remedy = "Run \"sudo modprobe arm_cspmu_module\".";
    }
    if (cpu.monitorsBandwidth) {
        gap.remedy += gap.remedy.empty() ? "" : " ";
        gap.remedy += "For a total alone, run \"sudo mount -t resctrl resctrl /sys/fs/resctrl\".";
    }
    return gap;
}

} // namespace loadline
