#include "core/formats/checkpoint_series.h"

#include "core/model/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace loadline {
namespace {

constexpr auto checkpointFields =
    std::to_array<MetricId>({"probe.checkpoint.time", "probe.checkpoint.operations", "probe.checkpoint.syncs"});

/// The series' place and field, if it is one of a checkpoint.
std::optional<std::pair<int, std::size_t>> checkpointColumn(const SeriesInfo& series)
{
    const auto* field = std::ranges::find(checkpointFields, series.metric->id);
    if (field == checkpointFields.end()) {
        return std::nullopt;
    }
    return std::pair(parseNumber<int>(series.subject.part).value_or(0),
                     static_cast<std::size_t>(field - checkpointFields.begin()));
}

/// A few tens of megabytes, or a thousand frames.
constexpr std::size_t maxHeldWeight = 256'000;

std::size_t heldWeightOf(const Frame& frame)
{
    return 256 + frame.samples.size() + frame.changeCount();
}

} // namespace

const Frame& CheckpointEncoder::encode(const Frame& frame)
{
    for (const SeriesInfo& series : frame.series) {
        if (const auto column = checkpointColumn(series)) {
            ids_[series.subject.process][*column] = series.id;
            nextId_ = std::max(nextId_, series.id + 1);
        }
    }
    for (const Event& event : frame.events) {
        if (event.checkpoint) {
            pending_.emplace_back(event.process, *event.checkpoint);
        }
    }
    const bool changed = !pending_.empty();
    if (changed) {
        encoded_ = frame;
        for (Event& event : encoded_.events) {
            event.checkpoint.reset();
        }
        std::map<TaskId, int> places;
        for (auto& [process, checkpoint] : std::exchange(pending_, {})) {
            if (checkpoint.tick.to <= frame.time) {
                addSamples(process, checkpoint, places);
            } else {
                pending_.emplace_back(process, std::move(checkpoint));
            }
        }
        std::vector<Sample>& samples = encoded_.samples;
        std::ranges::move(std::exchange(samples_, {}), std::back_inserter(samples));
        std::ranges::stable_sort(samples, {}, &Sample::series);
        samples.erase(std::ranges::unique(samples, {}, &Sample::series).begin(),
                      samples.end()); // A file's ids can clash.
    }
    for (const Event& event : frame.events) {
        if (event.isProcessExit()) {
            ids_.erase(event.process);
        }
    }
    return changed ? encoded_ : frame;
}

void CheckpointEncoder::addSamples(TaskId process, const Checkpoint& checkpoint, std::map<TaskId, int>& places)
{
    int& place = places[process];
    while (encoded_.sampleOf(idOf(process, place, 0)) != nullptr) { // Of a marker that an excerpt has cut off.
        ++place;
    }
    const std::array<Reading, 3> readings{toSeconds(checkpoint.time), checkpoint.operations, checkpoint.syncs};
    for (std::size_t field = 0; field < readings.size(); ++field) {
        samples_.push_back({idOf(process, place, field), checkpoint.tick.length(), readings[field]});
    }
    ++place;
}

SeriesId CheckpointEncoder::idOf(TaskId process, int place, std::size_t field)
{
    const auto [entry, isNew] = ids_[process].try_emplace({place, field}, nextId_);
    if (isNew) {
        encoded_.series.push_back({nextId_++,
                                   &metric(checkpointFields[field]),
                                   {.process = process, .part = std::to_string(place)},
                                   "probe"});
    }
    return entry->second;
}

/// The samples of one checkpoint, by field.
struct CheckpointDecoder::Record {
    std::array<SeriesId, 3> series{};
    std::array<std::optional<Point>, 3> points;

    bool isComplete() const { return points[0] && points[0]->reading.value() && points[1] && points[2]; }
    Checkpoint checkpoint() const
    {
        const Point& made = *points[0];
        return {timeFromValue(*made.reading.value()),
                {made.time - made.span, made.time},
                points[1]->reading,
                points[2]->reading};
    }
};

