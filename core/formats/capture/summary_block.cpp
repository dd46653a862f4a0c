#include "core/formats/capture/summary_block.h"

#include "core/model/foreign_metrics.h"
#include "core/model/resolution.h"

#include <bit>
#include <cmath>
#include <utility>

namespace loadline::capture {
namespace {

enum SummaryTag : std::uint8_t { FirstTime = 1, SummaryChanges, Series };
enum SeriesSummaryTag : std::uint8_t {
    IdStep = 1,
    SummaryDecimals,
    EndsEarly,
    Length,
    Uncovered,
    Count,
    Minimum,
    Spread,
    MeanBits,
    AnyQualifier,
    LastGap,
    LastSpan,
    LastValue,
    LastNote,
    MinimumBits,
    MaximumBits,
    LastValueBits,
};

RecordWriter encodeSeries(const SeriesDigest& series, const Metric& metric, std::int64_t nextId, Nanoseconds until)
{
    const Summary& summary = series.summary;
    const double last = series.last.reading.value().value_or(summary.minimum);
    // No one step need suit all three values of a foreign metric, so they are stored as they are.
    const auto steps = [&](double value) { return isForeign(metric) ? 0 : metric.toSteps(value); };
    const auto bits = [&](double value) { return isForeign(metric) ? std::bit_cast<std::int64_t>(value) : 0; };
    const std::int64_t minimum = steps(summary.minimum);
    RecordWriter record;
    record.number(IdStep, series.series - nextId).number(SummaryDecimals, metric.decimals);
    record.number(EndsEarly, toMicroseconds(until - summary.range.to));
    record.number(Length, toMicroseconds(summary.range.length()));
    record.number(Uncovered, toMicroseconds(summary.range.length() - summary.covered));
    record.number(Count, static_cast<std::int64_t>(summary.count)).number(Minimum, minimum);
    record.number(Spread, minus(steps(summary.maximum), minimum));
    record.number(MeanBits, std::bit_cast<std::int64_t>(summary.mean));
    record.number(AnyQualifier, static_cast<std::int64_t>(summary.qualifier));
    if (series.gap) {
        record.record(LastGap, encodeNote(*series.gap));
    }
    record.number(LastSpan, toMicroseconds(series.last.span));
    record.number(LastValue, minus(steps(last), minimum));
    record.text(LastNote, encodeNote(series.last.reading).bytes());
    record.number(MinimumBits, bits(summary.minimum)).number(MaximumBits, bits(summary.maximum));
    record.number(LastValueBits, bits(last));
    return record;
}

SeriesDigest decodeSeries(const Record& record, std::int64_t nextId, TimeRange times)
{
    const std::int64_t id = plus(nextId, record.number(IdStep));
    const double perUnit = stepsPerUnit(decodeDecimals(record.number(SummaryDecimals)));
    const auto valueOf = [&](std::int64_t aboveMinimum, SeriesSummaryTag bits) {
        const auto rest = std::bit_cast<double>(record.number(bits));
        require(std::abs(rest) < 1e19);
        return static_cast<double>(plus(record.number(Minimum), aboveMinimum)) / perUnit + rest;
    };
    const Nanoseconds end = times.to - fromMicroseconds(record.number(EndsEarly));
    const Reading gap = decodeNote(record.bytes(LastGap));
    const Summary summary{.range = {end - fromMicroseconds(record.number(Length)), end},
                          .count = static_cast<std::uint64_t>(record.number(Count)),
                          .minimum = valueOf(0, MinimumBits),
                          .maximum = valueOf(record.number(Spread), MaximumBits),
                          .mean = std::bit_cast<double>(record.number(MeanBits)),
                          .covered = fromMicroseconds(minus(record.number(Length), record.number(Uncovered))),
                          .qualifier = decodeQualifier(record.number(AnyQualifier)),
                          .hasGap = gap.gap() != nullptr};
    require(nextId <= id && std::in_range<SeriesId>(id) && times.contains(end) && std::isfinite(summary.mean) &&
            std::in_range<std::uint32_t>(summary.count) && (summary.count > 0 || summary.hasGap));

    Reading last = decodeNote(record.bytes(LastNote));
    if (last.gap() == nullptr) {
        last = {valueOf(record.number(LastValue), LastValueBits), last.qualifier()};
    }
    return {static_cast<SeriesId>(id),
            summary,
            {end, fromMicroseconds(record.number(LastSpan)), std::move(last)},
            summary.hasGap ? std::optional(gap) : std::nullopt};
}

} // namespace

std::string encodeSummary(const Digest& digest, const Directory& directory)
{
    std::set<const Metric*> described;
    RecordWriter record;
    record.number(FirstTime, toMicroseconds(digest.times.from));
    record.record(SummaryChanges, encodeChanges(digest.changes, described));
    std::int64_t nextId = 0;
    for (const SeriesDigest& series : digest.series) {
        if (const SeriesInfo* info = directory.series(series.series)) {
            record.record(Series, encodeSeries(series, *info->metric, nextId, digest.times.to));
            nextId = std::int64_t{series.series} + 1;
        }
    }
    return record.bytes();
}

Digest decodeSummary(const BlockHeader& header, std::string_view contents, ChangeDecoder& changes)
{
    const Record record(contents);
    Digest digest{.times = {fromMicroseconds(record.number(FirstTime)), header.until},
                  .changes = {.time = header.until}};
    require(header.after < digest.times.from && digest.times.from <= digest.times.to);
    changes.decode(record.bytes(SummaryChanges), digest.changes);
    forEachField(contents, Series, [&](std::string_view bytes) {
        const std::int64_t nextId = digest.series.empty() ? 0 : std::int64_t{digest.series.back().series} + 1;
        digest.series.push_back(decodeSeries(Record(bytes), nextId, digest.times));
        requireAtMost(digest.series.size(), maxRecords, "series");
    });
    return digest;
}

} // namespace loadline::capture
