#include "core/sampling/frame_builder.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;

Nanoseconds wholeMicroseconds(Nanoseconds time)
{
    return std::chrono::round<std::chrono::microseconds>(time);
}

/// How long a series with this period can go without a sample, short of having missed one.
Nanoseconds longestPause(const Method& method)
{
    return method.period * 19 / 10;
}

Reading atResolution(const Metric& metric, Reading reading)
{
    constexpr double largest = 9e15; // Up to here a double holds every whole number.
    const auto value = reading.value();
    if (!value) {
        return reading;
    }
    if (!std::isfinite(*value) || std::abs(*value) > largest * metric.fromSteps(1)) {
        return Gap{GapReason::Failed, "the source gave an impossible value", {}};
    }
    return {metric.fromSteps(metric.toSteps(*value)), reading.qualifier()};
}

template <typename Info>
void addIfChanged(std::vector<Info>& list, const Info& info, const Info* known)
{
    if (known == nullptr || *known != info) {
        list.push_back(info);
    }
}

} // namespace

std::size_t FrameBuilder::KeyHash::operator()(const Key& key) const noexcept
{
    const Subject& subject = key.subject;
    std::size_t hash = std::hash<const Metric*>()(key.metric);
    hash = hash * 31 + std::hash<TaskId>()(subject.thread ? subject.thread : subject.process);
    for (const std::string* text : {&subject.device, &subject.part}) {
        hash = text->empty() ? hash : hash * 31 + std::hash<std::string>()(*text);
    }
    return hash;
}

void FrameBuilder::begin(Nanoseconds time)
{
    frame_.time = std::max<Nanoseconds>(wholeMicroseconds(time), previousTime_ + 1us);
}

void FrameBuilder::add(std::string_view source, Batch batch)
{
    Feed& feed = feeds_[source];
    const TimeRange tick{std::max(feed.time, feed.baseline), frame_.time};
    if (source == "probe") {
        placeProbeTimes(batch, tick);
    }
    addDescriptions(source, batch);
    for (Measurement& measurement : batch.measurements) {
        addMeasurement(source, tick.length(), measurement);
    }
    feed.time = frame_.time;
}

/// The probe source gives its times since boot, since a collector does not know when the recording began.
void FrameBuilder::placeProbeTimes(Batch& batch, TimeRange tick)
{
    const auto place = [&](Nanoseconds sinceBoot) {
        return std::min(wholeMicroseconds(sinceBoot) - wholeMicroseconds(startSinceBoot_), tick.to);
    };
    for (Event& event : batch.events) {
        event.time = place(event.time);
        if (const auto& read = event.checkpoint) {
            event.checkpoint = {event.time, tick, atResolution(metric("probe.checkpoint.operations"), read->operations),
                                atResolution(metric("probe.checkpoint.syncs"), read->syncs)};
        }
    }
    for (Measurement& measurement : batch.measurements) {
        if (const auto seconds = measurement.reading.value(); seconds && measurement.metric->id == "probe.created") {
            measurement.reading = toSeconds(place(fromSeconds(*seconds)));
            repeats_.expectRepeats(measurement.subject.process);
        }
    }
}

void FrameBuilder::addBaseline(std::string_view source, Batch batch)
{
    addDescriptions(source, batch);
    feeds_[source].baseline = std::max(frame_.time, previousTime_);
}

void FrameBuilder::addDescriptions(std::string_view source, Batch& batch)
{
    std::ranges::move(batch.events, std::back_inserter(frame_.events));
    for (ProcessInfo& process : batch.processes) {
        const bool known = directory_.process(process.id) != nullptr || processes_.contains(process.id);
        if ((source == "process" || !known) && !directory_.exitTime(process.id)) {
            processes_[process.id] = std::move(process);
        }
    }
    for (ThreadInfo& thread : batch.threads) {
        threads_[thread.id] = std::move(thread);
    }
}

void FrameBuilder::addMeasurement(std::string_view source, Nanoseconds sinceLastBatch, Measurement& measurement)
{
    const Subject& subject = measurement.subject;
    if (sinceLastBatch <= 0ns || (subject.process && directory_.exitTime(subject.process, subject.thread))) {
        return;
    }
    const auto [entry, isNew] = findOrAdd(measurement);
    Series& series = entry->second;
    if (series.time == frame_.time) {
        return;
    }
    if (isNew) {
        series.id = nextId_++;
    }
    if (isNew || series.method.name != measurement.method.name) {
        frame_.series.push_back(
            {series.id, measurement.metric, entry->first.subject, std::string(measurement.method.name)});
    }
    series.source = source;
    series.off = false;
    series.method = measurement.method;

    const Nanoseconds sinceLast = frame_.time - series.time.value_or(0ns);
    const bool unbroken = series.time && sinceLast <= std::max(sinceLastBatch, longestPause(series.method));
    const Nanoseconds ownSpan = std::max(sinceLastBatch, wholeMicroseconds(series.method.period));
    addSample(series, unbroken ? sinceLast : std::min(ownSpan, sinceLast),
              atResolution(*measurement.metric, std::move(measurement.reading)));
}

