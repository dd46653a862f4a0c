#include "app/cli/recorder.h"

#include "app/cli/program.h"
#include "app/common/sampler_start.h"
#include "core/formats/capture/live_capture_writer.h"
#include "core/formats/export.h"
#include "core/model/error.h"
#include "core/platform/log.h"

#include <algorithm>

namespace loadline {
namespace {

void salvage(FrameSink& writer)
{
    try {
        writer.finish();
    } catch (const Failure& error) {
        log::fault(error.what()); // The user hears of the error that came first.
    }
}

} // namespace

Recorder::Recorder(Options options, RecordOptions recordOptions)
    : options_(std::move(options)),
      recordOptions_(std::move(recordOptions)),
      output_(recordOptions_.output.path, OutputFile::Mode::InPlace, recordOptions_.output.force),
      sampler_(options_.machine, options_.settings, dramSudo_.collectors())
{
}

void Recorder::start(const std::stop_token& stop)
{
    dramSudo_.authorise(options_, stop);
    startSampler(sampler_, driverPatience, stop);
    summary_ = std::make_unique<RunningSummary>(sampler_.recording()); // The host is not described until now.
}

void Recorder::watchCommand(Pid pid)
{
    options_.settings.watch.processes.push_back(identifyCommand(options_.machine.root, pid));
    sampler_.apply(options_.settings);
}

void Recorder::run(SamplingLoop& loop)
{
    const bool text = recordOptions_.format != ExportFormat::Capture;
    const auto writer = text ? makeWriter(sampler_.recording(), output_, {.format = recordOptions_.format})
                             : makeLiveCaptureWriter(sampler_.recording(), output_);
    const auto onFrame = [&](const FramePtr& frame) {
        writer->write(*frame);
        if (text) { // For whoever follows the file. A capture flushes itself, in blocks that pack well.
            writer->flush();
        }
        summary_->append(*frame);
        recorded_ = frame->time;
        watchedAnyProcess_ = watchedAnyProcess_ || std::ranges::any_of(frame->processes, &ProcessInfo::watched);
        if (options_.command.empty() && sampler_.namedProcessesEnded()) {
            loop.stop();
        }
    };
    try {
        loop.run(sampler_, {.frame = onFrame}, recordOptions_.duration);
    } catch (const std::exception&) {
        salvage(*writer);
        throw;
    }
    writer->finish();
    output_.finish();
}

} // namespace loadline
