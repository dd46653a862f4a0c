#pragma once

#include "core/platform/files/files.h"

namespace loadline {

inline constexpr int channelBits = 64;
inline constexpr int channelBitsWithEcc = 80; ///< At most, on DDR5.

/// One entry of the firmware's memory table (SMBIOS type 17). Figures that it does not give are 0.
struct MemorySlot {
    enum class Kind : std::uint8_t {
        Empty,    ///< Or it holds something other than DRAM.
        Dimm,     ///< It takes a whole channel of 64 bits, which other modules may share.
        Soldered, ///< It has data lines of its own, as LPDDR does.
        Hbm,
    };

    std::string locator; ///< Free text: "DIMM_A1", "Controller0-ChannelA-DIMM0".
    std::string bank;    ///< Free text: "P0 CHANNEL A", "BANK 0".
    Kind kind = Kind::Empty;
    bool ddr4 = false;
    int ratedSpeed = 0; ///< In MT/s, as is the next.
    int configuredSpeed = 0;
    int dataBits = 0;
};

/// In the table's order. From udev's copy, which every user may read, else from the table itself, which only root may.
std::vector<MemorySlot> readMemorySlots(const FileRoot& root);

} // namespace loadline