/// Series come in much the same order on every tick, and following that misses the processor's cache less than hashing.
std::pair<FrameBuilder::Entry*, bool> FrameBuilder::findOrAdd(Measurement& measurement)
{
    Entry* entry = measuredLast_ != nullptr ? measuredLast_->second.follower : nullptr;
    bool isNew = false;
    if (entry == nullptr || entry->first.metric != measurement.metric || entry->first.subject != measurement.subject) {
        const auto [place, added] = series_.try_emplace({measurement.metric, std::move(measurement.subject)});
        entry = &*place;
        isNew = added;
        if (measuredLast_ != nullptr) {
            measuredLast_->second.follower = entry;
        }
    }
    measuredLast_ = entry;
    return {entry, isNew};
}

void FrameBuilder::addSample(Series& series, Nanoseconds span, Reading reading)
{
    series.time = frame_.time;
    if (reading != series.reading) { // Otherwise a gap that goes on keeps sharing its text.
        series.reading = std::move(reading);
    }
    frame_.samples.push_back({series.id, span, series.reading});
}

void FrameBuilder::addGap(const Key& key, Series& series, const Reading& gap)
{
    if (series.time < frame_.time && !directory_.exitTime(key.subject.process, key.subject.thread)) {
        addSample(series, frame_.time - *series.time, gap);
    }
}

bool FrameBuilder::isCurrent(const Series& series) const
{
    const Feed& feed = feeds_.at(series.source);
    return series.time && !series.off && *series.time + longestPause(series.method) >= feed.time;
}

void FrameBuilder::interrupt(std::string_view source, const Gap& gap)
{
    const Reading reading = gap;
    for (auto& [key, series] : series_) {
        if (series.source == source && isCurrent(series)) {
            addGap(key, series, reading);
        }
    }
    feeds_[source].time = frame_.time;
}

void FrameBuilder::switchOff(const std::function<bool(std::string_view, const Metric&, const Subject&)>& isOff)
{
    for (auto& [key, series] : series_) {
        if (isCurrent(series) && isOff(series.source, *key.metric, key.subject)) {
            series.off = true;
            switchedOff_.push_back(key);
        }
    }
}

void FrameBuilder::markSwitchedOff()
{
    for (const Key& key : std::exchange(switchedOff_, {})) {
        addGap(key, series_.at(key), Gap::ofSwitchedOffSource());
    }
}

std::vector<std::pair<Subject, Reading>> FrameBuilder::newest(const Metric& metric) const
{
    std::vector<std::pair<Subject, Reading>> found;
    for (const auto& [key, series] : series_) {
        if (key.metric == &metric && isCurrent(series)) {
            found.emplace_back(key.subject, series.reading);
        }
    }
    return found;
}

void FrameBuilder::placeEvents()
{
    std::set<std::pair<TaskId, TaskId>> exits;
    std::erase_if(frame_.events, [&](const Event& event) {
        if (event.kind != Event::Kind::Exit) {
            return false;
        }
        const bool described = directory_.process(event.process) != nullptr || processes_.contains(event.process);
        return !described || directory_.exitTime(event.process, event.thread) ||
               !exits.emplace(event.process, event.thread).second;
    });
    for (Event& event : frame_.events) {
        const Nanoseconds started = (event.thread ? event.thread : event.process).started - startSinceBoot_;
        const bool hasTime = event.kind == Event::Kind::Marker || event.kind == Event::Kind::Alert;
        const Nanoseconds time = event.kind == Event::Kind::Start ? started : hasTime ? event.time : frame_.time;
        event.time = std::clamp(wholeMicroseconds(time), previousTime_, frame_.time);
    }
    std::ranges::stable_sort(frame_.events, {}, &Event::time);
}

void FrameBuilder::forget(const std::vector<SeriesId>& ended)
{
    if (!ended.empty()) {
        std::erase_if(series_, [&](const auto& entry) { return std::ranges::binary_search(ended, entry.second.id); });
        measuredLast_ = nullptr;
        for (auto& [key, series] : series_) {
            series.follower = nullptr;
        }
    }
}

FramePtr FrameBuilder::finish(const std::vector<SourceStatus>& sources, const std::vector<DeviceInfo>& devices)
{
    for (const SourceStatus& status : sources) {
        if (std::ranges::find(directory_.sources(), status) == directory_.sources().end()) {
            frame_.sources.push_back(status);
        }
    }
    for (const DeviceInfo& device : devices) {
        addIfChanged(frame_.devices, device, directory_.device(device.id));
    }
    markSwitchedOff();
    placeEvents();
    for (const auto& [id, process] : std::exchange(processes_, {})) {
        addIfChanged(frame_.processes, process, directory_.process(id));
    }
    for (const auto& [id, thread] : std::exchange(threads_, {})) {
        addIfChanged(frame_.threads, thread, directory_.thread(id));
    }
    if (!std::ranges::is_sorted(frame_.samples, {}, &Sample::series)) {
        std::ranges::sort(frame_.samples, {}, &Sample::series);
    }
    repeats_.removeFrom(frame_);
    forget(directory_.advance(frame_));
    previousTime_ = frame_.time;

    auto frame = std::make_shared<const Frame>(std::exchange(frame_, {}));
    frame_.samples.reserve(frame->samples.size());
    return frame;
}

} // namespace loadline
