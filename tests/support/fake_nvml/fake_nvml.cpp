// The exports of a libnvidia-ml.so.1 that answers from a scenario file.
#include "tests/support/fake_nvml/dispatch.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

namespace loadline::test::fake_nvml {
namespace {

using namespace nvml;
using enum Status;

constexpr unsigned sampleBufferSize = 100;

Status initialize(const char* function)
{
    return onLibrary(function, "", [](const State&) {
        ++initCount;
        return Success;
    });
}

Status giveHandle(const char* function, std::size_t index, Handle* handle)
{
    return onGpu(function, handleAt(index), [&](const State&, const Gpu&) {
        *handle = handleAt(index);
        return Success;
    });
}

Status copyText(const std::string& text, char* buffer, unsigned size)
{
    if (text.size() >= size) {
        return InsufficientSize;
    }
    std::memcpy(buffer, text.c_str(), text.size() + 1);
    return Success;
}

using List = std::optional<std::uint64_t> Process::*;

std::size_t strideOf(std::string_view function, const Gpu& gpu)
{
    if (function.ends_with("_v3")) {
        return gpu.v3EntryBytes;
    }
    return function.ends_with("_v2") ? gpu.entryBytes : processEntryBytesV1;
}

Status listProcesses(const char* function, Handle handle, List list, unsigned* count, void* entries)
{
    return onGpu(function, handle, [&](const State&, const Gpu& gpu) {
        auto listed = gpu.processes;
        std::erase_if(listed, [&](const Process& process) { return !(process.*list); });
        const auto needed = static_cast<unsigned>(listed.size());
        if (*count < needed) {
            *count = needed - std::min(needed, gpu.understatedBy);
            return InsufficientSize;
        }
        const std::size_t stride = strideOf(function, gpu);
        auto* next = static_cast<char*>(entries);
        for (const Process& process : listed) {
            const std::array<std::uint64_t, 4> entry{process.pid, *(process.*list), notAvailable, 0};
            std::memcpy(next, entry.data(), stride);
            next += stride;
        }
        *count = needed;
        return Success;
    });
}

/// The three kinds seen in the field: an unknown PID, a share far over 100 and a stale time.
ProcessSample junkSample(const State& state, const Gpu& gpu, unsigned number)
{
    const unsigned known = gpu.processes.empty() ? 1 : gpu.processes[number % gpu.processes.size()].pid;
    const std::array<ProcessSample, 3> kinds{{
        {.pid = 3'000'000'000U + number, .timeStamp = notAvailable - number, .smUtil = 50},
        {.pid = known, .timeStamp = state.wallMicroseconds, .smUtil = 32'766},
        {.pid = known, .timeStamp = number, .smUtil = 77},
    }};
    return kinds.at(number % kinds.size());
}

template <typename Sample>
Status listSamples(const char* function, Handle handle, Sample* samples, unsigned* count, std::uint64_t lastSeen)
{
    return onGpu(function, handle, [&](const State& state, const Gpu& gpu) {
        if (isPartitioned(handle, gpu)) {
            return NotSupported;
        }
        std::vector<ProcessSample> found;
        for (const Process& process : gpu.processes) {
            if (process.utilization + process.encoder + process.decoder > 0 && state.wallMicroseconds > lastSeen) {
                found.push_back(
                    {process.pid, state.wallMicroseconds, process.utilization, 0, process.encoder, process.decoder});
            }
        }
        for (unsigned number = 0; number < gpu.junkSamples; ++number) {
            found.push_back(junkSample(state, gpu, number));
        }
        const auto needed = static_cast<unsigned>(found.size());
        if (samples == nullptr || *count < needed) {
            *count = std::max(needed, sampleBufferSize);
            return InsufficientSize;
        }
        std::ranges::transform(found, samples, [](const ProcessSample& from) {
            Sample sample{};
            sample.pid = from.pid;
            sample.timeStamp = from.timeStamp;
            sample.smUtil = from.smUtil;
            sample.encUtil = from.encUtil;
            sample.decUtil = from.decUtil;
            return sample;
        });
        *count = needed;
        return found.empty() ? NotFound : Success;
    });
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* nvmlErrorString(Status /*status*/)
{
    const auto state = currentState();
    return state && state->stub ? stubBanner : "Simulated error";
}

Status nvmlInit_v2()
{
    return initialize(__func__);
}

Status nvmlInitWithFlags(unsigned /*flags*/)
{
    return initialize(__func__);
}

Status nvmlShutdown()
{
    return onLibrary(__func__, "", [](const State&) {
        if (initCount == 0) {
            return Uninitialized;
        }
        --initCount;
        return Success;
    });
}

Status nvmlSystemGetDriverVersion(char* version, unsigned size)
{
    return onLibrary(__func__, "", [&](const State& state) { return copyText(state.driver, version, size); });
}

Status nvmlSystemGetNVMLVersion(char* version, unsigned size)
{
    return onLibrary(__func__, "", [&](const State& state) { return copyText("12." + state.driver, version, size); });
}

Status nvmlDeviceGetCount_v2(unsigned* count)
{
    return onLibrary(__func__, "", [&](const State& state) {
        *count = static_cast<unsigned>(state.gpus.size());
        return initCount == 0 ? Uninitialized : Success;
    });
}

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* handle)
{
    return index < maxGpus ? giveHandle(__func__, index, handle) : InvalidArgument;
}

Status nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* handle)
{
    const auto current = currentState();
    const auto gpus = current ? current->gpus : std::vector<Gpu>();
    const auto found = std::ranges::find(gpus, address, &Gpu::pci);
    return found == gpus.end() ? NotFound : giveHandle(__func__, found - gpus.begin(), handle);
}

Status nvmlDeviceGetUUID(Handle handle, char* uuid, unsigned size)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) { return copyText(gpu.uuid, uuid, size); });
}

