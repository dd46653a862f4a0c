#include "app/cli/snapshot/redaction.h"

#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace loadline {
namespace {

using Globs = std::initializer_list<const char*>;

bool matchesAny(std::string_view text, Globs globs)
{
    return std::ranges::any_of(globs, [text = std::string(text)](const char* glob) { return globMatches(glob, text); });
}

std::string keepLines(std::string_view text, const auto& keep)
{
    std::string kept;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        if (keep(line)) {
            kept.append(line).append("\n");
        }
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return kept;
}

std::string keepMatching(std::string_view text, Globs wanted, Globs unwanted = {})
{
    return keepLines(text,
                     [&](std::string_view line) { return matchesAny(line, wanted) && !matchesAny(line, unwanted); });
}

/// The path below /proc/PID/ or /proc/PID/task/TID/, or none for any other path.
std::optional<std::string> belowTask(std::string_view path)
{
    const auto parts = split(path, '/');
    if (parts.size() < 2 || parts[0] != "proc" || (parts[1] != "self" && !parseNumber<int>(parts[1]))) {
        return std::nullopt;
    }
    std::string below;
    for (std::size_t index = parts.size() > 4 && parts[2] == "task" ? 4 : 2; index < parts.size(); ++index) {
        below.append(below.empty() ? "" : "/").append(parts[index]);
    }
    return below;
}

/// These describe hardware and drivers.
bool isOfHardware(std::string_view path)
{
    return matchesAny(path, {"/sys/*", "/proc/driver/nvidia*", "/proc/device-tree/*"}) &&
           !matchesAny(path, {"*serial*", "*uuid*", "*guid*", "*unique_id*", "*asset_tag*", "*/edid", "*/vpd",
                              "*/address", "*/chosen*", "*/net/*", "/sys/fs/cgroup*", "/sys/firmware/dmi/*",
                              "/sys/firmware/efi/*", "/sys/firmware/acpi/*"});
}

bool isGpuNode(std::string_view name)
{
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    return matchesAny(stem, {"nvidia", "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-modeset", "nvidia-caps",
                             "nvidia-caps/nvidia-cap", "nvhost*-gpu", "nvgpu", "nvgpu/igpu0/*", "nvmap", "dri",
                             "dri/card", "dri/renderD", "accel", "accel/accel", "kfd", "dxg"});
}

/// The session managers keep their names, by which the DRM collector knows that they only pass descriptors on.
std::optional<std::string> statWithoutName(std::string_view text)
{
    const auto open = text.find('(');
    const auto close = text.rfind(')');
    if (open == std::string_view::npos || close == std::string_view::npos || close < open) {
        return std::nullopt;
    }
    const std::string_view name = text.substr(open + 1, close - open - 1);
    const bool known = matchesAny(name, {"systemd-logind", "elogind", "seatd"});
    return fmt::format("{}({}){}", text.substr(0, open), known ? name : "process", text.substr(close + 1));
}

std::optional<std::string> taskFile(std::string_view name, std::string_view text)
{
    if (name == "stat") {
        return statWithoutName(text);
    }
    if (name == "status") {
        return keepMatching(text, {"State:*", "Tgid:*", "Pid:*", "PPid:*", "NStgid:*", "NSpid:*"});
    }
    if (name.starts_with("fdinfo/")) {
        return keepMatching(text, {"drm-*", "amd-*", "pasid:*"}, {"drm-client-name*"});
    }
    return std::nullopt;
}

/// The first processor in full, and where the others are.
std::string briefCpuInfo(std::string_view text)
{
    const std::size_t end = std::min(text.find("\n\n"), text.size());
    return keepMatching(text.substr(0, end), {"*"}, {"[Ss]erial*"}) +
           keepMatching(text.substr(std::min(end + 1, text.size())), {"", "processor*", "physical id*", "core id*"});
}

/// "Linux version 6.8.0 (user@host) (gcc ...)" names who built the kernel, and where.
std::string versionWithoutBuilder(std::string_view text)
{
    std::string kept;
    for (const std::string_view word : split(text, ' ')) {
        if (word.find('@') == std::string_view::npos) {
            kept.append(kept.empty() ? "" : " ").append(word);
        }
    }
    return kept;
}

/// Keeps SMBIOS's processors (type 4) and memory (16, 17, 19 and 20). Their serial numbers and asset tags are strings
/// (DMTF DSP0134), so only a memory device's slot, bank, maker and part number keep theirs.
std::string memoryTables(std::string_view table)
{
    constexpr std::size_t headerSize = 4;
    constexpr char memoryDevice = 17;
    constexpr std::string_view keptTypes = "\x04\x10\x11\x13\x14";
    constexpr std::string_view endOfStrings("\0\0", 2);
    std::string kept;
    while (table.size() >= headerSize) {
        const std::size_t length = static_cast<unsigned char>(table[1]);
        const auto end = table.find(endOfStrings, length);
        if (length < headerSize || end == std::string_view::npos) {
            break;
        }
        const std::string_view fields = table.substr(0, length);
        const auto isKept = [&](std::size_t number) {
            return fields[0] == memoryDevice &&
                   std::ranges::any_of(std::array{0x10U, 0x11U, 0x17U, 0x1aU}, [&](std::size_t offset) {
                       return offset < length && static_cast<unsigned char>(fields[offset]) == number;
                   });
        };
        if (keptTypes.find(fields[0]) != std::string_view::npos) {
            kept += fields;
            std::size_t number = 0;
            for (const std::string_view string : split(table.substr(length, end - length), '\0')) {
                kept.append(isKept(++number) ? string : "-").push_back('\0');
            }
            kept.append(number == 0 ? 2 : 1, '\0');
        }
        table.remove_prefix(end + endOfStrings.size());
    }
    return kept;
}

} // namespace

