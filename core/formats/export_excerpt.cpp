#include "core/formats/export_excerpt.h"

#include <algorithm>

namespace loadline {
namespace {

using namespace std::chrono_literals;

/// A gap is repeated whenever a value is due: at every tick, or for a costly source every few seconds.
constexpr Nanoseconds gapLookback = 1min;

// People take a range from the milliseconds that a CSV shows, so a time also counts if it is in range once rounded.
bool isBefore(Nanoseconds time, TimeRange range)
{
    return time < range.from && std::chrono::round<std::chrono::milliseconds>(time) < range.from;
}

bool isAfter(Nanoseconds time, TimeRange range)
{
    return time > range.to && std::chrono::round<std::chrono::milliseconds>(time) > range.to;
}

} // namespace

Excerpt::Excerpt(const OpenFrames& open, ExportOptions options, std::stop_token stop,
                 std::optional<CheckpointEncoder> encoder)
    : source_(open(std::max(options.range.from, gapLookback) - gapLookback)),
      options_(std::move(options)),
      stop_(std::move(stop)),
      encoder_(std::move(encoder))
{
}

FramePtr Excerpt::next()
{
    while (!ended_ && !stop_.stop_requested()) {
        FramePtr frame = source_->next();
        if (const Frame* encoded = frame && encoder_ ? &encoder_->encode(*frame) : frame.get();
            encoded != frame.get()) {
            frame = std::make_shared<const Frame>(*encoded);
        }
        if (frame && isAfter(frame->time, options_.range)) {
            frame = lastEvents(*frame);
            ended_ = true;
        }
        if (!frame) {
            ended_ = true;
            break;
        }
        if (isBefore(frame->time, options_.range)) {
            learn(*frame);
            noteGaps(*frame);
            continue;
        }
        if (time_) {
            learn(*frame);
        } else {
            frame = std::make_shared<const Frame>(opening(*frame));
        }
        time_ = frame->time;
        return narrowed(std::move(frame));
    }
    return nullptr;
}

double Excerpt::progress() const
{
    const TimeRange range = options_.range;
    const double ofRange =
        time_ && range.length() > 0s ? toSeconds(*time_ - range.from) / toSeconds(range.length()) : 0;
    return ended_ ? 1 : std::clamp(std::max(ofRange, source_->progress()), 0.0, 1.0);
}

void Excerpt::learn(const Frame& frame)
{
    forget(directory_.advance(frame));
    for (const SeriesInfo& series : frame.series) {
        if (options_.chosen && !options_.chosen(series)) {
            unwanted_.insert(series.id);
        }
    }
}

void Excerpt::forget(const std::vector<SeriesId>& series)
{
    for (const SeriesId id : series) {
        unwanted_.erase(id);
        openGaps_.erase(id);
    }
}

void Excerpt::noteGaps(const Frame& frame)
{
    for (const Sample& sample : frame.samples) {
        if (sample.reading.gap() != nullptr) {
            openGaps_.insert_or_assign(sample.series, sample.reading);
        } else {
            openGaps_.erase(sample.series);
        }
    }
}

/// The first frame past the range can tell of events that lie within it. Null if it does not.
FramePtr Excerpt::lastEvents(const Frame& frame) const
{
    Frame last = frame.changes();
    last.sources.clear();
    last.series.clear();
    std::erase_if(last.events, [this](const Event& event) { return isAfter(event.time, options_.range); });
    if (last.events.empty()) {
        return nullptr;
    }
    for (Event& event : last.events) {
        event.checkpoint.reset(); // Like any reading, it counts at the end of its tick.
    }
    last.time = std::max(last.events.back().time, time_.value_or(-1us) + 1us);
    return std::make_shared<const Frame>(std::move(last));
}

Frame Excerpt::opening(const Frame& frame)
{
    forget(directory_.forgetExited());
    learn(frame);
    Frame first = frame;
    first.setDeclarations(directory_.declarations());
    for (const Sample& sample : frame.samples) {
        openGaps_.erase(sample.series);
    }
    for (const auto& [series, gap] : openGaps_) {
        first.samples.push_back({series, 0s, gap});
    }
    std::ranges::sort(first.samples, {}, &Sample::series);
    // A checkpoint that was read in the range stays among the readings, though its marker is cut off.
    std::erase_if(first.events, [this](const Event& event) { return !isBefore(event.time, options_.range); });
    first = Frame(CheckpointEncoder().encode(first));
    first.events.clear();
    for (Event event : frame.events) {
        if (!isBefore(event.time, options_.range)) {
            first.events.push_back(std::move(event));
        } else if (event.kind == Event::Kind::Exit) { // Or else the task would seem to live on.
            event.time = std::min(frame.time, std::chrono::ceil<std::chrono::microseconds>(options_.range.from) + 0ns);
            first.events.push_back(std::move(event));
        }
    }
    return first;
}

FramePtr Excerpt::narrowed(FramePtr frame) const
{
    if (unwanted_.empty() && (options_.commandLines || frame->processes.empty())) {
        return frame;
    }
    Frame kept = *frame;
    std::erase_if(kept.series, [this](const SeriesInfo& series) { return unwanted_.contains(series.id); });
    std::erase_if(kept.samples, [this](const Sample& sample) { return unwanted_.contains(sample.series); });
    if (!options_.commandLines) {
        for (ProcessInfo& process : kept.processes) {
            process.commandLine.clear();
        }
    }
    return std::make_shared<const Frame>(std::move(kept));
}

} // namespace loadline
