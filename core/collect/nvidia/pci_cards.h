#pragma once

#include "core/platform/files/files.h"

/// What sysfs says of NVIDIA's GPUs. Nothing here wakes one.
namespace loadline::nvidia {

struct PciCard {
    std::string address;
    std::string driver; ///< Empty if none is bound.

    bool operator==(const PciCard&) const = default;
};

/// Empty also where the GPU is not on the PCI bus, as under WSL and on Jetson boards.
std::vector<PciCard> findPciCards(const FileRoot& root);

/// True if runtime power management has switched the device off, or is about to.
bool isAsleep(const FileRoot& root, const std::string& pciAddress);
/// True if runtime power management is on for the device, and the driver says that it uses it.
bool maySleep(const FileRoot& root, const std::string& pciAddress);

} // namespace loadline::nvidia
