#include "core/collect/dram/peak.h"

#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

namespace loadline::test {
namespace {

double peakOf(const std::vector<MemoryModule>& modules)
{
    return estimatePeak(modules).value().value_or(-1);
}

TEST(DramPeak, TwoChannelsOfDdr4At3600Give57Point6HoweverTheSlotsAreLabelled)
{
    using Labels = std::vector<std::pair<std::string, std::string>>;
    for (const Labels& labels : {
             Labels{{"DIMM 0", "P0 CHANNEL A"}, {"DIMM 1", "P0 CHANNEL A"}, {"DIMM 0", "P0 CHANNEL B"}},
             Labels{{"Controller0-ChannelA-DIMM0", "BANK 0"},
                    {"Controller0-ChannelA-DIMM1", "BANK 0"},
                    {"Controller1-ChannelA-DIMM0", "BANK 0"}},
             Labels{{"DIMM_A1", "BANK 0"}, {"DIMM_A2", "BANK 1"}, {"DIMM_B1", "BANK 2"}},
             Labels{{"X", "P0_Node0_Channel1_Dimm0"}, {"Y", "P0_Node0_Channel10_Dimm0"}},
             Labels{{"A1", ""}, {"A2", ""}},
         }) {
        std::vector<MemoryModule> modules;
        for (const auto& [locator, bank] : labels) {
            modules.push_back({locator, bank, 3600, 72});
        }
        EXPECT_EQ(peakOf(modules), 57.6e9) << labels[0].first;
    }
}

TEST(DramPeak, IsUnknownIfAnyModuleIs)
{
    EXPECT_EQ(peakOf({}), -1);
    EXPECT_EQ(peakOf({{"DIMM_A1", "", 3200, 64}, {"DIMM_B1", "", 0, 64}}), -1);
}

TEST(DramPeak, TakesTheConfiguredSpeedOfPopulatedSlotsFromUdev)
{
    const ScratchTree tree;
    tree.write("/run/udev/data/+dmi:id", "E:MEMORY_ARRAY_NUM_DEVICES=2\n"
                                         "E:MEMORY_DEVICE_0_PRESENT=0\n"
                                         "E:MEMORY_DEVICE_0_LOCATOR=DIMM_A1\n"
                                         "E:MEMORY_DEVICE_1_SIZE=17179869184\n"
                                         "E:MEMORY_DEVICE_1_TYPE=DDR5\n"
                                         "E:MEMORY_DEVICE_1_DATA_WIDTH=32\n"
                                         "E:MEMORY_DEVICE_1_SPEED_MTS=5600\n"
                                         "E:MEMORY_DEVICE_1_CONFIGURED_SPEED_MTS=4800\n");
    EXPECT_EQ(peakOf(readMemoryModules(tree.root())), 38.4e9);
}

TEST(DramPeak, FallsBackOnTheSmbiosTableAndSurvivesOneCutShort)
{
    using namespace std::string_literals;
    std::string device(0x28, '\0');
    device.replace(0x00, 2, "\x11\x28");      // Type and length.
    device.replace(0x0a, 4, "\x40\0\0\x20"s); // 64 bits, 8192 MiB.
    device.replace(0x10, 3, "\x01\x02\x1a");  // The two labels, DDR4.
    device.replace(0x20, 2, "\x80\x0c");      // 3200 MT/s.
    const std::string table = "\x01\x04\0\0\0\0"s + device + "DIMM_A1\0BANK 0\0\0"s + device + "DIMM_B1\0BANK 1\0\0"s;

    const ScratchTree tree;
    const auto modulesIn = [&](std::size_t size) {
        tree.write("/sys/firmware/dmi/tables/DMI", table.substr(0, size));
        return readMemoryModules(tree.root());
    };
    EXPECT_EQ(peakOf(modulesIn(table.size())), 51.2e9);
    for (std::size_t size = 0; size < table.size(); size += 7) {
        EXPECT_LT(modulesIn(size).size(), 2U);
    }
}

} // namespace
} // namespace loadline::test
