#include "core/collect/dram/cpu_model.h"

#include "core/model/text.h"

#include <algorithm>

namespace loadline {

CpuModel readCpuModel(const FileRoot& root)
{
    const std::string text = root.read("/proc/cpuinfo").valueOr("");
    CpuModel cpu;
    for (const std::string_view line : split(std::string_view(text).substr(0, text.find("\n\n")), '\n')) {
        const auto colon = line.find(':');
        const std::string_view key = trimmed(line.substr(0, colon));
        const std::string_view value = trimmed(line.substr(colon + 1));
        if (key == "vendor_id" && value == "GenuineIntel") {
            cpu.vendor = CpuModel::Vendor::Intel;
        } else if (key == "vendor_id" && value == "AuthenticAMD") {
            cpu.vendor = CpuModel::Vendor::Amd;
        } else if (key == "cpu family") {
            cpu.family = parseNumber<int>(value).value_or(0);
        } else if (key == "model") {
            cpu.model = parseNumber<int>(value).value_or(0);
        } else if (key == "model name") {
            cpu.name = value;
        } else if (key == "flags") {
            const auto flags = split(value, ' ');
            cpu.underHypervisor = std::ranges::count(flags, std::string_view("hypervisor")) > 0;
            cpu.monitorsBandwidth = std::ranges::count(flags, std::string_view("cqm_mbm_total")) > 0;
        }
    }
    return cpu;
}

} // namespace loadline
