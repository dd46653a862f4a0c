#include "core/platform/process/affinity.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace loadline {

Result<std::vector<std::uint64_t>> threadAffinity(Pid thread)
{
    constexpr std::size_t maxWords = 4096;
    // A mask smaller than the kernel's gives EINVAL (sched_getaffinity(2)), and cpu_set_t ends at 1024 CPUs.
    for (std::vector<std::uint64_t> words(16);; words.resize(words.size() * 4)) {
        if (syscall(SYS_sched_getaffinity, thread, words.size() * sizeof(std::uint64_t), words.data()) >= 0) {
            return words;
        }
        if (errno != EINVAL || words.size() >= maxWords) {
            return lastError();
        }
    }
}

} // namespace loadline
