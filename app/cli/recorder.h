#pragma once

#include "app/cli/dram_sudo.h"
#include "app/cli/record_options.h"
#include "app/common/options.h"
#include "core/analysis/running_summary.h"
#include "core/platform/output_file.h"
#include "core/sampling/sampling_loop.h"

namespace loadline {

/// A sampler and the file that its frames go to. Every error is a Failure.
class Recorder {
public:
    /// Opens the output, which it leaves as it was until run().
    Recorder(Options options, RecordOptions recordOptions);

    /// Asks for sudo's password if need be, until `stop`. Then takes the baselines and checks the chosen devices.
    void start(const std::stop_token& stop);
    /// Adds a command launched after start() to the watch list. Its end is for the caller to notice.
    void watchCommand(Pid pid);
    /// Records until `loop` is stopped, the duration is over or the named processes have ended. Whatever happens, the
    /// file is completed as far as it can be.
    void run(SamplingLoop& loop);

    std::vector<SourceStatus> sources() const { return sampler_.sources(); }
    Nanoseconds recorded() const { return recorded_; }
    /// Only after start().
    const RunningSummary& summary() const { return *summary_; }
    bool watchedAnyProcess() const { return watchedAnyProcess_; }

private:
    Options options_;
    RecordOptions recordOptions_;
    OutputFile output_;
    DramSudo dramSudo_;
    Sampler sampler_;
    std::unique_ptr<RunningSummary> summary_;
    Nanoseconds recorded_{};
    bool watchedAnyProcess_ = false;
};

} // namespace loadline
