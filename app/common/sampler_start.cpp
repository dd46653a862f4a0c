#include "app/common/sampler_start.h"

#include "core/collect/process/identify.h"
#include "core/model/error.h"

namespace loadline {

void startSampler(Sampler& sampler, Nanoseconds timeout, const std::stop_token& stop)
{
    sampler.start(timeout, stop);
    if (const auto unknown = sampler.unknownDevices(); !unknown.empty() && !stop.stop_requested()) {
        throw Failure("--device: no GPU matches '" + unknown.front() + "'; `loadline-cli doctor` lists them");
    }
}

TaskId identifyCommand(const FileRoot& root, Pid pid)
{
    // Not requireProcess(): a quick command is a zombie by now, and still has CPU time to tell.
    const auto stat = readProcStat(root, pid);
    if (!stat) {
        throw Failure("cannot watch the command: " + stat.error().message());
    }
    return stat->id;
}

} // namespace loadline