bool isDescriptorLink(std::string_view path)
{
    return belowTask(path).value_or("").starts_with("fd/");
}

std::optional<std::string> Redaction::content(std::string_view path, std::string_view text)
{
    constexpr int hexadecimal = 16;
    if (const auto name = belowTask(path)) {
        return taskFile(*name, text);
    }
    if (path == "/proc/cpuinfo") {
        return briefCpuInfo(text);
    }
    if (path == "/proc/version") {
        return versionWithoutBuilder(text);
    }
    if (path == "/run/udev/data/+dmi:id") {
        return keepMatching(text, {"E:MEMORY_*"}, {"*SERIAL*", "*ASSET*"});
    }
    if (path == "/sys/firmware/dmi/tables/DMI") {
        return memoryTables(text);
    }
    if (matchesAny(path, {"/usr/share/*/pci.ids", "/usr/share/*/amdgpu.ids"})) {
        // In pci.ids a vendor starts a line and its models are indented; in amdgpu.ids a model starts it.
        bool ofSeenVendor = false;
        return keepLines(text, [&](std::string_view line) {
            const bool model = line.starts_with('\t');
            const auto id = parseNumber<unsigned>(line.substr(model ? 1 : 0, 4), hexadecimal);
            const bool seen = id && pciIds_.contains(*id) && !line.starts_with("\t\t");
            ofSeenVendor = model || !id ? ofSeenVendor : seen;
            return seen && ofSeenVendor;
        });
    }
    if (isOfHardware(path)) {
        if (matchesAny(path, {"*/vendor", "*/device"}) && text.starts_with("0x")) {
            pciIds_.insert(parseNumber<unsigned>(text.substr(2), hexadecimal).value_or(0));
        }
        return std::string(text);
    }
    const bool harmless =
        matchesAny(path, {"/proc/meminfo", "/proc/sys/kernel/perf_event_paranoid", "/proc/sys/kernel/osrelease"});
    return harmless ? std::optional(std::string(text)) : std::nullopt;
}

std::optional<std::string> Redaction::linkTarget(std::string_view path, std::string_view target)
{
    if (isDescriptorLink(path)) {
        constexpr std::string_view folder = "/dev/";
        const auto start = target.rfind(folder); // A process in a chroot has a prefix.
        const bool gpu = start != std::string_view::npos && isGpuNode(target.substr(start + folder.size()));
        return std::string(gpu ? target.substr(start) : otherFile);
    }
    const bool harmless = path == "/proc/self" || belowTask(path).value_or("").starts_with("ns/") || isOfHardware(path);
    return harmless ? std::optional(std::string(target)) : std::nullopt;
}

std::optional<std::vector<std::string>> Redaction::listing(std::string_view path, std::vector<std::string> names)
{
    if (path == "/proc" || belowTask(path)) {
        std::erase_if(names, [](const std::string& name) { return !parseNumber<int>(name); });
    } else if (matchesAny(path, {"/dev", "/dev/*"})) {
        std::erase_if(names, [&](const std::string& name) {
            const auto parts = split(path, '/');
            return !isGpuNode(parts.size() == 1 ? name : fmt::format("{}/{}", parts.back(), name));
        });
    } else if (!isOfHardware(path)) {
        return std::nullopt;
    }
    return names;
}

std::string Redaction::alias(std::string_view path)
{
    constexpr std::string_view resctrl = "/sys/fs/resctrl/";
    if (!path.starts_with(resctrl)) {
        return std::string(path);
    }
    std::string aliased(resctrl.substr(0, resctrl.size() - 1));
    for (const std::string_view name : split(path.substr(resctrl.size()), '/')) {
        if (matchesAny(name,
                       {"info", "mon_data", "mon_groups", "mon_L3_[0-9]*", "mbm_total_bytes", "mbm_local_bytes"})) {
            aliased.append("/").append(name);
            continue;
        }
        if (std::ranges::count(groups_, name) == 0) {
            groups_.emplace_back(name);
        }
        aliased += fmt::format("/entry{}", std::ranges::find(groups_, name) - groups_.begin());
    }
    return aliased;
}

} // namespace loadline