Status nvmlDeviceGetName(Handle handle, char* name, unsigned size)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) { return copyText(gpu.name, name, size); });
}

Status nvmlDeviceGetPciInfo_v3(Handle handle, PciInfo* pci)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        *pci = {};
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a scenario's address cannot overflow.
        if (std::sscanf(gpu.pci.c_str(), "%x:%x:%x", &pci->domain, &pci->bus, &pci->device) != 3) {
            return Unknown;
        }
        std::snprintf(pci->busId, sizeof pci->busId, "%08X:%02X:%02X.0", pci->domain, pci->bus, pci->device);
        return Success;
    });
}

Status nvmlDeviceGetMinorNumber(Handle handle, unsigned* minor)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        *minor = gpu.minorNumber;
        return Success;
    });
}

Status nvmlDeviceGetUtilizationRates(Handle handle, Utilization* utilization)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        if (isPartitioned(handle, gpu)) {
            return NotSupported;
        }
        const auto activity = gpu.sensors.find("memory_activity");
        *utilization = {.gpu = gpu.utilization,
                        .memory = activity != gpu.sensors.end() ? static_cast<unsigned>(activity->second)
                                                                : gpu.utilization / 2};
        return Success;
    });
}

Status nvmlDeviceGetMemoryInfo(Handle handle, MemoryV1* memory)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        if (gpu.unifiedMemory) {
            return NotSupported;
        }
        const std::uint64_t used = gpu.usedBytes + gpu.reservedBytes;
        *memory = {gpu.totalBytes, gpu.totalBytes - used, used};
        return Success;
    });
}

Status nvmlDeviceGetMemoryInfo_v2(Handle handle, MemoryV2* memory)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        if (memory->version != 0x02000028) {
            return ArgumentVersionMismatch;
        }
        if (gpu.unifiedMemory) {
            return NotSupported;
        }
        const std::uint64_t free = gpu.totalBytes - gpu.reservedBytes - gpu.usedBytes;
        *memory = {memory->version, gpu.totalBytes, gpu.reservedBytes, free, gpu.usedBytes};
        return Success;
    });
}

Status nvmlDeviceGetComputeRunningProcesses(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::computeBytes, count, entries);
}

Status nvmlDeviceGetComputeRunningProcesses_v2(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::computeBytes, count, entries);
}

Status nvmlDeviceGetGraphicsRunningProcesses(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::graphicsBytes, count, entries);
}

Status nvmlDeviceGetGraphicsRunningProcesses_v2(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::graphicsBytes, count, entries);
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::computeBytes, count, entries);
}

Status nvmlDeviceGetGraphicsRunningProcesses_v3(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::graphicsBytes, count, entries);
}

Status nvmlDeviceGetMPSComputeRunningProcesses(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::mpsBytes, count, entries);
}

Status nvmlDeviceGetMPSComputeRunningProcesses_v2(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::mpsBytes, count, entries);
}

Status nvmlDeviceGetMPSComputeRunningProcesses_v3(Handle handle, unsigned* count, void* entries)
{
    return listProcesses(__func__, handle, &Process::mpsBytes, count, entries);
}

Status nvmlDeviceGetProcessUtilization(Handle handle, ProcessSample* samples, unsigned* count, std::uint64_t lastSeen)
{
    return listSamples(__func__, handle, samples, count, lastSeen);
}

Status nvmlDeviceGetProcessesUtilizationInfo(Handle handle, ProcessSamplesRequest* request)
{
    if (request->version != 0x01000018) {
        return ArgumentVersionMismatch;
    }
    return listSamples(__func__, handle, request->samples, &request->count, request->lastSeenTimeStamp);
}

} // extern "C"
#pragma GCC visibility pop

} // namespace loadline::test::fake_nvml
