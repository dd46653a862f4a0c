#include "ui/timeline/hosts/host_load.h"

#include "ui/theme/reading_text.h"

#include <QCoreApplication>

#include <algorithm>
#include <cmath>

namespace loadline::ui {
namespace {

struct HostLoadText {
    Q_DECLARE_TR_FUNCTIONS(HostLoadText)
};

/// Approximate where some of the series have no value.
QString meanText(const std::vector<SeriesId>& series, const Snapshot& snapshot, Nanoseconds instant)
{
    double sum = 0;
    std::size_t values = 0;
    Qualifier qualifier = Qualifier::None;
    QString absent = noReading();
    for (const SeriesId id : series) {
        const auto point = snapshot.at(id, instant);
        if (const auto value = point ? point->reading.value() : std::nullopt) {
            sum += *value;
            ++values;
            qualifier = qualifier == Qualifier::None ? point->reading.qualifier() : qualifier;
        } else if (point) {
            absent = readingText(point->reading, Unit::Percent);
        }
    }
    if (values == 0) {
        return absent;
    }
    // A half goes to the even number, as in the summary tiles.
    const Reading mean(std::nearbyint(sum / static_cast<double>(values)),
                       values < series.size() ? Qualifier::Approximate : qualifier);
    return readingText(mean, Unit::Percent);
}

} // namespace

void HostLoad::findSeries(const std::shared_ptr<const Directory>& directory)
{
    if (std::exchange(directory_, directory) == directory) {
        return;
    }
    static const Metric* const gpu = &metric("gpu.utilization");
    static const Metric* const cpu = &metric("cpu.utilization");
    gpus_.clear();
    cpu_.clear();
    for (const auto& [id, info] : directory->series()) {
        if (info.metric == gpu && info.subject.part.empty()) {
            const DeviceInfo* device = directory->device(info.subject.device);
            if (device == nullptr || (device->chosen && device->parent.empty())) {
                gpus_.push_back(id);
            }
        } else if (info.metric == cpu && info.subject.part.empty()) {
            cpu_.push_back(id);
        }
    }
}

std::vector<HostLoad::Column> HostLoad::columns(const Snapshot& snapshot, const TimeScale& scale) const
{
    constexpr int pixelsPerSummary = 3;
    std::vector<Column> columns(static_cast<std::size_t>(scale.width));
    std::vector<int> counts(columns.size());
    const auto columnOf = [&scale](Nanoseconds time) {
        return static_cast<std::size_t>(std::clamp(std::round(scale.columnOf(time)), 0.0, scale.width - 1.0));
    };
    for (const SeriesId id : gpus_.empty() ? cpu_ : gpus_) {
        for (const Summary& each : snapshot.summaries(id, scale.visible, scale.width / pixelsPerSummary + 1)) {
            const std::size_t first = columnOf(each.range.from);
            const std::size_t end = std::max(columnOf(each.range.to), first + 1);
            for (std::size_t x = first; x < end; ++x) {
                columns[x].gap = columns[x].gap || each.hasGap;
                if (each.count > 0) {
                    const double before = columns[x].percent.value_or(0);
                    columns[x].percent = before + (each.mean - before) / ++counts[x];
                }
            }
        }
    }
    return columns;
}

QString HostLoad::figures(const Snapshot& snapshot, Nanoseconds instant) const
{
    QStringList parts;
    if (!gpus_.empty()) {
        parts << HostLoadText::tr("GPU %1").arg(meanText(gpus_, snapshot, instant));
    }
    if (!cpu_.empty()) {
        parts << HostLoadText::tr("CPU %1").arg(meanText(cpu_, snapshot, instant));
    }
    return parts.join(QStringLiteral(" · "));
}

} // namespace loadline::ui
