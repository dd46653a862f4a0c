#pragma once

#include "core/collect/nvidia/nvml_library.h"
#include "core/collect/nvidia/pci_cards.h"
#include "core/model/source.h"

#include <span>

/// The capability report: causes and remedies, in the user's words.
namespace loadline::nvidia {

inline constexpr auto shareHostPids = "Start the container with \"--pid=host\", or run Loadline on the host.";

/// `what` is the thing asked for, such as "utilization".
Gap explain(nvml::Status status, std::string_view what);
Gap explain(const nvml::LoadFailure& failure);
/// The GPU is lost or needs a reset.
bool needsRelease(nvml::Status status);
Gap asleep();
Gap leftToSleep();
Gap leftForReset(std::uint64_t xid);
/// Why a process that holds a GPU open has no figures, where the driver does give a list.
Gap holderUnmatched();
Gap samplesUnmatched();
Gap workHidden();
/// Why NVML has no GPU to offer. On most machines that is no fault.
Gap nothingToRead(std::span<const PciCard> cards);
/// True if the machine has a GPU that NVML ought to be able to read.
bool expectsDriver(std::span<const PciCard> cards);

/// Folds what happened on each GPU into one source's status.
class Verdict {
public:
    /// `problem` is null for a GPU that answered. `gpu` names it, if anything does.
    void add(std::string_view gpu, const Gap* problem);
    SourceStatus status(std::string source, std::string whenWorking) const;

private:
    int gpus_ = 0;
    int affected_ = 0;
    std::optional<Gap> worst_;
    std::string worstGpu_;
};

} // namespace loadline::nvidia
