#include "core/collect/dram/absence.h"
#include "core/collect/dram/imc_counters.h"
#include "tests/unit/dram/imc_tree.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

namespace loadline::test {
namespace {

/// Each tree has the PMUs that would count the same traffic again, too. The expected configs are those of the
/// kernel's uncore drivers and of perf's event lists.
class DramPlatforms : public testing::Test {
protected:
    void intel(int model) const { writeCpu(tree, "GenuineIntel", 6, model); }
    void amd(int family, int model, std::string_view name) const
    {
        writeCpu(tree, "AuthenticAMD", family, model, name);
    }
    void addCas(std::string_view read, std::string_view write, std::string_view cpus = "0") const
    {
        addImcPmu(tree, "uncore_imc_0", 20, cpus, {{"cas_count_read", read}, {"cas_count_write", write}});
    }
    void addOldFabric() const
    {
        addPmu(tree, "amd_df", 11, "0", {{"event", "config:0-7,32-35,59-60"}, {"umask", "config:8-15"}});
    }
    void addFabric(std::string_view cpus) const
    {
        addPmu(tree, "amd_df", 11, cpus, {{"event", "config:0-7,32-37"}, {"umask", "config:8-15,24-27"}});
    }

    /// Read, write or both; PMU type; config; CPU; and the bytes of a count unless they are 64: "r 20:304@0".
    std::vector<std::string> counters() const
    {
        std::vector<std::string> all;
        for (const DramCounter& counter : findImcCounters(tree.root())) {
            const auto& event = counter.event;
            all.push_back(
                !event ? "?"
                       : fmt::format("{} {}:{:x}@{}{}", "rwb"[static_cast<int>(counter.traffic)], event -> type,
                                     event -> config[0], event -> cpu,
                                     counter.bytesPerCount == 64 ? "" : fmt::format("*{}", counter.bytesPerCount)));
        }
        return all;
    }
    std::string found() const { return fmt::format("{}", fmt::join(counters(), ", ")); }
    Qualifier qualifier() const { return findImcCounters(tree.root()).at(0).source.qualifier; }

