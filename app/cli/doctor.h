#pragma once

#include "app/cli/measure_dram.h"
#include "app/common/options.h"
#include "core/model/frame.h"

namespace loadline {

/// What `loadline-cli doctor` finds out.
struct Diagnosis {
    Recording recording;
    std::vector<SourceStatus> sources;
    std::vector<DeviceInfo> devices;
    std::string logPath; ///< Empty if no log can be written.
    std::optional<DramMeasurement> dram;
};

/// Tries every source once. With `measure`, it also runs the streaming copy.
Diagnosis diagnose(const Options& options, bool measure, std::string logPath);

std::string diagnosisText(const Diagnosis& diagnosis);
std::string diagnosisJson(const Diagnosis& diagnosis);

} // namespace loadline
