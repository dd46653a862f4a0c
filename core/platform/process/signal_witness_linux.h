#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// Tells a signal sent to Loadline alone from one sent to its whole process group or control group, which the kernel
/// does not. The witness is an idle child process: what reaches it as well has also reached the launched command.
class SignalWitness {
public:
    SignalWitness();
    SignalWitness(const SignalWitness&) = delete;
    SignalWitness& operator=(const SignalWitness&) = delete;
    ~SignalWitness();

    /// Whether it got `signal` since it was last asked, or gets it within a moment. False if there is no witness.
    bool saw(int signal) const;

private:
    Pid pid_ = -1;
    File socket_;
};

} // namespace loadline