    ScratchTree tree;
};

TEST_F(DramPlatforms, HaswellToCascadeLake)
{
    addCas("event=0x04,umask=0x03", "event=0x04,umask=0x0c", "0,18");
    for (const int model : {0x3f, 0x4f, 0x55}) {
        intel(model);
        EXPECT_EQ(found(), "r 20:304@0, r 20:304@18, w 20:c04@0, w 20:c04@18");
    }
    EXPECT_EQ(qualifier(), Qualifier::None);
}

TEST_F(DramPlatforms, IceLakeWithRightOrWrongEventFiles)
{
    intel(0x6a);
    addImcPmu(tree, "uncore_imc_free_running_0", 30, "0",
              {{"read", "event=0xff,umask=0x20"}, {"write", "event=0xff,umask=0x21"}});
    addCas("event=0x04,umask=0x0f", "event=0x04,umask=0x30");
    EXPECT_EQ(found(), "r 20:f04@0, w 20:3004@0");
    addCas("event=0x04,umask=0x03", "event=0x04,umask=0x0c");
    EXPECT_EQ(found(), "r 20:f04@0, w 20:3004@0");
}

TEST_F(DramPlatforms, SapphireRapidsWithoutNamesWithoutEventFilesAndWithBoth)
{
    const NamedTexts format{{"event", "config:0-7"}, {"umask", "config:8-15,32-55"}};
    intel(0x8f);
    addPmu(tree, "uncore_type_0_0", 18, "0", format);
    addPmu(tree, "uncore_type_6_0", 19, "0", format);
    EXPECT_EQ(found(), "r 19:cf05@0, w 19:f005@0");

    tree.remove("/sys/bus/event_source/devices/uncore_type_6_0");
    addPmu(tree, "uncore_imc_0", 20, "0", format);
    addPmu(tree, "uncore_imc_free_running_0", 30, "0", format, {{"rpq_cycles", "event=0xff,umask=0x20"}});
    EXPECT_EQ(found(), "r 20:cf05@0, w 20:f005@0");

    intel(0xcf);
    addCas("event=0x05,umask=0xcf", "event=0x05,umask=0xf0");
    EXPECT_EQ(found(), "r 20:cf05@0, w 20:f005@0");
}

TEST_F(DramPlatforms, GraniteRapidsHasBothSubChannelsThoughTheKernelNamesOne)
{
    addCas("event=0x05,umask=0xcf", "event=0x05,umask=0xf0");
    for (const int model : {0xad, 0xae, 0xaf, 0xdd}) {
        intel(model);
        EXPECT_EQ(found(), "r 20:cf05@0, r 20:cf06@0, w 20:f005@0, w 20:f006@0");
    }
    intel(0xb6); // Grand Ridge, of which it is not known whether it has a second.
    EXPECT_EQ(qualifier(), Qualifier::LowerBound);
}

TEST_F(DramPlatforms, DesktopsUpToCometLake)
{
    intel(0x9e);
    addImcPmu(tree, "uncore_imc", 20, "0",
              {{"data_reads", "event=0x01"}, {"data_writes", "event=0x02"}, {"ia_requests", "event=0x04"}});
    EXPECT_EQ(found(), "r 20:1@0, w 20:2@0");
}

TEST_F(DramPlatforms, AlderLakeUsesBothFreeRunningPmusAndNotTheNumberedOnes)
{
    intel(0x97);
    for (const int number : {0, 1}) {
        addPmu(tree, fmt::format("uncore_imc_{}", number), 20 + number, "0",
               {{"event", "config:0-7"}, {"chmask", "config:8-11"}});
        addImcPmu(tree, fmt::format("uncore_imc_free_running_{}", number), 30 + number, "0",
                  {{"data_total", "event=0xff,umask=0x10"},
                   {"data_read", "event=0xff,umask=0x20"},
                   {"data_write", "event=0xff,umask=0x30"}});
    }
    EXPECT_EQ(found(), "r 30:20ff@0, w 30:30ff@0, r 31:20ff@0, w 31:30ff@0");
}

TEST_F(DramPlatforms, AmdsMemoryControllersGoBeforeItsFabric)
{
    amd(0x19, 0x11, "AMD EPYC 9654");
    addFabric("0,96");
    const NamedTexts format{{"event", "config:0-7"}, {"rdwrmask", "config:8-9"}};
    addPmu(tree, "amd_umc_0", 20, "0", format);
    addPmu(tree, "amd_umc_12", 32, "96", format);
    tree.write("/sys/devices/system/cpu/cpu96/topology/physical_package_id", "1\n");
    EXPECT_EQ(found(), "r 20:10a@0, w 20:20a@0, r 32:10a@96, w 32:20a@96");
    EXPECT_EQ(findImcCounters(tree.root()).back().socket, 1);
    EXPECT_EQ(qualifier(), Qualifier::None);
}

TEST_F(DramPlatforms, Zen3HasEightChannelsOnEpycAndTwoOnRyzen)
{
    addOldFabric();
    amd(0x19, 0x01, "AMD EPYC 7763");
    ASSERT_EQ(counters().size(), 8U);
    EXPECT_EQ(counters()[4], "b 11:100003807@0");
    EXPECT_EQ(qualifier(), Qualifier::Approximate);
    amd(0x19, 0x21, "AMD Ryzen 9 5950X");
    EXPECT_EQ(found(), "b 11:3807@0, b 11:3847@0");
}

TEST_F(DramPlatforms, Zen4CountsRemoteRequestsOnlyWithASecondSocket)
{
    amd(0x19, 0x11, "AMD EPYC 9654");
    addFabric("0");
    EXPECT_EQ(counters().size(), 12U * 2);
    EXPECT_TRUE(found().starts_with("r 11:700fe1f@0, w 11:700ff1f@0, r 11:700fe5f@0")) << found();
    addFabric("0,96");
    ASSERT_EQ(counters().size(), 12U * 4 * 2);
    EXPECT_EQ(counters()[5], "r 11:b00fe1f@96");
}

TEST_F(DramPlatforms, Zen4IsNeverGivenZen3sEvents)
{
    amd(0x19, 0x61, "AMD Ryzen 9 7950X");
    addOldFabric();
    EXPECT_EQ(found(), "");
    EXPECT_TRUE(explainMissingCounters(tree.root()).remedy.starts_with("Linux 6.7"));
    amd(0x19, 0x11, "AMD EPYC 9654"); // The old format is too narrow for its umasks.
    EXPECT_EQ(counters(), std::vector<std::string>(24, "?"));
}

TEST_F(DramPlatforms, Zen5sFabric)
{
    amd(0x1a, 0x02, "AMD EPYC 9755");
    addFabric("0");
    ASSERT_EQ(counters().size(), 12U * 2);
    EXPECT_EQ(counters()[8], "r 11:10f00fe1f@0");
}

TEST_F(DramPlatforms, GraceReadsInBeatsAndWritesInBytes)
{
    for (const int socket : {0, 1}) {
        addPmu(tree, fmt::format("nvidia_scf_pmu_{}", socket), 20 + socket, socket == 0 ? "0" : "72",
               {{"event", "config:0-32"}},
               {{"cmem_rd_data", "event=0x1a5"},
                {"cmem_wr_total_bytes", "event=0x1db"},
                {"cmem_rd_access", "event=0x1a6"}});
    }
    EXPECT_EQ(found(), "r 20:1a5@0*32, w 20:1db@0*1, r 21:1a5@72*32, w 21:1db@72*1");
    EXPECT_EQ(findImcCounters(tree.root()).back().socket, 1);
}

TEST_F(DramPlatforms, AMachineWithoutCountersIsToldWhatMightBringThem)
{
    const auto absence = [&] { return explainMissingCounters(tree.root()); };
    tree.write("/sys/class/dmi/id/product_name", "KVM Virtual Machine\n");
    EXPECT_EQ(absence().detail, "this virtual machine has no memory-controller counters");
    tree.remove("/sys/class/dmi/id/product_name");
    writeCpu(tree, "AuthenticAMD", 0x19, 0x01, "AMD EPYC 7R13", "fpu hypervisor");
    EXPECT_EQ(absence().detail, "this virtual machine has no memory-controller counters");
    amd(0x19, 0x01, "AMD EPYC 7763");
    EXPECT_EQ(absence().remedy, "Run \"sudo modprobe amd_uncore\".");
    writeCpu(tree, "GenuineIntel", 6, 0x55, "Xeon", "fpu cqm_mbm_total");
    EXPECT_NE(absence().remedy.find("mount -t resctrl"), std::string::npos);
}

} // namespace
} // namespace loadline::test
