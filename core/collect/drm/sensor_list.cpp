#include "core/collect/drm/sensor_list.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double maxBytes = 0x1p52;
constexpr double maxWatts = 10'000;
constexpr double maxMegahertz = 20'000;
constexpr double maxDegrees = 200;

class SensorList {
public:
    SensorList(const FileRoot& root, const DrmDevice& device) : root_(root), device_(device) {}

    std::vector<Sensor> find() &&
    {
        if (device_.partition) { // The files in its folder are the whole GPU's.
            add({.metric = "gpu.utilization",
                 .path = fmt::format("/sys/class/drm/{}/device/xcp/xcp_metrics", device_.node("renderD")),
                 .maximum = 100,
                 .isPartitionMetrics = true});
            return std::move(sensors_);
        }
        addLoadAndMemory();
        addClocks();
        if (!device_.hwmon.empty()) {
            addPower();
            addTemperatures();
            add({"gpu.fan", "", hwmon("pwm1"), 100.0 / 255, 100.01});
        }
        return std::move(sensors_);
    }

private:
    std::string own(std::string_view file) const { return fmt::format("{}/{}", device_.folder, file); }
    std::string hwmon(std::string_view file) const { return fmt::format("{}/{}", device_.hwmon, file); }

    /// Of the files offered for one series, the first that exists is taken.
    void add(Sensor sensor)
    {
        const auto same = [&](const Sensor& other) {
            return other.metric == sensor.metric && other.part == sensor.part;
        };
        if (std::ranges::none_of(sensors_, same) && root_.exists(sensor.path)) {
            sensors_.push_back(std::move(sensor));
        }
    }

    void addLoadAndMemory()
    {
        const auto bytes = [&](MetricId metric, std::string_view file) {
            add({.metric = metric, .path = own(file), .maximum = maxBytes, .asksFirmware = false});
        };
        add({.metric = "gpu.utilization", .path = own("gpu_busy_percent"), .maximum = 100, .asksFirmware = false});
        add({.metric = "gpu.utilization",
             .path = own("npu_busy_time_us"),
             .scale = 1e-4,
             .maximum = 1000,
             .isCounter = true,
             .asksFirmware = false});
        add({"gpu.memory.activity", "", own("mem_busy_percent"), 1, 100});
        add({"gpu.engine.utilization", "video", own("vcn_busy_percent"), 1, 100});
        bytes("gpu.memory.used", "mem_info_vram_used");
        bytes("gpu.memory.total", "mem_info_vram_total");
        bytes("gpu.memory.system.used", "mem_info_gtt_used");
        bytes("gpu.memory.system.total", "mem_info_gtt_total");
        bytes("gpu.memory.system.used", "npu_memory_utilization");
    }

    void addClocks()
    {
        const auto graphics = [&](std::string path, double scale) {
            add({"gpu.clock", "graphics", std::move(path), scale, maxMegahertz});
        };
        if (!device_.hwmon.empty()) {
            graphics(hwmon("freq1_input"), 1e-6);
            add({"gpu.clock", "memory", hwmon("freq2_input"), 1e-6, maxMegahertz});
        }
        graphics(fmt::format("/sys/class/drm/{}/gt_act_freq_mhz", device_.node("card")), 1);
        graphics(fmt::format("/sys/class/drm/{}/gt/gt0/rps_act_freq_mhz", device_.node("card")), 1);
        graphics(own("tile0/gt0/freq0/act_freq"), 1);
        for (const std::string& name : root_.list(own("devfreq")).valueOr({})) {
            graphics(own(fmt::format("devfreq/{}/cur_freq", name)), 1e-6);
        }
    }

    /// On xe, channel 1 is the card and channel 2 the package, and a board may lack the first. The limit has to be
    /// that of the channel measured.
    void addPower()
    {
        add({"gpu.power", "", hwmon("power1_average"), 1e-6, maxWatts});
        add({"gpu.power", "", hwmon("power1_input"), 1e-6, maxWatts});
        const int channel = !root_.exists(hwmon("energy1_input")) && root_.exists(hwmon("energy2_input")) ? 2 : 1;
        add({"gpu.power", "", hwmon(fmt::format("energy{}_input", channel)), 1e-6, maxWatts, true});
        for (const char* limit : {"max", "cap"}) {
            add({"gpu.power.limit", "", hwmon(fmt::format("power{}_{}", channel, limit)), 1e-6, maxWatts});
        }
    }

    /// The first that is not the memory's stands for the GPU: amdgpu's edge, else its junction, or xe's package.
    void addTemperatures()
    {
        bool hasMain = false;
        for (int channel = 1; channel <= 3; ++channel) {
            const std::string input = hwmon(fmt::format("temp{}_input", channel));
            std::string part = root_.readTrimmed(hwmon(fmt::format("temp{}_label", channel))).valueOr("");
            if (part == "mem" || part == "vram") {
                part = "memory";
            } else if (root_.exists(input) && !std::exchange(hasMain, true)) {
                part.clear();
            }
            add({"gpu.temperature", std::move(part), input, 1e-3, maxDegrees});
        }
    }

    const FileRoot& root_;
    const DrmDevice& device_;
    std::vector<Sensor> sensors_;
};

} // namespace

std::vector<Sensor> findSensors(const FileRoot& root, const DrmDevice& device)
{
    return SensorList(root, device).find();
}

} // namespace loadline
