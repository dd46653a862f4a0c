#pragma once

#include "app/cli/dram_sudo.h"
#include "app/cli/recording_output.h"
#include "app/common/options.h"
#include "core/analysis/running_summary.h"
#include "core/sampling/sampling_loop.h"

namespace loadline {

/// A sampler whose frames go to an output and a summary. Every error is a Failure.
class Recorder {
public:
    Recorder(Options options, RecordingOutput& output, std::optional<Nanoseconds> duration);

    /// Asks for sudo's password if need be, until `stop`. Then takes the baselines and checks the chosen devices.
    void start(const std::stop_token& stop);
    /// Adds a command launched after start() to the watch list. Its end is for the caller to notice.
    void watchCommand(Pid pid);
    /// Records until `loop` is stopped, the duration is over or the named processes have ended. Whatever happens,
    /// the caller is then to finish the output.
    void run(SamplingLoop& loop);

    std::vector<SourceStatus> sources() const { return sampler_.sources(); }
    Nanoseconds recorded() const { return recorded_; }
    /// Only after start().
    const RunningSummary& summary() const { return *summary_; }
    bool watchedAnyProcess() const { return watchedAnyProcess_; }

private:
    Options options_;
    RecordingOutput& output_;
    std::optional<Nanoseconds> duration_;
    DramSudo dramSudo_;
    Sampler sampler_;
    std::unique_ptr<RunningSummary> summary_;
    Nanoseconds recorded_{};
    bool watchedAnyProcess_ = false;
};

} // namespace loadline
