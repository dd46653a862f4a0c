#include "tests/unit/nvidia/simulated_nvidia.h"

#include "core/collect/nvidia/nvidia_collector.h"
#include "core/model/text.h"

#include <nlohmann/json.hpp>

namespace loadline::test {

SimulatedNvidia::SimulatedNvidia()
{
    setenv("LOADLINE_FAKE_NVML", tree.path("/scenario.json").c_str(), 1);
    tree.link("/proc/self/ns/pid", "pid:[4026531836]");
    useFakeLibrary();
}

SimulatedNvidia::~SimulatedNvidia()
{
    collector_.reset();
    unsetenv("LOADLINE_FAKE_NVML");
}

void SimulatedNvidia::useLibrary(const std::string& file)
{
    collector_ = makeNvidiaCollectorFrom({"libloadline-elsewhere.so.1", file}, {tree.root(), clock_});
}

void SimulatedNvidia::useFakeLibrary()
{
    useLibrary(FAKE_NVML_FILE);
}

void SimulatedNvidia::addCard(const std::string& address, const std::string& driver) const
{
    const std::string folder = "/sys/bus/pci/devices/" + address;
    tree.write(folder + "/vendor", "0x10de\n");
    tree.write(folder + "/class", "0x030200\n");
    tree.link(folder + "/driver", "../../../bus/pci/drivers/" + driver);
}

void SimulatedNvidia::setPower(const std::string& address, std::string_view state) const
{
    tree.write("/sys/bus/pci/devices/" + address + "/power/runtime_status", std::string(state) + "\n");
}

TaskId SimulatedNvidia::addProcess(Pid pid, const std::string& name) const
{
    const FakeTask process{.pid = pid, .name = name};
    tree.writeProcess(process);
    return process.id();
}

void SimulatedNvidia::collect(Nanoseconds after)
{
    clock_->advance(after);
    auto scenario = nlohmann::json::parse(scenario_);
    scenario["log"] = tree.path("/calls");
    scenario["wall_us"] = clock_->wall().time_since_epoch() / std::chrono::microseconds(1);
    char uuid = 'A';
    for (auto& gpu : scenario.emplace("gpus", nlohmann::json::array()).first.value()) {
        gpu.emplace("uuid", std::string(1, uuid++));
    }
    tree.write("/scenario.json", scenario.dump());
    tree.write("/calls", "");
    batch = {};
    collector_->collect(tick, batch);
}

int SimulatedNvidia::calls(std::string_view text) const
{
    const std::string log = *tree.root().read("/calls");
    return static_cast<int>(std::ranges::count_if(
        split(log, '\n'), [&](std::string_view line) { return line.find(text) != std::string_view::npos; }));
}

std::optional<double> SimulatedNvidia::value(MetricId metricId, const std::string& device, TaskId process) const
{
    const Reading* reading = batch.find(metricId, {.device = device, .process = process});
    return reading != nullptr ? reading->value() : std::nullopt;
}

std::optional<GapReason> SimulatedNvidia::gap(MetricId metricId, const std::string& device, TaskId process) const
{
    const Reading* reading = batch.find(metricId, {.device = device, .process = process});
    return reading != nullptr && reading->gap() != nullptr ? std::optional(reading->gap()->reason) : std::nullopt;
}

SourceStatus SimulatedNvidia::status(std::string_view source) const
{
    const SourceStatus* found = batch.status(source);
    if (found == nullptr) {
        throw std::logic_error("the batch has no status for " + std::string(source));
    }
    return *found;
}

} // namespace loadline::test
