#include "ui/timeline/summary/sparklines.h"

#include <QCoreApplication>

#include <algorithm>
#include <bit>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;
using Layer = Sparklines::Layer;

struct SparklineText {
    Q_DECLARE_TR_FUNCTIONS(SparklineText)
};

/// With more series than this to add up, the machine's own figure is drawn.
constexpr std::size_t maxSeries = 64;
/// A series that is read seldom covers time that lies this far behind the frame before.
constexpr Nanoseconds maxSparklineLag = 10s;

bool contributes(const SeriesInfo& info, const Directory& directory)
{
    const ProcessInfo* process = directory.process(info.subject.process);
    const DeviceInfo* device = directory.device(info.subject.device);
    return info.subject.part.empty() && (process == nullptr || process->watched) &&
           (device == nullptr || device->parent.empty());
}

} // namespace

double Sparklines::Layer::ceiling() const
{
    if (metric->maximum) {
        return *metric->maximum * static_cast<double>(series.size());
    }
    // An idle job should look idle, so CPU is drawn against one core at least.
    const double least = metric->unit == Unit::Percent ? 100 : 1;
    return cells.empty() ? least : std::max(std::ranges::max(cells).value_or(0), least);
}

bool Sparklines::chooseSeries()
{
    std::vector<Layer> layers{{SparklineText::tr("GPU"), Subsystem::Gpu, &metric("gpu.utilization"), {}, {}},
                              {SparklineText::tr("watched CPU"), Subsystem::Cpu, &metric("tree.cpu"), {}, {}},
                              {SparklineText::tr("CPU"), Subsystem::Cpu, &metric("cpu.utilization"), {}, {}},
                              {SparklineText::tr("watched CPU"), Subsystem::Cpu, &metric("process.cpu"), {}, {}},
                              {SparklineText::tr("RSS"), Subsystem::Memory, &metric("process.memory.rss"), {}, {}},
                              {SparklineText::tr("memory"), Subsystem::Memory, &metric("memory.used"), {}, {}}};
    for (const auto& [id, info] : directory_->series()) {
        const auto layer = std::ranges::find(layers, info.metric, &Layer::metric);
        if (layer != layers.end() && contributes(info, *directory_)) {
            layer->series.push_back(id);
        }
    }
    std::erase_if(layers, [](const Layer& layer) { return layer.series.empty() || layer.series.size() > maxSeries; });
    // The machine's memory stays beside the job's, since a spike is often the work of a process that is not watched.
    const auto duplicates = std::ranges::unique(layers, [](const Layer& first, const Layer& second) {
        return first.subsystem == Subsystem::Cpu && second.subsystem == Subsystem::Cpu;
    });
    layers.erase(duplicates.begin(), duplicates.end());

    const bool same = std::ranges::equal(layers, layers_, {}, &Layer::metric, &Layer::metric);
    for (std::size_t i = 0; same && i < layers.size(); ++i) {
        layers[i].cells = std::move(layers_[i].cells);
    }
    layers_ = std::move(layers);
    return !same;
}

void Sparklines::update(const Snapshot& snapshot, int columns)
{
    const TimeRange extent = snapshot.extent();
    const Nanoseconds least = std::max<Nanoseconds>(extent.length() / std::max(columns, 1), 10ms);
    const Nanoseconds cell{std::bit_ceil(static_cast<std::uint64_t>(least.count()))};
    bool rebuild = cell != cell_ || extent.from != extent_.from || extent.to < extent_.to;
    if (directory_ != snapshot.directory()) {
        directory_ = snapshot.directory();
        rebuild = chooseSeries() || rebuild;
    }
    if (!rebuild && extent == extent_) {
        return;
    }
    const Nanoseconds from = rebuild ? extent.from : extent_.to - maxSparklineLag;
    extent_ = extent;
    cell_ = cell;
    for (Layer& layer : layers_) {
        fill(layer, snapshot, cellOf(from));
    }
}

std::size_t Sparklines::cellOf(Nanoseconds time) const
{
    return static_cast<std::size_t>(std::clamp(time, extent_.from, extent_.to) / cell_ - extent_.from / cell_);
}

TimeRange Sparklines::rangeOf(std::size_t cell) const
{
    const Nanoseconds from = (extent_.from / cell_ + static_cast<std::int64_t>(cell)) * cell_;
    return {std::max(from, extent_.from), std::min(from + cell_, extent_.to)};
}

void Sparklines::fill(Layer& layer, const Snapshot& snapshot, std::size_t firstCell) const
{
    struct Accumulator {
        double weight = 0;
        double sum = 0;
        double peak = 0;
    };
    const std::size_t end = cellOf(extent_.to) + 1;
    layer.cells.resize(firstCell);
    layer.cells.resize(end);
    const TimeRange range{rangeOf(firstCell).from, extent_.to};
    std::vector<Accumulator> accumulators;
    for (const SeriesId series : layer.series) {
        accumulators.assign(end - firstCell, {});
        for (const Summary& summary : snapshot.summaries(series, range, static_cast<int>(accumulators.size()))) {
            const std::size_t last = cellOf(summary.range.to);
            for (std::size_t i = std::max(cellOf(summary.range.from), firstCell); summary.count > 0 && i <= last; ++i) {
                const TimeRange cell = rangeOf(i);
                const double overlap =
                    toSeconds(std::min(cell.to, summary.range.to) - std::max(cell.from, summary.range.from));
                if (overlap > 0) {
                    Accumulator& each = accumulators[i - firstCell];
                    each = {each.weight + overlap, each.sum + overlap * summary.mean,
                            std::max(each.peak, summary.maximum)};
                }
            }
        }
        for (std::size_t i = firstCell; i < end; ++i) {
            if (const Accumulator& each = accumulators[i - firstCell]; each.weight > 0) {
                const double value = layer.metric->kind == Metric::Kind::Level ? each.peak : each.sum / each.weight;
                layer.cells[i] = layer.cells[i].value_or(0) + value;
            }
        }
    }
}

} // namespace loadline::ui
