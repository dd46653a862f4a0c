#include "core/formats/merge/series_merge.h"

#include <algorithm>

namespace loadline::merging {
namespace {

using namespace std::chrono_literals;

/// A CSV could not tell two readings apart that are any closer.
constexpr Nanoseconds minStep = 1ms;

bool isTree(const SeriesInfo& info)
{
    return info.metric->scope == Metric::Scope::Tree;
}

} // namespace

SeriesMerge::SeriesMerge(std::size_t inputs, int logicalCpus, TaskMerge& tasks)
    : inputs_(inputs), logicalCpus_(logicalCpus), tasks_(tasks)
{
}

void SeriesMerge::add(InputId input, const Frame& frame, Frame& merged)
{
    auto& offers = inputs_[input].offers;
    for (const SeriesInfo& info : frame.series) {
        Offer& offer = offers[info.id];
        offer.info = info;
        offer.series = &series_[{info.metric->id.index(), info.subject}];
        if (isTree(info)) {
            tasks_.noteRoot(input, info.subject.process);
        }
    }
    for (const Sample& sample : frame.samples) {
        const auto offer = offers.find(sample.series);
        if (offer == offers.end()) {
            continue;
        }
        const Series& series = *offer->second.series;
        const bool goesOn = series.owner == input && frame.time > series.until;
        if ((!series.told || goesOn || takesOver(series, frame.time, sample)) && counts(input, offer->second.info)) {
            append(input, offer->second, sample, merged);
        }
    }
}

bool SeriesMerge::counts(InputId input, const SeriesInfo& info) const
{
    const TaskId process = info.subject.process;
    return !tasks_.isGone(info.subject) && !(isTree(info) && tasks_.isInLargerTree(input, process));
}

bool SeriesMerge::takesOver(const Series& series, Nanoseconds time, const Sample& sample) const
{
    if (time - series.until < minStep) {
        return false;
    }
    const bool overdue = time - series.until > series.span + series.span / 2;
    const bool finer = sample.span * 2 < series.span && time - sample.span <= series.until;
    return inputs_[series.owner].ended || overdue || (sample.reading.value() && (!series.hasValue || finer));
}

/// Each recorder gives the CPU that its own processes may use, and not which cores those are. So it is not known
/// whether the ranks share them, unless one may use them all.
Reading SeriesMerge::readingOf(InputId input, const SeriesInfo& info, const Reading& reading) const
{
    if (info.metric->id != "watched.cpu.limit" || !reading.value() ||
        (logicalCpus_ > 0 && *reading.value() >= 100.0 * logicalCpus_) || tasks_.watchesAll(input)) {
        return reading;
    }
    return Gap{GapReason::Partial, "each file has the CPU limit of its own processes only",
               "Open one of the files alone, or record all the ranks of a host into one file."};
}

void SeriesMerge::append(InputId input, const Offer& offer, const Sample& sample, Frame& merged)
{
    Series& series = *offer.series;
    const Nanoseconds span = series.told ? std::min(sample.span, merged.time - series.until) : sample.span;
    if (!series.told || series.told->method != offer.info.method) {
        const SeriesId id = series.told ? series.told->id : nextId_++;
        series.told = offer.info;
        series.told->id = id;
        merged.series.push_back(*series.told);
    }
    merged.samples.push_back({series.told->id, span, readingOf(input, offer.info, sample.reading)});
    series.owner = input;
    series.until = merged.time;
    series.span = sample.span;
    series.hasValue = merged.samples.back().reading.value().has_value();
}

void SeriesMerge::end(InputId input)
{
    inputs_[input].offers.clear();
    inputs_[input].ended = true;
}

void SeriesMerge::forget()
{
    for (Input& input : inputs_) {
        std::erase_if(input.offers, [this](const auto& entry) { return tasks_.isGone(entry.second.info.subject); });
    }
    std::erase_if(series_, [this](const auto& entry) { return tasks_.isGone(entry.first.second); });
}

} // namespace loadline::merging
