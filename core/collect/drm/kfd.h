#pragma once

#include "core/platform/files/files.h"

#include <optional>

/// What the KFD, the kernel's half of ROCm, shows in sysfs. Reading it does not touch a GPU.
namespace loadline {

/// A GPU, or one partition of one.
struct KfdNode {
    int number = 0; ///< Of its folder.
    std::string gpuId;
    std::optional<unsigned> renderMinor;
    unsigned domain = 0;
    std::optional<unsigned> location; ///< The PCI bus, slot and function, with a partition's number ORed in.
    unsigned gfxTarget = 0;           ///< 110000 for gfx1100; 0 if unknown.
    std::uint64_t uniqueId = 0;

    bool operator==(const KfdNode&) const = default;
};

struct KfdTopology {
    std::vector<KfdNode> gpus; ///< In the order that ROCm numbers them.
    bool hidesGpus = false;    ///< A device cgroup keeps some from us, as in a container that was given only a few.
};

KfdTopology readKfdTopology(const FileRoot& root);
std::optional<double> readKfdMemorySize(const FileRoot& root, const KfdNode& node);

/// A process that has /dev/kfd open and is allowed on one node.
struct KfdProcess {
    Pid hostPid = 0;
    double vram = 0;
    bool active = false; ///< It has memory or a queue there.
};

bool hasKfdProcessList(const FileRoot& root);
/// None if the list cannot be read.
std::optional<std::vector<KfdProcess>> readKfdProcesses(const FileRoot& root, const KfdNode& node);
/// None where the kernel shows 0, as it does since each GPU's address space has a PASID of its own.
std::optional<std::uint64_t> readKfdPasid(const FileRoot& root, Pid hostPid);

/// Whether a ROCm process with this environment (the text of /proc/PID/environ) may use the node.
bool isVisibleToRocm(const KfdNode& node, const KfdTopology& topology, std::string_view environment);

} // namespace loadline
