#include "core/formats/export.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/combine.h"
#include "core/formats/csv/csv_writer.h"
#include "core/formats/csv/wide_writer.h"
#include "core/formats/export_excerpt.h"
#include "core/formats/trace/trace_writer.h"
#include "core/model/error.h"

#include <algorithm>
#include <deque>
#include <queue>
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

/// Finds a host's columns of a wide CSV. It ends the range at the last frame that it saw, since the recording may grow.
SeriesIndex survey(const OpenFrames& open, ExportOptions& options, const std::stop_token& stop,
                   const std::function<void(double)>& progress)
{
    SeriesIndex index;
    Excerpt excerpt(open, options, stop, CheckpointEncoder());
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

/// A frame for each time at which `frame` has earlier events, and then one of the rest. The first has the declarations.
std::deque<FramePtr> piecesOf(const FramePtr& frame)
{
    if (frame->events.empty() || frame->events.front().time >= frame->time) {
        return {frame};
    }
    std::deque<FramePtr> pieces;
    Frame piece = frame->declarations();
    piece.time = frame->events.front().time;
    const auto moveTo = [&](Nanoseconds time) {
        if (time > piece.time) {
            pieces.push_back(std::make_shared<const Frame>(std::move(piece)));
            piece = Frame{.time = time};
        }
    };
    for (const Event& event : frame->events) {
        moveTo(std::min(event.time, frame->time));
        piece.events.push_back(event);
    }
    moveTo(frame->time);
    Frame rest = *frame;
    rest.setDeclarations({});
    rest.events = std::move(piece.events);
    pieces.push_back(std::make_shared<const Frame>(std::move(rest)));
    return pieces;
}

/// Writes the frames of all hosts in order of time. So that the events of several are in order too, it goes by pieces.
ExportResult copyFrames(const std::vector<FrameSource*>& hosts, HostsSink& writer,
                        const std::function<void(double)>& progress)
{
    using Due = std::pair<Nanoseconds, std::size_t>;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due;
    std::vector<std::deque<FramePtr>> ready(hosts.size());
    const auto enqueue = [&](std::size_t host) {
        if (const FramePtr frame = ready[host].empty() ? hosts[host]->next() : nullptr) {
            ready[host] = hosts.size() == 1 ? std::deque{frame} : piecesOf(frame);
        }
        if (!ready[host].empty()) {
            due.emplace(ready[host].front()->time, host);
        }
    };
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        enqueue(host);
    }

    ExportResult result;
    std::vector<double> shares(hosts.size());
    double done = 0;
    while (!due.empty()) {
        const std::size_t host = due.top().second;
        due.pop();
        const FramePtr frame = std::move(ready[host].front());
        ready[host].pop_front();
        writer.writeFor(host, *frame);
        result.readings += frame->samples.size();
        result.values += static_cast<std::uint64_t>(std::ranges::count_if(
            frame->samples, [](const Sample& sample) { return sample.reading.value().has_value(); }));
        const double share = hosts[host]->progress();
        done += share - std::exchange(shares[host], share);
        progress(std::min(done / static_cast<double>(hosts.size()), 1.0));
        enqueue(host); // Only now, so that a source that has been stopped meanwhile gives no further frame.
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
    for (const OpenFrames& open : hosts) {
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
        sources.push_back(&excerpts.emplace_back(open, std::move(settled), stop, CheckpointEncoder()));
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
