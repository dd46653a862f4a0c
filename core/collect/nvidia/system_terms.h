#pragma once

#include <array>

namespace loadline::nvidia {

/// Where this operating system has NVML, and its remedies for NVML's errors.
struct SystemTerms {
    std::array<const char*, 2> libraryFiles;
    const char* processList; ///< What shows the processes that there are.
    const char* ifAbsent;
    const char* ifDenied;
    const char* ifNotLoaded;
    const char* ifLost;
    const char* ifResetNeeded;
    const char* ifFailing;
};

extern const SystemTerms systemTerms;

} // namespace loadline::nvidia
