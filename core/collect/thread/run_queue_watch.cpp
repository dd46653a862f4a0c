#include "core/collect/thread/run_queue_watch.h"

#include "core/model/text.h"

namespace loadline {
namespace {

/// From "0.20 0.18 0.12 3/80 11206".
std::optional<int> parseRunnable(std::string_view loadavg)
{
    const std::string_view head = loadavg.substr(0, loadavg.find('/'));
    return parseNumber<int>(head.substr(head.rfind(' ') + 1));
}

/// From a first line of "some avg10=0.00 avg60=0.00 avg300=0.00 total=1234".
std::optional<std::int64_t> parseStalledMicroseconds(std::string_view pressure)
{
    const std::string_view line = pressure.substr(0, pressure.find('\n'));
    return parseNumber<std::int64_t>(line.substr(line.rfind('=') + 1));
}

} // namespace

bool RunQueueWatch::hasUnknownWaiters(const Machine& machine, int knownRunnable, std::string& buffer)
{
    const int runnable = parseRunnable(loadavg_.read(machine.root, buffer).valueOr({})).value_or(0);
    const auto stalled = parseStalledMicroseconds(pressure_.read(machine.root, buffer).valueOr({}));
    const auto before = std::exchange(stall_, std::nullopt);
    if (stalled) {
        stall_ = {std::chrono::microseconds(*stalled), machine.clock->monotonic()};
    }
    if (runnable <= knownRunnable + 1) { // One is this thread.
        return false;
    }
    // Pressure is a mean over the busy CPUs (collect_percpu_times in kernel/sched/psi.c), which are at most `runnable`.
    constexpr double minWait = 0.25;
    return !before || !stall_ ||
           toSeconds(stall_->total - before->total) * runnable >= minWait * toSeconds(stall_->time - before->time);
}

} // namespace loadline
