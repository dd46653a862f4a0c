#include "core/formats/export.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/checkpoint_series.h"
#include "core/formats/combine.h"
#include "core/formats/csv/csv_writer.h"
#include "core/formats/csv/wide_writer.h"
#include "core/formats/export_excerpt.h"
#include "core/formats/interleaving.h"
#include "core/formats/trace/trace_writer.h"
#include "core/model/error.h"

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

/// The first pass of a wide export only reads, so it is the shorter one.
constexpr double surveyShare = 0.4;

/// Passes on progress only when it has risen by a visible step.
class Progress {
public:
    explicit Progress(std::function<void(double)> tell) : tell_(std::move(tell)) {}

    void reach(double share)
    {
        if (tell_ && (share >= told_ + 0.001 || (share >= 1 && told_ < 1))) {
            told_ = share;
            tell_(share);
        }
    }

private:
    std::function<void(double)> tell_;
    double told_ = 0;
};

/// Checkpoints become series before an Excerpt chooses, so a range or a pattern of metrics applies to them too.
class EncodedSource final : public FrameSource {
public:
    explicit EncodedSource(std::unique_ptr<FrameSource> source) : source_(std::move(source)) {}

    const Recording& recording() const override { return source_->recording(); }
    double progress() const override { return source_->progress(); }
    std::vector<std::string> warnings() const override { return source_->warnings(); }

    FramePtr next() override
    {
        const FramePtr frame = source_->next();
        const Frame* encoded = frame ? &checkpoints_.encode(*frame) : nullptr;
        return encoded == frame.get() ? frame : std::make_shared<const Frame>(*encoded);
    }

private:
    std::unique_ptr<FrameSource> source_;
    CheckpointEncoder checkpoints_;
};

/// Finds a host's columns of a wide CSV. It ends the range at the last frame that it saw, since the recording may grow.
SeriesIndex survey(const OpenFrames& open, ExportOptions& options, const std::stop_token& stop,
                   const std::function<void(double)>& progress)
{
    SeriesIndex index;
    Excerpt excerpt(open, options, stop);
    while (const FramePtr frame = excerpt.next()) {
        index.declare(*frame);
        for (const Sample& sample : frame->samples) {
            index.numberOf(sample.series);
        }
        options.range.to = frame->time;
        progress(excerpt.progress());
    }
    return index;
}

class CaptureOfOneHost final : public HostsSink {
public:
    CaptureOfOneHost(const Recording& recording, ByteSink& output) : writer_(makeCaptureWriter(recording, output)) {}

    void writeFor(std::size_t /*host*/, const Frame& frame) override { writer_->write(frame); }
    void flush() override { writer_->flush(); }
    void finish() override { writer_->finish(); }

private:
    std::unique_ptr<FrameSink> writer_;
};

std::unique_ptr<HostsSink> makeHostsWriter(const std::vector<Recording>& hosts, ByteSink& output,
                                           const ExportOptions& options)
{
    if (options.format == ExportFormat::Csv) {
        return makeHostsCsvWriter(hosts, output, {options.semicolons, options.chosenEvents});
    }
    if (options.format == ExportFormat::Trace) {
        return makeTraceWriter(hosts, output);
    }
    return std::make_unique<CaptureOfOneHost>(hosts.front(), output);
}

ExportResult copyFrames(const std::vector<FrameSource*>& hosts, HostsSink& writer,
                        const std::function<void(double)>& progress)
{
    ExportResult result;
    std::vector<double> shares(hosts.size());
    double done = 0;
    Interleaving frames(hosts);
    while (const auto turn = frames.next()) {
        writer.writeFor(turn->host, *turn->frame);
        result.readings += turn->frame->samples.size();
        result.values += static_cast<std::uint64_t>(std::ranges::count_if(
            turn->frame->samples, [](const Sample& sample) { return sample.reading.value().has_value(); }));
        const double share = hosts[turn->host]->progress();
        done += share - std::exchange(shares[turn->host], share);
        progress(std::min(done / static_cast<double>(hosts.size()), 1.0));
    }
    for (const FrameSource* host : hosts) {
        std::ranges::move(host->warnings(), std::back_inserter(result.warnings));
    }
    return result;
}

} // namespace

std::unique_ptr<FrameSink> makeWriter(const Recording& recording, ByteSink& output, const ExportOptions& options)
{
    return makeHostsWriter({recording}, output, options);
}

ExportResult exportRecording(const OpenFrames& open, ByteSink& output, const ExportOptions& options,
                             const std::stop_token& stop, const std::function<void(double)>& progress)
{
    return exportHosts({open}, output, options, stop, progress);
}

ExportResult exportHosts(const std::vector<OpenFrames>& hosts, ByteSink& output, const ExportOptions& options,
                         const std::stop_token& stop, const std::function<void(double)>& progress)
{
    if (hosts.empty()) {
        throw Failure("there is no host to export");
    }
    if (hosts.size() > 1 && options.format == ExportFormat::Capture) {
        throw Failure("a capture holds one host, so each host needs a file of its own");
    }
    Progress meter(progress);
    const bool wide = options.wide && options.format == ExportFormat::Csv;
    std::vector<SeriesIndex> columns;
    std::deque<Excerpt> excerpts;
    std::vector<FrameSource*> sources;
    std::vector<Recording> recordings;
    std::set<std::string> names; // Live hosts can share one, as cloned virtual machines do.
    for (const OpenFrames& host : hosts) {
        const OpenFrames open = [&](Nanoseconds from) { return std::make_unique<EncodedSource>(host(from)); };
        ExportOptions settled = options;
        if (wide) {
            columns.push_back(survey(open, settled, stop, [&](double share) {
                meter.reach((static_cast<double>(sources.size()) + share) / static_cast<double>(hosts.size()) *
                            surveyShare);
            }));
        }
        if (stop.stop_requested()) {
            return {};
        }
        sources.push_back(&excerpts.emplace_back(open, std::move(settled), stop));
        recordings.push_back(sources.back()->recording());
        recordings.back().host = uniqueHostName(recordings.back().host, names);
    }

    const auto writer = wide ? makeWideWriter(recordings, output, std::move(columns), options.semicolons)
                             : makeHostsWriter(recordings, output, options);
    const double done = wide ? surveyShare : 0;
    ExportResult result = copyFrames(sources, *writer, [&](double share) { meter.reach(done + share * (1 - done)); });
    result.complete = !stop.stop_requested();
    if (result.complete) {
        writer->finish();
        meter.reach(1);
    }
    return result;
}

} // namespace loadline
