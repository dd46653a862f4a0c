#pragma once

#include "core/model/time.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace loadline {

/// The CPUs that this process may run on.
std::vector<int> usableCpus();

/// Copies one buffer to another, over and over, with a thread on each CPU. Each thread has its own part of both, on
/// its own NUMA node. Throws Failure if there is no memory or no thread to be had.
class StreamingCopy {
public:
    /// `bytes` is the size of each of the two buffers. Every page is in place when this returns.
    StreamingCopy(std::vector<int> cpus, std::uint64_t bytes);

    /// Gives the bytes copied. Each was read once and written once.
    std::uint64_t run(Nanoseconds duration);

private:
    std::vector<int> cpus_;
    std::size_t share_;
    std::vector<std::unique_ptr<char[]>> parts_; ///< For each CPU, the source and then the destination.
};

} // namespace loadline
