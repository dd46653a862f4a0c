#include "core/platform/perf/streaming_copy.h"

#include "core/model/error.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>

#include <sched.h>

namespace loadline {
namespace {

constexpr std::size_t page = 4096;
/// Large enough for memcpy to bypass the cache where it can, and small enough to stop in time.
constexpr std::size_t longestCopy = std::size_t{64} << 20;
constexpr int maxCpus = 8192; // The kernel's highest NR_CPUS.

using CpuMask = cpu_set_t[maxCpus / CPU_SETSIZE];

template <typename Job>
void onEachCpu(const std::vector<int>& cpus, const Job& job)
{
    try {
        std::vector<std::future<void>> threads;
        threads.reserve(cpus.size());
        for (std::size_t index = 0; index < cpus.size(); ++index) {
            threads.push_back(std::async(std::launch::async, [&, index] {
                CpuMask only{};
                CPU_SET_S(cpus[index], sizeof only, only);
                sched_setaffinity(0, sizeof only, only);
                job(index);
            }));
        }
        for (auto& thread : threads) {
            thread.get();
        }
    } catch (const std::bad_alloc&) {
        throw Failure("not enough memory for the streaming copy");
    } catch (const std::system_error& error) {
        throw Failure("cannot start the streaming copy's threads: " + error.code().message());
    }
}

} // namespace

std::vector<int> usableCpus()
{
    CpuMask mask{};
    if (sched_getaffinity(0, sizeof mask, mask) != 0) {
        return {std::max(sched_getcpu(), 0)};
    }
    std::vector<int> cpus;
    for (int cpu = 0; cpu < maxCpus; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask)) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

StreamingCopy::StreamingCopy(std::vector<int> cpus, std::uint64_t bytes)
    : cpus_(std::move(cpus)), share_(std::max<std::size_t>(bytes / cpus_.size() / page, 1) * page), parts_(cpus_.size())
{
    onEachCpu(cpus_, [this](std::size_t index) {
        parts_[index] = std::make_unique_for_overwrite<char[]>(2 * share_);
        // A page lands on the node that first writes it. Not zeros, which some CPUs need not write out.
        std::memset(parts_[index].get(), 0x5a, 2 * share_);
    });
}

std::uint64_t StreamingCopy::run(Nanoseconds duration)
{
    const auto deadline = std::chrono::steady_clock::now() + duration;
    std::atomic<std::uint64_t> total = 0;
    onEachCpu(cpus_, [&](std::size_t index) {
        char* source = parts_[index].get();
        std::uint64_t copied = 0;
        do {
            const std::size_t offset = copied % share_;
            const std::size_t size = std::min(longestCopy, share_ - offset);
            std::memcpy(source + share_ + offset, source + offset, size);
            copied += size;
        } while (std::chrono::steady_clock::now() < deadline);
        total += copied;
    });
    return total;
}

} // namespace loadline
