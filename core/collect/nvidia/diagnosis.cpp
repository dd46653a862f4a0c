#include "core/collect/nvidia/diagnosis.h"

#include "core/collect/nvidia/system_terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::nvidia {

using enum GapReason;

Gap explain(nvml::Status status, std::string_view what)
{
    using enum nvml::Status;
    switch (status) {
    case NotSupported:
        return {Unsupported, fmt::format("the NVIDIA driver does not report {} for this GPU", what), ""};
    case FunctionNotFound:
    case ArgumentVersionMismatch:
        return {Unsupported, fmt::format("the NVIDIA driver is too old to report {}", what), "Update the driver."};
    case NoPermission:
        return {Denied, fmt::format("the NVIDIA driver does not let this user read {}", what), systemTerms.ifDenied};
    case OperatingSystem:
        return {Denied, "the operating system blocks access to the GPU",
                "Run Loadline in a job or container that the GPU is assigned to."};
    case DriverNotLoaded:
        return {Failed, "the NVIDIA kernel module is not loaded", systemTerms.ifNotLoaded};
    case LibraryVersionMismatch:
        return {Failed, "the NVIDIA library and the loaded kernel module are of different versions",
                "Reboot to finish the driver's upgrade."};
    case GpuIsLost:
        return {Failed, "the GPU is lost: it no longer answers on the bus", systemTerms.ifLost};
    case ResetRequired:
        return {Failed, "the GPU needs a reset", systemTerms.ifResetNeeded};
    default:
        return {Failed, fmt::format("NVML gave error {} when asked for {}", static_cast<int>(status), what),
                systemTerms.ifFailing};
    }
}

Gap explain(const nvml::LoadFailure& failure)
{
    using enum nvml::LoadFailure::Kind;
    if (failure.kind == Refused) {
        return explain(failure.status, "the list of GPUs");
    }
    if (failure.kind == Stub) {
        return {Failed, "libnvidia-ml.so.1 is the CUDA toolkit's stub, not the driver's library",
                "Take the toolkit's \"stubs\" folder out of LD_LIBRARY_PATH; start a container with \"--gpus all\"."};
    }
    if (failure.kind == Unloadable) {
        return {Failed, "the NVIDIA library does not load: " + failure.loaderMessage, "Reinstall the NVIDIA driver."};
    }
    return {Failed, fmt::format("there is an NVIDIA GPU, but {} was not found", systemTerms.libraryFiles[0]),
            systemTerms.ifAbsent};
}

bool needsRelease(nvml::Status status)
{
    return status == nvml::Status::GpuIsLost || status == nvml::Status::ResetRequired;
}

Gap asleep()
{
    return {Asleep, "the GPU is suspended to save power", "Readings start when a program wakes it."};
}

Gap leftToSleep()
{
    return {Asleep, "the GPU is idle, and is left alone so that it can suspend",
            "Readings start again when a program wakes it."};
}

Gap leftForReset(std::uint64_t xid)
{
    return {Failed, fmt::format("the GPU is left alone after Xid {}, so that it can be reset", xid),
            systemTerms.ifResetNeeded};
}

Gap holderUnmatched()
{
    return {Unsupported, "the process holds the GPU open, but the driver's list cannot be matched to it",
            shareHostPids};
}

Gap samplesUnmatched()
{
    return {Unsupported,
            "the driver reports utilization under the host's PIDs, which cannot be matched to a process here",
            "Update the driver to 570 or newer, or start the container with \"--pid=host\"."};
}

Gap workHidden()
{
    return {Partial, "a GPU is in use by processes that the driver does not list in this PID namespace", shareHostPids};
}

Gap nothingToRead(std::span<const PciCard> cards)
{
    if (cards.empty()) {
        return {Unsupported, "no NVIDIA GPU was found", ""};
    }
    if (expectsDriver(cards)) {
        return {Failed, "there is an NVIDIA GPU, but its driver offers none to this process",
                "Run Loadline in a job or container that the GPU is assigned to, and see whether nvidia-smi lists it."};
    }
    return {Unsupported, fmt::format("the NVIDIA GPU is bound to {}, not to NVIDIA's driver", cards.front().driver),
            ""};
}

bool expectsDriver(std::span<const PciCard> cards)
{
    return std::ranges::any_of(cards,
                               [](const PciCard& card) { return card.driver.empty() || card.driver == "nvidia"; });
}

void Verdict::add(std::string_view gpu, const Gap* problem)
{
    ++gpus_;
    if (problem == nullptr) {
        return;
    }
    ++affected_;
    if (!worst_ || (worst_->reason == Asleep && problem->reason != Asleep)) {
        worst_ = *problem;
        worstGpu_ = gpu;
    }
}

SourceStatus Verdict::status(std::string source, std::string whenWorking) const
{
    if (!worst_) {
        return SourceStatus::working(std::move(source), std::move(whenWorking));
    }
    if (affected_ == gpus_) {
        return SourceStatus::from(std::move(source), *worst_);
    }
    const std::string where = worstGpu_.empty() ? "" : " (" + worstGpu_ + ")";
    return {std::move(source), Partial, fmt::format("on {} of {} GPUs, {}{}", affected_, gpus_, worst_->detail, where),
            worst_->remedy};
}

} // namespace loadline::nvidia
