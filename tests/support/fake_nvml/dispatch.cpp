#include "tests/support/fake_nvml/dispatch.h"

#include <array>
#include <cstdio>
#include <fstream>
#include <thread>

namespace loadline::test::fake_nvml {
namespace {

using namespace nvml;
using enum Status;

/// All the GPUs, then the first instance of each, then the second...
std::array<char, maxGpus*(maxInstances + 1)> handleTargets;

std::size_t numberOf(Handle handle)
{
    return static_cast<std::size_t>(reinterpret_cast<char*>(handle) - handleTargets.data());
}

double lookUp(const std::map<std::string, double>& table, const char* function)
{
    const auto found = table.find(table.contains(function) ? function : "*");
    return found == table.end() ? 0 : found->second;
}

Status inject(const Faults& faults, const char* function)
{
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(lookUp(faults.delaysMs, function)));
    return static_cast<Status>(static_cast<int>(lookUp(faults.errors, function)));
}

} // namespace

Handle handleAt(std::size_t index)
{
    return reinterpret_cast<Handle>(&handleTargets.at(index));
}

Handle instanceHandle(Handle parent, unsigned slot)
{
    return handleAt(numberOf(parent) + maxGpus * (slot + 1));
}

bool isPartitioned(Handle handle, const Gpu& gpu)
{
    return gpu.migEnabled || numberOf(handle) >= maxGpus;
}

Status onLibrary(const char* function, const std::string& logged, const std::function<Status(const State&)>& answer)
{
    const auto state = currentState();
    if (!state) {
        return DriverNotLoaded;
    }
    if (!state->log.empty()) {
        std::ofstream(state->log, std::ios::app) << function + logged + '\n';
    }
    if (state->stub) {
        std::fputs(stubBanner, stdout);
        return DriverNotLoaded;
    }
    const Status injected = inject(state->faults, function);
    return injected != Success ? injected : answer(*state);
}

Status onGpu(const char* function, Handle handle, const std::function<Status(const State&, const Gpu&)>& answer)
{
    const std::size_t index = numberOf(handle) % maxGpus;
    const std::size_t layer = numberOf(handle) / maxGpus;
    return onLibrary(function, " " + std::to_string(index), [&](const State& state) {
        if (initCount == 0) {
            return Uninitialized;
        }
        if (index >= state.gpus.size() || layer > state.gpus[index].instances.size()) {
            return InvalidArgument;
        }
        const Gpu& whole = state.gpus[index];
        const Gpu& gpu = layer == 0 ? whole : whole.instances[layer - 1];
        const Status injected = inject(gpu.faults, function);
        return injected != Success ? injected : answer(state, gpu);
    });
}

} // namespace loadline::test::fake_nvml
