#include "ui/timeline/chart/pool.h"

#include "core/history/memory_snapshot.h"
#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>

#include <algorithm>
#include <array>

namespace loadline::ui {
namespace {

struct PoolText {
    Q_DECLARE_TR_FUNCTIONS(PoolText)
};

/// A pool is read the more coarsely the more series it has, so that a frame's cost has a bound.
constexpr std::size_t seriesAtFullDetail = 48;
constexpr std::size_t coarsest = 32;

/// An engine or a state of a task, as against a part that is itself the owner, or a list of CPUs.
std::string_view kindOf(const SeriesInfo& series)
{
    return series.subject.process && series.metric->unit != Unit::One ? series.subject.part : std::string_view();
}

/// The one that asks for more caution.
Qualifier weaker(Qualifier one, Qualifier other)
{
    for (const Qualifier each : {Qualifier::Unreliable, Qualifier::LowerBound, Qualifier::Approximate}) {
        if (one == each || other == each) {
            return each;
        }
    }
    return Qualifier::None;
}

struct PoolAtInstant {
    std::optional<Reading> reading;
    std::size_t owners = 0; ///< Those that were alive.
};

PoolAtInstant readPool(const Pool& pool, const Snapshot& snapshot, Nanoseconds instant)
{
    std::size_t owners = 0;
    const SeriesInfo* previous = nullptr;
    std::optional<double> total;
    std::optional<Reading> gap;
    Qualifier qualifier = Qualifier::None;
    TimeRange tick{instant, instant};
    for (const SeriesInfo* series : pool.series) {
        const auto point = pointUnlessExited(snapshot, *series, instant);
        if (!point) {
            continue;
        }
        owners += previous == nullptr || !sameOwner(*previous, *series) ? 1 : 0;
        previous = series;
        tick.to = std::max(tick.to, point->time);
        if (const auto value = point->reading.value()) {
            total = pool.aggregation == Metric::Aggregation::Sum ? total.value_or(0) + *value
                                                                 : std::max(total.value_or(0), *value);
            qualifier = weaker(qualifier, point->reading.qualifier());
        } else {
            gap = point->reading;
            qualifier = weaker(qualifier, Qualifier::LowerBound);
        }
    }
    if (lacksSeries(snapshot, *pool.series.front()->metric, tick)) {
        qualifier = weaker(qualifier, Qualifier::LowerBound);
    }
    return {total ? Reading(*total, qualifier) : gap, owners};
}

} // namespace

bool sameOwner(const SeriesInfo& one, const SeriesInfo& other)
{
    if (isOfTree(*one.metric) != isOfTree(*other.metric)) {
        return false; // A launcher's tree matters, and its own lines seldom do.
    }
    return one.subject.process
               ? one.subject.process == other.subject.process && one.subject.thread == other.subject.thread
               : one.subject == other.subject;
}

bool isOfTree(const Metric& metric)
{
    return metric.scope == Metric::Scope::Tree;
}

std::vector<Pool> poolsOf(const std::vector<const Line*>& lines)
{
    const bool onlyTrees = std::ranges::all_of(lines, [](const Line* line) { return isOfTree(*line->series->metric); });
    std::vector<Pool> pools;
    for (const Line* line : lines) {
        const SeriesInfo& series = *line->series;
        if (!onlyTrees && isOfTree(*series.metric)) {
            continue;
        }
        auto pool = std::ranges::find_if(pools, [&](const Pool& each) {
            return each.series.front()->metric == series.metric && kindOf(*each.series.front()) == kindOf(series);
        });
        if (pool == pools.end()) {
            const bool kept = line->style == Line::Style::Layer || line->style == Line::Style::Dotted;
            pool = pools.insert(
                pool, {.aggregation = series.metric->aggregation, .style = kept ? line->style : Line::Style::Plain});
        }
        pool->owners += pool->series.empty() || !sameOwner(*pool->series.back(), series) ? 1 : 0;
        pool->series.push_back(&series);
    }
    for (Pool& pool : pools) {
        const SeriesInfo& first = *pool.series.front();
        if (!kindOf(first).empty()) {
            pool.quantity = partName(kindOf(first));
        } else if (pools.size() > 1) {
            pool.quantity = catalogueText(first.metric->label);
        }
    }
    return pools;
}

Trace pooledTrace(const Pool& pool, TraceStack& stack, const TimeAxis& axis)
{
    const auto coarseness = static_cast<int>(std::min(1 + pool.series.size() / seriesAtFullDetail, coarsest));
    std::vector<Trace> traces;
    traces.reserve(pool.series.size());
    for (const SeriesInfo* series : pool.series) {
        traces.push_back(heldTraceOf(*axis.snapshot(), series->id, axis.scale(), axis.newest(), coarseness));
    }
    Trace trace = stack.add(traces, pool.aggregation);
    if (pool.style != Line::Style::Layer) {
        trace.bands.clear();
    }
    return trace;
}

LegendRow pooledRow(const Pool& pool, const Snapshot& snapshot, Nanoseconds instant, double top)
{
    const auto [reading, alive] = readPool(pool, snapshot, instant);
    const std::size_t owners = reading ? alive : pool.owners; // A row with no reading still names its line.
    const bool summed = pool.aggregation == Metric::Aggregation::Sum;
    QStringList suffixes{pool.quantity, summed ? QString() : PoolText::tr("highest")};
    if (reading && reading->value().value_or(0) > top && pool.style != Line::Style::Layer) {
        suffixes << PoolText::tr("off scale");
    }
    suffixes.removeAll(QString());
    LegendRow row{.style = pool.style,
                  .color = pooledColor(pool),
                  .label = owners == 1 ? PoolText::tr("1 other") : PoolText::tr("%1 others").arg(owners),
                  .suffix = suffixes.join(QStringLiteral(", ")),
                  .value = noReading(),
                  .description = summed ? PoolText::tr("The sum of those in view that have no line of their own.")
                                        : PoolText::tr("The highest of those in view that have no line of their own.")};
    row.absent = !reading;
    if (reading) {
        row.value = readingText(*reading, pool.series.front()->metric->unit);
        row.caveat = caveat(*reading);
        row.warning = reading->gap() != nullptr || reading->qualifier() == Qualifier::Unreliable;
    }
    return row;
}

QColor pooledColor(const Pool& pool)
{
    const Theme theme = Theme::current();
    return pool.style == Line::Style::Layer ? theme.faint : blend(theme.faint, theme.dimText, 0.5);
}

} // namespace loadline::ui
