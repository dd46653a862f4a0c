#pragma once

#include "core/platform/files.h"

namespace loadline {

/// A populated slot of the firmware's memory table (SMBIOS type 17).
struct MemoryModule {
    std::string locator; ///< Free text: "DIMM_A1", "Controller0-ChannelA-DIMM0".
    std::string bank;    ///< Free text: "P0 CHANNEL A", "BANK 0".
    int megatransfers = 0;
    int dataBits = 0;
    bool ddr5 = false;
};

/// From udev's copy of the table, which every user may read, else from the table itself, which only root may.
std::vector<MemoryModule> readMemoryModules(const FileRoot& root);

} // namespace loadline
