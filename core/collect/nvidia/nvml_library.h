#pragma once

#include "core/collect/nvidia/nvml_interceptor.h"
#include "core/platform/system/shared_library.h"

#include <optional>

namespace loadline::nvml {

/// One export. Calling one that the library lacks gives FunctionNotFound.
template <typename... Arguments>
class Function {
public:
    Function(const SharedLibrary& library, const char* name)
        : name_(name), pointer_(library.function<Status(Arguments...)>(name))
    {
    }

    Status operator()(Arguments... arguments) const
    {
        if (const Interception<CallInterceptor> interceptor{}) {
            return interceptor->call(name_, {argumentFrom(arguments)...}, [&] { return (*this)(arguments...); });
        }
        return pointer_ != nullptr ? pointer_(arguments...) : Status::FunctionNotFound;
    }

private:
    const char* name_;
    Status (*pointer_)(Arguments...);
};

using ProcessListFunction = Function<Handle, unsigned*, void*>;

/// A name with no suffix is the oldest version of that function; nvml.h picks newer ones with macros.
struct Api {
    SharedLibrary library;

    Function<> init{library, "nvmlInit_v2"};
    Function<unsigned> initWithFlags{library, "nvmlInitWithFlags"};
    Function<> shutdown{library, "nvmlShutdown"};
    Function<char*, unsigned> driverVersion{library, "nvmlSystemGetDriverVersion"};
    Function<char*, unsigned> libraryVersion{library, "nvmlSystemGetNVMLVersion"};
    Function<unsigned*> count{library, "nvmlDeviceGetCount_v2"};
    Function<unsigned, Handle*> handleByIndex{library, "nvmlDeviceGetHandleByIndex_v2"};
    Function<const char*, Handle*> handleByAddress{library, "nvmlDeviceGetHandleByPciBusId_v2"};
    Function<Handle, char*, unsigned> uuid{library, "nvmlDeviceGetUUID"};
    Function<Handle, char*, unsigned> name{library, "nvmlDeviceGetName"};
    Function<Handle, PciInfo*> pciInfo{library, "nvmlDeviceGetPciInfo_v3"};
    Function<Handle, unsigned*> minorNumber{library, "nvmlDeviceGetMinorNumber"};
    Function<Handle, Utilization*> utilization{library, "nvmlDeviceGetUtilizationRates"};
    Function<Handle, MemoryV1*> memoryV1{library, "nvmlDeviceGetMemoryInfo"};
    Function<Handle, MemoryV2*> memoryV2{library, "nvmlDeviceGetMemoryInfo_v2"};
    // The _v3 lists add nothing, and their entry size has changed from driver to driver.
    ProcessListFunction computeListV1{library, "nvmlDeviceGetComputeRunningProcesses"};
    ProcessListFunction computeListV2{library, "nvmlDeviceGetComputeRunningProcesses_v2"};
    ProcessListFunction graphicsListV1{library, "nvmlDeviceGetGraphicsRunningProcesses"};
    ProcessListFunction graphicsListV2{library, "nvmlDeviceGetGraphicsRunningProcesses_v2"};
    Function<Handle, ProcessSample*, unsigned*, std::uint64_t> samples{library, "nvmlDeviceGetProcessUtilization"};
    Function<Handle, ProcessSamplesRequest*> sampleInfos{library, "nvmlDeviceGetProcessesUtilizationInfo"};
    ProcessListFunction mpsListV1{library, "nvmlDeviceGetMPSComputeRunningProcesses"};
    ProcessListFunction mpsListV2{library, "nvmlDeviceGetMPSComputeRunningProcesses_v2"};

    Function<Handle, unsigned*> power{library, "nvmlDeviceGetPowerUsage"};
    Function<Handle, unsigned*> powerLimit{library, "nvmlDeviceGetEnforcedPowerLimit"};
    Function<Handle, TemperatureSensor, unsigned*> temperature{library, "nvmlDeviceGetTemperature"};
    Function<Handle, unsigned*> fan{library, "nvmlDeviceGetFanSpeed"};
    Function<Handle, ClockType, unsigned*> clock{library, "nvmlDeviceGetClockInfo"};
    Function<Handle, ClockType, unsigned*> maxClock{library, "nvmlDeviceGetMaxClockInfo"};
    Function<Handle, std::uint64_t*> clockReasons{library, "nvmlDeviceGetCurrentClocksEventReasons"};
    Function<Handle, std::uint64_t*> clockReasonsBefore535{library, "nvmlDeviceGetCurrentClocksThrottleReasons"};
    Function<Handle, unsigned*, unsigned*> encoder{library, "nvmlDeviceGetEncoderUtilization"};
    Function<Handle, unsigned*, unsigned*> decoder{library, "nvmlDeviceGetDecoderUtilization"};
    Function<Handle, PcieCounter, unsigned*> pcie{library, "nvmlDeviceGetPcieThroughput"};

    Function<Handle, unsigned*, unsigned*> migMode{library, "nvmlDeviceGetMigMode"};
    Function<Handle, unsigned*> migSlots{library, "nvmlDeviceGetMaxMigDeviceCount"};
    Function<Handle, unsigned, Handle*> migHandle{library, "nvmlDeviceGetMigDeviceHandleByIndex"};
    Function<Handle, unsigned*> instanceId{library, "nvmlDeviceGetGpuInstanceId"};

    Function<Handle, GpmSupport*> gpmSupport{library, "nvmlGpmQueryDeviceSupport"};
    Function<GpmSample*> gpmAllocate{library, "nvmlGpmSampleAlloc"};
    Function<GpmSample> gpmFree{library, "nvmlGpmSampleFree"};
    Function<Handle, GpmSample> gpmSample{library, "nvmlGpmSampleGet"};
    Function<Handle, unsigned, GpmSample> gpmInstanceSample{library, "nvmlGpmMigSampleGet"};
    Function<GpmMetricsRequest*> gpmMetrics{library, "nvmlGpmMetricsGet"};

    Function<EventSet*> createEventSet{library, "nvmlEventSetCreate"};
    Function<EventSet> freeEventSet{library, "nvmlEventSetFree"};
    Function<Handle, std::uint64_t, EventSet> registerEvents{library, "nvmlDeviceRegisterEvents"};
    Function<EventSet, EventData*, unsigned> waitForEvent{library, "nvmlEventSetWait_v2"};
};

struct LoadFailure {
    enum class Kind { Absent, Unloadable, Stub, Refused };

    Kind kind = Kind::Absent;
    std::string loaderMessage;       ///< For Unloadable.
    Status status = Status::Success; ///< For Refused.
};

/// NVML, loaded and initialised for as long as this lives.
class Library {
public:
    /// Attaching to all GPUs is NVML's usual way, and wakes those that sleep.
    enum class Attach { All, OnDemand };

    Library(const std::string& file, Attach attach);
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();

    const std::optional<LoadFailure>& failure() const { return failure_; }
    const Api& api() const { return api_; }

private:
    Api api_;
    std::optional<LoadFailure> failure_;
};

} // namespace loadline::nvml
