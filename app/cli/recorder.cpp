#include "app/cli/recorder.h"

#include "app/cli/program.h"
#include "app/common/sampler_start.h"
#include "core/model/secrets.h"

#include <algorithm>

namespace loadline {

Recorder::Recorder(Options options, RecordingOutput& output, std::optional<Nanoseconds> duration)
    : options_(std::move(options)),
      output_(output),
      duration_(duration),
      sampler_(options_.machine, options_.settings, dramSudo_.collectors())
{
}

void Recorder::start(const std::stop_token& stop)
{
    dramSudo_.authorise(options_, stop);
    startSampler(sampler_, driverTimeout, stop);
    summary_ = std::make_unique<RunningSummary>(sampler_.recording()); // The host is not described until now.
    const std::string line = maskedCommandLine(options_.command);
    output_.begin(sampler_.recording(),
                  {.command = options_.settings.commandLines ? line : line.substr(0, line.find(' '))});
}

void Recorder::watchCommand(Pid pid)
{
    options_.settings.watch.processes.push_back(identifyCommand(options_.machine.root, pid));
    sampler_.apply(options_.settings);
}

void Recorder::run(SamplingLoop& loop)
{
    const auto onFrame = [&](const FramePtr& frame) {
        output_.write(*frame);
        summary_->append(*frame);
        recorded_ = frame->time;
        watchedAnyProcess_ = watchedAnyProcess_ || std::ranges::any_of(frame->processes, &ProcessInfo::watched);
        if (options_.command.empty() && sampler_.namedProcessesEnded()) {
            loop.stop();
        }
    };
    loop.run(sampler_, {.frame = onFrame}, duration_);
}

} // namespace loadline
