#include "core/collect/nvidia/system_terms.h"

namespace loadline::nvidia {

const SystemTerms systemTerms{
    // The name with no version may be missing, or be the CUDA toolkit's stub. WSL's folder is not always on the
    // loader's path.
    .libraryFiles = {"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"},
    .processList = "/proc",
    .ifAbsent = "Install the NVIDIA driver with its utilities; start a container with \"--gpus all\".",
    .ifDenied = "Check that you may open /dev/nvidia*, and that the GPU is assigned to your job or container.",
    .ifNotLoaded = "Run \"sudo modprobe nvidia\"; if that fails, reinstall the driver for this kernel.",
    .ifLost = "Look for Xid messages in the kernel log, then reboot.",
    .ifResetNeeded = "Stop its jobs and run \"sudo nvidia-smi --gpu-reset\", or reboot.",
    .ifFailing = "See whether nvidia-smi works, and look for NVRM messages in the kernel log.",
};

} // namespace loadline::nvidia