void CheckpointDecoder::add(Frame frame)
{
    Frame& held = held_.emplace_back(std::move(frame));
    declare(held, waiting_);
    if (!waiting_.empty()) {
        Records records;
        for (const Sample& sample : held.samples) {
            note(records, sample.series, {held.time, sample.span, sample.reading});
        }
        const std::vector<SeriesId> moved = attach(records, waiting_, true);
        std::erase_if(held.samples,
                      [&](const Sample& sample) { return std::ranges::binary_search(moved, sample.series); });
    }
    heldWeight_ += heldWeightOf(held);
}

std::optional<Frame> CheckpointDecoder::take(bool atEnd)
{
    if (held_.empty()) {
        return std::nullopt;
    }
    for (const Event& event : held_.front().events) {
        const auto markers = waiting_.find(event.process);
        if (markers == waiting_.end() || markers->second.front() != &event) {
            continue;
        }
        if (!atEnd && heldWeight_ < maxHeldWeight) {
            return std::nullopt;
        }
        markers->second.pop_front();
        if (markers->second.empty()) {
            waiting_.erase(markers);
        }
    }
    heldWeight_ -= heldWeightOf(held_.front());
    std::optional<Frame> frame = std::move(held_.front());
    held_.pop_front();
    return frame;
}

void CheckpointDecoder::decode(Digest& digest)
{
    Markers markers;
    declare(digest.changes, markers);
    Records records;
    for (const SeriesDigest& series : digest.series) {
        if (series.summary.count == 1 && !series.gap) {
            note(records, series.series, series.last);
        }
    }
    attach(records, markers, false);
}

void CheckpointDecoder::declare(Frame& frame, Markers& markers)
{
    Frame own{.time = frame.time};
    std::ranges::copy_if(frame.series, std::back_inserter(own.series),
                         [](const SeriesInfo& series) { return checkpointColumn(series).has_value(); });
    std::ranges::copy_if(frame.events, std::back_inserter(own.events), &Event::isProcessExit);
    directory_.advance(own);
    for (Event& event : frame.events) {
        if (event.kind == Event::Kind::Marker && event.process && !event.checkpoint) {
            markers[event.process].push_back(&event);
        }
    }
}

void CheckpointDecoder::note(Records& records, SeriesId series, const Point& point) const
{
    if (const SeriesInfo* info = directory_.series(series)) {
        const auto [place, field] = *checkpointColumn(*info);
        Record& record = records[info->subject.process][{point.time, place}];
        record.series.at(field) = series;
        record.points.at(field) = point;
    }
}

/// Gives markers their checkpoints, and returns the series that it has used, sorted. A marker lies between its
/// checkpoint's time and the end of its tick. `inOrder` says that no record is missing between these, so the first
/// markers are theirs and the rest wait on.
std::vector<SeriesId> CheckpointDecoder::attach(Records& records, Markers& markers, bool inOrder)
{
    constexpr std::chrono::milliseconds rounding{1}; // Of a CSV file's times.
    std::vector<SeriesId> used;
    for (auto& [process, own] : records) {
        std::erase_if(own, [](const auto& entry) { return !entry.second.isComplete(); });
        std::deque<Event*>& waiting = markers[process];
        while (!own.empty() && !waiting.empty() &&
               waiting.front()->time + rounding < own.begin()->second.checkpoint().time) {
            waiting.pop_front(); // Its samples are lost.
        }
        const auto end = inOrder ? waiting.begin() + std::min(std::ssize(own), std::ssize(waiting)) : waiting.end();
        // Going backwards keeps the pairs right where an excerpt has cut off the first markers of a tick.
        auto record = own.rbegin();
        for (auto marker = std::reverse_iterator(end); marker != waiting.rend(); ++marker) {
            Event& event = **marker;
            while (record != own.rend() && record->second.checkpoint().time > event.time + rounding) {
                ++record;
            }
            if (record != own.rend() && record->first.first >= event.time - rounding) {
                event.checkpoint = record->second.checkpoint();
                std::ranges::copy((record++)->second.series, std::back_inserter(used));
            }
        }
        waiting.erase(waiting.begin(), end);
        if (waiting.empty()) {
            markers.erase(process);
        }
    }
    std::ranges::sort(used);
    return used;
}

} // namespace loadline
