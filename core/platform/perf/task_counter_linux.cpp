#include "core/platform/perf/task_counter.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace loadline {

static_assert(TaskEvent::hardware == PERF_TYPE_HARDWARE && TaskEvent::software == PERF_TYPE_SOFTWARE);

Result<File> openTaskCounter([[maybe_unused]] const TaskEvent& event)
{
#ifdef PERF_ATTR_SIZE_VER7 // It came with inherit_thread.
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = event.type;
    attributes.config = event.config;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.inherit = 1;
    attributes.inherit_thread = 1;
    attributes.exclude_kernel = event.userOnly ? 1 : 0;
    attributes.exclude_hv = event.userOnly ? 1 : 0;
    constexpr int anyCpu = -1;
    constexpr int noGroup = -1;
    const long descriptor =
        syscall(SYS_perf_event_open, &attributes, event.thread, anyCpu, noGroup, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) {
        return lastError();
    }
    return File(static_cast<int>(descriptor));
#else
    return std::make_error_code(std::errc::invalid_argument);
#endif
}

} // namespace loadline
