#include "core/collect/drm/client_usage.h"
#include "core/platform/files/files.h"

#include <gtest/gtest.h>

namespace loadline {
namespace {

constexpr double kib = 1024;
constexpr double mib = 1024 * kib;
constexpr std::nullopt_t none = std::nullopt;

ProcessGpuUsage usageOf(const DrmClient& client)
{
    const std::vector<ClientSample> samples{{.client = client}};
    return UsageTracker().advance(samples).processes.begin()->second;
}

/// The texts of these tests are synthetic.
DrmClient parsed(const std::string& keys)
{
    return parseDrmFdinfo("pos:\t0\ndrm-driver:\tsynthetic\n" + keys).value();
}

TEST(DrmFdinfo, TextWithoutADriverIsNoClient)
{
    EXPECT_FALSE(parseDrmFdinfo(""));
    EXPECT_FALSE(parseDrmFdinfo("pos:\t0\nexp_name:\tdrm\ndrm-\ndrm-driver\n"));
}

TEST(DrmFdinfo, LongerPrefixesWin)
{
    const DrmClient client = parsed("drm-engine-capacity-a-b:\t3\ndrm-engine-a-b: \t5 ns\ndrm-total-cycles-c:\t9\n"
                                    "drm-cycles-c:\t4\ndrm-engine-capacity-c:\t0\ndrm-total-memory:\t1\n");
    const std::map<std::string, DrmEngine> engines{{"a-b", {5, none, none, 3}}, {"c", {none, 4, 9, 1}}};
    EXPECT_EQ(client.engines, engines);
    EXPECT_EQ(client.regions.size(), 1U);
}

TEST(DrmFdinfo, TheFirstClientIdCounts)
{
    EXPECT_EQ(parsed("drm-client-id:\t5\ndrm-client-id:\t77\n").id, 5U);
}

TEST(DrmFdinfo, MemoryIsResidentElseTheOldKeyElseWhatWasRequested)
{
    const auto vram = [](const std::string& keys) { return usageOf(parsed(keys)).deviceMemory; };
    EXPECT_EQ(vram("drm-memory-vram:\t2 KiB\ndrm-resident-vram:\t1 MiB\ndrm-total-vram:\t3 MiB\n"), Reading(mib));
    EXPECT_EQ(vram("drm-resident-vram:\t1 MiB\ndrm-memory-vram:\t2 KiB\n"), Reading(mib));
    EXPECT_EQ(vram("drm-total-vram:\t3 MiB\ndrm-memory-vram:\t2 KiB\n"), Reading(2 * kib));
    EXPECT_EQ(vram("drm-total-vram:\t7\n"), Reading(7, Qualifier::Approximate));
}

TEST(DrmFdinfo, StolenMemoryBelongsToTheDeviceOnlyIfItHasVramAndOnChipPoolsToNeither)
{
    const auto integrated = usageOf(parsed("drm-resident-stolen:\t1\ndrm-resident-gtt:\t2\ndrm-resident-gds:\t4\n"));
    EXPECT_EQ(integrated.deviceMemory.value(), none);
    EXPECT_EQ(integrated.systemMemory.value(), 3);
    const auto discrete = usageOf(parsed("drm-resident-stolen:\t1\ndrm-resident-vram0:\t2\ndrm-resident-vram1:\t4\n"));
    EXPECT_EQ(discrete.deviceMemory.value(), 7);
}

TEST(DrmFdinfo, ImpossibleSizesAreNoValue)
{
    for (const std::string size : {"-4 KiB", "1 GiB", "", "18014398509481980 KiB", "18446744073709547520"}) {
        EXPECT_EQ(usageOf(parsed("drm-resident-vram:\t" + size)).deviceMemory.value(), none) << size;
    }
}

struct Capture {
    std::string driver; ///< Empty: not a client.
    std::string pciAddress;
    std::uint64_t id = 0;
    std::optional<double> deviceMemory;
    std::optional<double> systemMemory;
    std::map<std::string, DrmEngine> engines;
};

// clang-format off
std::map<std::string, Capture> knownCaptures()
{
    constexpr std::uint64_t xeClock = 7655183225;
    return {
        {"amdgpu-all-regions.txt", {"amdgpu", "0000:04:00.0", 30, 155068 * kib, 20 * mib, {{"gfx", {19291217545}}}}},
        {"amdgpu-duplicate-client-id.txt", {"amdgpu", "0000:63:00.0", 428, 186708 * kib, 17828 * kib}},
        {"amdgpu-legacy-memory-keys.txt", {"amdgpu", "0000:08:00.0", 217, 2068 * kib, 8 * mib, {{"gfx", {107322799}}}}},
        {"amdgpu-resident-idle.txt", {"amdgpu", "0000:04:00.0", 4, 44564 * kib, 2392 * kib, {{"compute", {46464671}}}}},
        {"amdgpu-rocm-no-engines.txt", {"amdgpu", "0000:83:00.0", 1203108, 76 * kib, (44 + 6200) * kib}},
        {"amdxdna-memory-only.txt", {"amdxdna_accel_driver", "0000:c5:00.1", 3219, none, 67632 * kib}},
        {"amdxdna-vendor-driver-idle.txt", {"amdxdna_accel_driver", "0000:c5:00.1", 76, none, 0,
            {{"npu-amdxdna", {0}}}}},
        {"i915-engines-only.txt", {"i915", "0000:00:02.0", 7, none, none,
            {{"render", {9288864723}}, {"copy", {2035071108}}, {"video", {0}}, {"video-enhance", {0}}}}},
        {"i915-igpu-system0.txt", {"i915", "0000:00:02.0", 39, none, 6044 * kib,
            {{"render", {346249}}, {"copy", {0}}, {"video", {0, none, none, 2}}, {"video-enhance", {0}}}}},
        {"i915-premerge-region-names.txt", {"i915", "0000:00:02.0", 18, none, 125 * mib,
            {{"render", {25662044495}}, {"copy", {0}}, {"video", {0}}, {"video-enhance", {0}}}}},
        {"msm-engine-cycles.txt", {"msm", "", 7, none, none, {{"gpu", {1734371319, 1153645024}}}}},
        {"not-drm-dmabuf.txt", {}},
        {"panfrost.txt", {"panfrost", "", 14, none, 36496 * kib,
            {{"fragment", {1846584880, 1424359409}}, {"vertex-tiler", {71932239, 52617357}}}}},
        {"panthor.txt", {"panthor", "", 10, none, 16480 * kib, {{"panthor", {111110952750, 94439687187}}}}},
        {"v3d-total-no-resident.txt", {"v3d", "", 81, none, 15168 * kib,
            {{"bin", {4916187}}, {"render", {154563573}}, {"tfu", {10574}}, {"csd", {0}}, {"cache_clean", {0}},
             {"cpu", {0}}}}},
        {"xe-dgpu-vram0.txt", {"xe", "0000:03:00.0", 3, 23992 * kib, 192 * kib,
            {{"rcs", {none, 28257900, xeClock}}, {"bcs", {none, 0, xeClock}}, {"vcs", {none, 0, xeClock, 2}},
             {"vecs", {none, 0, xeClock, 2}}, {"ccs", {none, 0, xeClock, 4}}}}},
        {"xe-lunarlake-excerpt.txt", {"xe", "0000:00:02.0", 607, none, none,
            {{"rcs", {none, 29821070, 5044293186233}}, {"ccs", {none, 571, 5044293186233}}}}},
    };
}
// clang-format on

/// The captures come from real machines and kernel documents, and are not ours to distribute.
TEST(DrmFdinfo, EveryCaptureParsesToItsValues)
{
    const char* folder = std::getenv("LOADLINE_SAMPLES_DIR");
    if (folder == nullptr || *folder == '\0') {
        GTEST_SKIP() << "needs samples: LOADLINE_SAMPLES_DIR is not set";
    }
    const FileRoot samples(folder);
    const auto captures = knownCaptures();
    const auto names = samples.list("/drm-fdinfo").valueOr({});
    EXPECT_EQ(names.size(), captures.size());
    for (const std::string& name : names) {
        SCOPED_TRACE(name);
        ASSERT_TRUE(captures.contains(name));
        const Capture& expected = captures.at(name);
        const auto client = parseDrmFdinfo(samples.read("/drm-fdinfo/" + name).valueOr(""));
        ASSERT_EQ(client.has_value(), !expected.driver.empty());
        if (client) {
            EXPECT_EQ(client->driver, expected.driver);
            EXPECT_EQ(client->pciAddress, expected.pciAddress);
            EXPECT_EQ(client->id, expected.id);
            EXPECT_EQ(client->engines, expected.engines);
            EXPECT_EQ(usageOf(*client).deviceMemory.value(), expected.deviceMemory);
            EXPECT_EQ(usageOf(*client).systemMemory.value(), expected.systemMemory);
        }
    }
}

} // namespace
} // namespace loadline
