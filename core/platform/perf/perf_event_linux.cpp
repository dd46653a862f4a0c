#include "core/platform/perf/perf_event.h"

#include "core/platform/system/interceptor.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace loadline {

Result<File> openPerfCounter(const PerfEvent& event)
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->openCounter(event, [&] { return openPerfCounter(event); });
    }
    // Uncore PMUs refuse every exclude_* flag, and a sample period.
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = event.type;
    attributes.config = event.config[0];
    attributes.config1 = event.config[1];
    attributes.config2 = event.config[2];
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    constexpr pid_t everyProcess = -1;
    constexpr int noGroup = -1;
    long descriptor = syscall(SYS_perf_event_open, &attributes, everyProcess, event.cpu, noGroup, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0 && errno == EINVAL) { // That flag came with Linux 3.14.
        descriptor = syscall(SYS_perf_event_open, &attributes, everyProcess, event.cpu, noGroup, 0UL);
        if (descriptor >= 0) {
            fcntl(static_cast<int>(descriptor), F_SETFD, FD_CLOEXEC);
        }
    }
    if (descriptor < 0) {
        return lastError();
    }
    return File(static_cast<int>(descriptor));
}

Result<PerfCount> readPerfCounter(const File& counter)
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->count(counter, [&] { return readPerfCounter(counter); });
    }
    std::array<std::uint64_t, 3> words{};
    const ssize_t size = TEMP_FAILURE_RETRY(read(counter.descriptor(), words.data(), sizeof words));
    if (size < 0) {
        return lastError();
    }
    if (size != sizeof words) { // An event in the error state reads as empty (perf_event_open(2)).
        return std::make_error_code(std::errc::no_message_available);
    }
    return PerfCount{words[0], Nanoseconds(words[1]), Nanoseconds(words[2])};
}

} // namespace loadline
