#include "core/analysis/checkpoints.h"

#include "core/model/text.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace loadline {
namespace {

/// Times come from files, and this keeps differences between them within range.
constexpr double maxSeconds = 1e9;

std::vector<Summary> finestOf(const Snapshot& snapshot, SeriesId series)
{
    return snapshot.summaries(series, TimeRange::everything(), std::numeric_limits<int>::max());
}

Nanoseconds timeOf(double seconds)
{
    return std::chrono::round<std::chrono::microseconds>(fromSeconds(std::clamp(seconds, -maxSeconds, maxSeconds)));
}

/// The samples that go with one marker.
struct Record {
    Nanoseconds frame{};
    std::optional<double> time;
    std::optional<double> operations;
    std::optional<double> syncs;
    bool exact = true;
};

/// Of each process, in the order they were made.
std::map<TaskId, std::vector<Record>> recordsOf(const Snapshot& snapshot)
{
    const std::map<const Metric*, std::optional<double> Record::*> fields{
        {&metric("probe.checkpoint.time"), &Record::time},
        {&metric("probe.checkpoint.operations"), &Record::operations},
        {&metric("probe.checkpoint.syncs"), &Record::syncs}};
    std::map<std::tuple<TaskId, Nanoseconds, int>, Record> byPlace;
    for (const auto& [id, info] : snapshot.directory()->series()) {
        const auto field = fields.find(info.metric);
        if (field == fields.end()) {
            continue;
        }
        const int place = parseNumber<int>(info.subject.part).value_or(0);
        for (const Summary& sample : finestOf(snapshot, id)) {
            if (sample.count == 1) {
                Record& record = byPlace[{info.subject.process, sample.range.to, place}];
                record.frame = sample.range.to;
                record.*field->second = sample.mean;
                record.exact = record.exact && sample.qualifier == Qualifier::None;
            }
        }
    }
    std::map<TaskId, std::vector<Record>> records;
    for (const auto& [place, record] : byPlace) {
        if (record.time && record.operations && record.syncs) {
            records[std::get<TaskId>(place)].push_back(record);
        }
    }
    return records;
}

/// Takes the record of the last marker that has none yet. A marker lies between its true time and its frame's.
/// Going backwards keeps the pairs right where an excerpt has cut off the first markers of a frame.
void complete(Checkpoint& checkpoint, std::vector<Record>& records)
{
    constexpr std::chrono::milliseconds rounding{1}; // Of a CSV file's times.
    while (!records.empty() && timeOf(*records.back().time) > checkpoint.time + rounding) {
        records.pop_back();
    }
    if (records.empty() || records.back().frame < checkpoint.time - rounding) {
        return;
    }
    const Record& record = records.back();
    checkpoint.time = std::min(timeOf(*record.time), record.frame);
    if (record.exact) {
        checkpoint.counts = ProbeCounts{*record.operations, *record.syncs};
    }
    records.pop_back();
}

} // namespace

std::vector<Checkpoint> checkpointsOf(const Snapshot& snapshot)
{
    std::vector<Checkpoint> checkpoints;
    for (Event& event : snapshot.events(TimeRange::everything())) {
        if (event.kind == Event::Kind::Marker) {
            checkpoints.push_back({std::move(event.text), event.time, event.process, std::nullopt});
        }
    }
    if (checkpoints.empty()) {
        return checkpoints;
    }
    auto records = recordsOf(snapshot);
    std::for_each(checkpoints.rbegin(), checkpoints.rend(),
                  [&](Checkpoint& checkpoint) { complete(checkpoint, records[checkpoint.process]); });
    std::ranges::stable_sort(checkpoints, {}, &Checkpoint::time);
    return checkpoints;
}

CountCurve::CountCurve(const Snapshot& snapshot, const SeriesInfo& total, double ProbeCounts::* counter,
                       std::span<const Checkpoint> checkpoints)
    : process_(total.subject.process), counter_(counter), ended_(snapshot.directory()->exitTime(process_).has_value())
{
    for (const Summary& summary : finestOf(snapshot, total.id)) {
        if (summary.count > 0) {
            known_[summary.range.to] = summary.maximum;
        }
    }
    for (const Checkpoint& checkpoint : checkpoints) {
        if (checkpoint.process == process_ && checkpoint.counts) {
            known_.emplace(checkpoint.time, *checkpoint.counts.*counter_);
        }
    }
    const Metric* created = &metric("probe.created");
    for (const auto& [id, info] : snapshot.directory()->series()) {
        const auto point = info.metric == created && info.subject == total.subject ? snapshot.last(id) : std::nullopt;
        if (point && point->reading.value() && !known_.empty()) {
            known_.emplace(std::min(timeOf(*point->reading.value()), known_.begin()->first - Nanoseconds{1}), 0);
            startsAtZero_ = true;
        }
    }
}

std::optional<Reading> CountCurve::at(Nanoseconds time) const
{
    if (known_.empty()) {
        return std::nullopt;
    }
    const auto after = known_.lower_bound(time);
    if (after == known_.end()) {
        return Reading(known_.rbegin()->second, ended_ ? Qualifier::None : Qualifier::LowerBound);
    }
    if (after->first == time) {
        return after->second;
    }
    if (after == known_.begin()) {
        return Reading(after->second, startsAtZero_ || after->second == 0 ? Qualifier::None : Qualifier::LowerBound);
    }
    const auto before = std::prev(after);
    const double share = toSeconds(time - before->first) / toSeconds(after->first - before->first);
    return Reading(std::round(std::lerp(before->second, after->second, share)),
                   before->second == after->second ? Qualifier::None : Qualifier::Approximate);
}

std::optional<Reading> CountCurve::at(const Checkpoint& checkpoint) const
{
    if (checkpoint.process == process_ && checkpoint.counts) {
        return *checkpoint.counts.*counter_;
    }
    return at(checkpoint.time);
}

} // namespace loadline
