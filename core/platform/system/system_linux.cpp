#include "core/platform/system/system.h"

#include "core/platform/files/files.h"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>

#include <fnmatch.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/resource.h>
#include <unistd.h>

namespace loadline {
namespace {

std::optional<Nanoseconds> readCpuClock(clockid_t clock)
{
    timespec time{};
    if (clock_gettime(clock, &time) != 0) {
        return std::nullopt;
    }
    return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

} // namespace

std::optional<Nanoseconds> processCpuTime(Pid pid)
{
    // clock_getcpuclockid() gives this number, which is part of the kernel's ABI (make_process_cpuclock in
    // posix-timers.h), but at the price of a second system call to see whether the process exists.
    constexpr Pid pidMaxLimit = 1 << 22;
    constexpr clockid_t schedulerClock = 2;
    return pid > 0 && pid < pidMaxLimit ? readCpuClock(~pid * 8 + schedulerClock) : std::nullopt;
}

Nanoseconds ownCpuTime()
{
    return readCpuClock(CLOCK_PROCESS_CPUTIME_ID).value();
}

ProcessIdentity ownIdentity()
{
    const FileRoot root;
    return {.host = hostName(),
            .machineId = root.readTrimmed("/etc/machine-id").valueOr(""),
            .bootId = root.readTrimmed("/proc/sys/kernel/random/boot_id").valueOr(""),
            .pidNamespace = root.readLink("/proc/self/ns/pid").valueOr(""),
            .pid = getpid()};
}

std::string hostName()
{
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

std::string userName(std::uint32_t uid)
{
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> strings{};
    getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
    return found != nullptr ? found->pw_name : std::to_string(uid);
}

std::int64_t pageSize()
{
    return sysconf(_SC_PAGESIZE);
}

int descriptorLimit()
{
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
}

bool globMatches(const std::string& glob, const std::string& text)
{
    return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

void becomeBackgroundThread(const std::string& name)
{
    constexpr std::size_t longestName = 15;
    pthread_setname_np(pthread_self(), name.substr(0, longestName).c_str());
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
        sigdelset(&signals, fault);
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

} // namespace loadline
