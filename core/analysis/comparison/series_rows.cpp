#include "core/analysis/comparison/series_rows.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace loadline {
namespace {

/// Names tasks without their ids: namesakes are numbered in order of starting.
class Names {
public:
    explicit Names(const Directory& directory)
        : directory_(directory),
          processes_(numbered(directory.processes(), [](const ProcessInfo& each) { return each.watched; })),
          threads_(numbered(directory.threads(), [](const ThreadInfo& each) { return each.process; }))
    {
    }

    std::string of(const Subject& subject) const
    {
        std::string text;
        const auto add = [&](const std::string& words) {
            text += text.empty() || words.empty() ? words : ", " + words;
        };
        if (const auto process = processes_.find(subject.process); process != processes_.end()) {
            add(process->second + (directory_.process(subject.process)->watched ? "" : " (not watched)"));
        }
        if (const auto thread = threads_.find(subject.thread); thread != threads_.end()) {
            add(subject.thread.id == subject.process.id ? "main thread" : "thread " + thread->second);
        }
        const DeviceInfo* device = directory_.device(subject.device);
        if (device != nullptr && device->parent.empty()) {
            add(fmt::format("GPU {}", device->index));
        } else if (subject.hasDevice()) {
            add(subject.device);
        }
        add(subject.part);
        return printable(text);
    }

private:
    template <typename Info, typename GroupOf>
    static std::map<TaskId, std::string> numbered(const std::map<TaskId, Info>& tasks, const GroupOf& groupOf)
    {
        std::map<std::pair<std::invoke_result_t<GroupOf, Info>, std::string>, std::vector<TaskId>> groups;
        for (const auto& [id, info] : tasks) {
            groups[{groupOf(info), info.name.empty() ? "unnamed" : info.name}].push_back(id);
        }
        std::map<TaskId, std::string> names;
        for (auto& [key, ids] : groups) {
            std::ranges::sort(ids, {}, [](TaskId id) { return std::pair(id.started, id.id); });
            for (std::size_t index = 0; index < ids.size(); ++index) {
                names[ids[index]] = ids.size() == 1 ? key.second : fmt::format("{} #{}", key.second, index + 1);
            }
        }
        return names;
    }

    const Directory& directory_;
    std::map<TaskId, std::string> processes_;
    std::map<TaskId, std::string> threads_;
};

double importanceOf(const SeriesInfo& series, const Directory& directory)
{
    const Metric& metric = *series.metric;
    const Subject& subject = series.subject;
    const bool detail = metric.role == Metric::Role::Detail || (metric.track != nullptr && metric.track->startsHidden);
    const double ofMetric = detail ? 0.3 : 1;
    if (subject.process) {
        const ProcessInfo* process = directory.process(subject.process);
        const bool watched = process != nullptr && process->watched;
        return ofMetric * (!watched ? 0.2 : subject.thread ? 0.6 : 1);
    }
    if (!subject.device.empty() || metric.scope == Metric::Scope::Cgroup) {
        return ofMetric;
    }
    return ofMetric * (subject.part.empty() ? 0.4 : 0.04);
}

/// A change is measured against this much at least, so that going from almost nothing to twice that is no news.
double minScale(const Metric& metric)
{
    static const std::map<Unit, double> byUnit{{Unit::Percent, 50},
                                               {Unit::Bytes, 64 << 20},
                                               {Unit::BytesPerSecond, 10e6},
                                               {Unit::PerSecond, 1000},
                                               {Unit::Seconds, 1}};
    const auto found = byUnit.find(metric.unit);
    return found == byUnit.end() || metric.id == "probe.operations" ? 1e-9 : found->second;
}

Statistic statisticOf(const Metric& metric)
{
    return metric.kind == Metric::Kind::Total ? Statistic::Total
           : metric.unit == Unit::Bytes       ? Statistic::Peak
                                              : Statistic::Mean;
}

Reading gapWithin(const Snapshot& snapshot, SeriesId series, TimeRange range)
{
    const auto point = snapshot.at(series, range.to);
    if (point && point->reading.gap() != nullptr) {
        return point->reading;
    }
    return Gap{GapReason::Failed, "there is no value in this span"};
}

std::optional<Reading> figureOf(const std::vector<const SeriesInfo*>& stretches, Statistic statistic,
                                const Snapshot& snapshot, TimeRange range)
{
    std::optional<Summary> total;
    SeriesId last = 0;
    for (const SeriesInfo* series : stretches) {
        // A sample that ends where the range starts covers none of it.
        const Summary summary = snapshot.statistics(series->id, {range.from + Nanoseconds{1}, range.to});
        if (summary.count == 0 && !summary.hasGap) {
            continue;
        }
        if (total) {
            total->extend(summary);
        } else {
            total = summary;
        }
        last = series->id;
    }
    if (!total) {
        return std::nullopt;
    }
    if (total->count == 0) {
        return gapWithin(snapshot, last, total->range);
    }
    const bool mean = statistic == Statistic::Mean;
    const Qualifier ofGaps = mean ? Qualifier::Approximate : Qualifier::LowerBound;
    return Reading(mean ? total->mean : total->maximum,
                   total->qualifier == Qualifier::None && total->hasGap ? ofGaps : total->qualifier);
}

/// Some series are read only every 2 s, so one that is missing from less recorded time than that may well have existed.
bool isTooBriefToTell(const Snapshot& snapshot, TimeRange range)
{
    return range.to - std::max(range.from, snapshot.extent().from) < std::chrono::seconds(2);
}

} // namespace

std::optional<Difference> SeriesRow::over(const Snapshot& a, TimeRange inA, const Snapshot& b, TimeRange inB) const
{
    Difference row{.id = metric->id.text(),
                   .label = metric->id.text(),
                   .unit = metric->unit,
                   .metric = metric,
                   .statistic = statisticOf(*metric)};
    row.a = figureOf(match.a, row.statistic, a, inA);
    row.b = figureOf(match.b, row.statistic, b, inB);
    if (!row.a && !row.b) {
        return std::nullopt;
    }
    row.owner = owner;
    if (!match.a.empty()) {
        row.subjectA = match.a.front()->subject;
    }
    if (!match.b.empty()) {
        row.subjectB = match.b.front()->subject;
    }
    if (!match.a.empty() && !match.b.empty() &&
        ((!row.a && isTooBriefToTell(a, inA)) || (!row.b && isTooBriefToTell(b, inB)))) {
        return std::nullopt;
    }
    const auto one = row.a ? row.a->value() : std::nullopt;
    const auto other = row.b ? row.b->value() : std::nullopt;
    // For the ranking alone, what one run lacks counts as half a change of its whole size.
    const double x = one.value_or(0);
    const double y = other.value_or(0);
    row.weight = importance * (one && other ? 1 : 0.5) *
                 std::min(1.0, std::abs(y - x) / std::max({std::abs(x), std::abs(y), minScale(*metric)}));
    return row;
}

std::vector<SeriesRow> seriesRows(const Directory& a, const Directory& b)
{
    const Names namesInA(a);
    const Names namesInB(b);
    std::vector<SeriesRow> rows;
    for (SeriesMatch& match : matchSeries(a, b)) {
        const bool inB = !match.b.empty();
        const SeriesInfo& series = *(inB ? match.b : match.a).front();
        if (series.metric->aggregation == Metric::Aggregation::None) {
            continue;
        }
        rows.push_back({std::move(match), series.metric, (inB ? namesInB : namesInA).of(series.subject),
                        importanceOf(series, inB ? b : a)});
    }
    std::ranges::stable_sort(rows, std::greater(), &SeriesRow::importance);
    return rows;
}

} // namespace loadline
