#include "ui/pages/selection/range_report.h"

#include "core/analysis/range_totals.h"
#include "core/model/units.h"
#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

#include <algorithm>
#include <cmath>

namespace loadline::ui {
namespace {

QString energyText(double joules)
{
    constexpr double perWattHour = 3600;
    const auto [size, unit] = joules < perWattHour          ? std::pair(1.0, "J")
                              : joules < 1000 * perWattHour ? std::pair(perWattHour, "Wh")
                                                            : std::pair(1000 * perWattHour, "kWh");
    return QString::fromStdString(formatValue(joules / size, Unit::One)) + u' ' + unit;
}

QString joined(QStringList parts, const QString& separator)
{
    parts.removeAll(QString());
    return parts.join(separator);
}

class Builder {
    Q_DECLARE_TR_FUNCTIONS(RangeReport)

public:
    Builder(const RangeStatistics& statistics, const Directory& directory)
        : statistics_(statistics), directory_(directory), instant_(statistics.range == rangeAt(statistics.range.to))
    {
    }

    Report build()
    {
        addKeyFigures();
        if (instant_) {
            addTop(Ranking::Cpu, tr("Using the CPU"), {});
            addTop(Ranking::PeakMemory, tr("Using memory"), {});
            addTop(Ranking::Gpu, tr("Using a GPU"), {});
            addTop(Ranking::GpuMemory, tr("Using GPU memory"), {});
            addTop(Ranking::ThreadCpu, tr("Busiest threads"), {});
        } else {
            addTop(Ranking::Cpu, tr("Most CPU"), {tr("time"), tr("mean")});
            addTop(Ranking::PeakMemory, tr("Most memory"), {tr("peak")});
            addTop(Ranking::MemoryGrowth, tr("Memory growth"), {tr("rise"), tr("net")});
            addTop(Ranking::Gpu, tr("Most GPU"), {tr("time"), tr("mean")});
            addTop(Ranking::GpuMemory, tr("Most GPU memory"), {tr("peak")});
            addTop(Ranking::ThreadCpu, tr("Busiest threads"), {tr("time"), tr("mean")});
            addTotals();
        }
        for (const Track& track : allTracks()) {
            addTrack(&track, catalogueText(track.title));
        }
        addTrack(nullptr, tr("Other series"));
        addRemarks();
        std::erase_if(report_.sections, [](const Report::Section& section) { return section.rows.empty(); });
        return std::move(report_);
    }

private:
    std::vector<Report::Row>& addSection(const QString& title, const QStringList& headings, bool open = true)
    {
        return report_.sections.emplace_back(Report::Section{title, headings, open, {}}).rows;
    }

    QStringList seriesHeadings() const
    {
        return instant_ ? QStringList() : QStringList{tr("min"), tr("mean"), tr("p95"), tr("max")};
    }

    QString deviceText(const std::string& id) const
    {
        if (const DeviceInfo* device = directory_.device(id)) {
            return tr("GPU %1").arg(deviceNumber(directory_, *device));
        }
        return id == allSockets ? QString() : displayText(id);
    }

    int placeOfDevice(const std::string& id) const
    {
        const DeviceInfo* device = directory_.device(id);
        return device != nullptr ? device->index : -1;
    }

    static QString valueText(const RangeSeries& each, double value)
    {
        return readingText({value, each.summary.qualifier}, each.series.metric->unit);
    }

    QStringList seriesFigures(const RangeSeries& each) const
    {
        const Summary& summary = each.summary;
        if (summary.count == 0) {
            return {each.gap ? reasonText(each.gap->gap()->reason) : tr("gap")};
        }
        if (instant_) {
            return {valueText(each, summary.mean)};
        }
        return {valueText(each, summary.minimum), valueText(each, summary.mean),
                each.percentile95 ? valueText(each, *each.percentile95) : noReading(),
                valueText(each, summary.maximum)};
    }

    /// Named for its thread, process or device. `what` says which of their series it is.
    Report::Row rowOf(const RangeSeries& each, const QString& what, const QStringList& figures) const
    {
        const NamedSeries& series = each.series;
        const Subject& subject = series.subject;
        const QString process = series.process.empty() ? namelessLabel() : displayText(series.process);
        const QString device = deviceText(subject.device);
        const QString part = partName(subject.part);
        const QString comma = QStringLiteral(", ");
        Report::Row row{.figures = figures, .process = subject.process, .hasGap = each.summary.hasGap};
        if (subject.thread) {
            row.name = displayText(series.thread);
            row.detail = joined({QString::number(subject.thread.id), what, part, tr("in %1").arg(process)}, comma);
        } else if (subject.process) {
            row.name = process;
            row.detail = joined({QString::number(subject.process.id), device, what, part}, comma);
        } else {
            row.name = device.isEmpty() ? what : device;
            row.detail = joined({device.isEmpty() ? QString() : what, part}, comma);
        }

        QStringList notes{catalogueText(series.metric->meaning), caveat({0, each.summary.qualifier})};
        if (!instant_ && each.summary.count > 0 && each.coversPartOf(statistics_.range)) {
            row.coverage = each.summary.hasGap ? tr("has gaps") : tr("for %1").arg(durationText(each.summary.covered));
            notes << tr("The figures are of the %1 that have values, out of %2.")
                         .arg(durationText(each.summary.covered), durationText(statistics_.range.length()));
        }
        if (each.gap) {
            notes << caveat(*each.gap);
        }
        if (each.unwatched) {
            notes << tr("Not watched: recorded only while among the top ten, or using a GPU.");
        }
        row.note = joined(notes, QStringLiteral("\n"));
        return row;
    }

    /// Wholes before parts, devices by number, and tasks with the largest mean first.
    template <typename Wanted>
    std::vector<const RangeSeries*> seriesWhere(Wanted wanted) const
    {
        std::vector<const RangeSeries*> found;
        for (const RangeSeries& each : statistics_.series) {
            if (wanted(each.series)) {
                found.push_back(&each);
            }
        }
        std::ranges::stable_sort(found, {}, [this](const RangeSeries* each) {
            const Subject& subject = each->series.subject;
            const bool ofTask = static_cast<bool>(subject.process);
            return std::tuple(each->series.metric->role != Metric::Role::Line, ofTask, !subject.part.empty(),
                              each->series.metric, placeOfDevice(subject.device), ofTask ? -each->summary.mean : 0,
                              subject.part.size());
        });
        return found;
    }

    void addKeyFigures()
    {
        auto& rows = addSection(tr("Machine"), seriesHeadings());
        for (const auto& key : {std::pair(MetricId("gpu.utilization"), tr("busy")),
                                {MetricId("gpu.memory.used"), tr("memory")},
                                {MetricId("dram.total"), tr("DRAM")},
                                {MetricId("cpu.utilization"), tr("CPU")},
                                {MetricId("memory.used"), tr("Memory")}}) {
            const auto isWhole = [&](const NamedSeries& series) {
                return series.metric->id == key.first && series.subject.part.empty() &&
                       (series.metric->isOfGpu() || !series.subject.hasDevice());
            };
            for (const RangeSeries* each : seriesWhere(isWhole)) {
                rows.push_back(rowOf(*each, key.second, seriesFigures(*each)));
            }
        }
    }

    QStringList topFigures(const RangeSeries& each, Ranking ranking) const
    {
        if (instant_ || ranking == Ranking::PeakMemory || ranking == Ranking::GpuMemory) {
            return {valueText(each, each.summary.maximum)};
        }
        if (ranking == Ranking::MemoryGrowth) {
            const double net = each.growth.net();
            const QString sign = net < 0 ? QStringLiteral("−") : QString();
            return {valueText(each, each.growth.rise), sign + readingText(std::abs(net), Unit::Bytes)};
        }
        const Qualifier qualifier = each.summary.hasGap ? Qualifier::LowerBound : each.summary.qualifier;
        return {readingText({each.integral() / 100, qualifier}, Unit::Seconds), valueText(each, each.summary.mean)};
    }

    void addTop(Ranking ranking, const QString& title, const QStringList& headings)
    {
        // A job often has a process on each of eight GPUs.
        const std::size_t count = ranking == Ranking::Gpu || ranking == Ranking::GpuMemory ? 8 : 5;
        auto& rows = addSection(title, headings);
        for (const RangeSeries* each : topConsumers(statistics_, ranking, count)) {
            rows.push_back(rowOf(*each, {}, topFigures(*each, ranking)));
        }
    }

    void addTotals()
    {
        std::vector<RangeTotal> totals = totalsOf(statistics_);
        std::ranges::stable_sort(totals, {}, [this](const RangeTotal& total) {
            return std::pair(total.metric, placeOfDevice(total.device));
        });
        auto& rows = addSection(tr("Energy and bytes moved"), {});
        for (const RangeTotal& total : totals) {
            if (const Gap* gap = total.amount.gap(); gap != nullptr && gap->reason == GapReason::Unsupported) {
                continue; // Its track's section says so.
            }
            const Metric& what = *total.metric;
            const auto amount = total.amount.value();
            const QString label = catalogueText(what.label);
            Report::Row row{.figures = {readingText(total.amount, Unit::Bytes)},
                            .note = joined({catalogueText(what.meaning), caveat(total.amount)}, QStringLiteral("\n")),
                            .hasGap = !amount};
            if (what.scope == Metric::Scope::Gpu) {
                row.name = total.device.empty() ? tr("All GPUs") : deviceText(total.device);
                row.detail = what.unit == Unit::Watts ? tr("energy") : label;
            } else if (what.id == "tree.disk.read" || what.id == "tree.disk.write") {
                row.name = tr("Disk");
                row.detail = what.id == "tree.disk.read" ? tr("read, watched") : tr("written, watched");
            } else {
                const QString title =
                    what.track != nullptr ? catalogueText(what.track->title) : displayText(what.id.text());
                row.name = what.scope == Metric::Scope::Socket ? tr("DRAM") : title;
                row.detail = label == row.name ? QString() : label;
            }
            if (amount && what.unit == Unit::Watts) {
                row.figures = {qualified(energyText(*amount), total.amount.qualifier())};
            }
            rows.push_back(std::move(row));
        }
    }

    void addTrack(const Track* track, const QString& title)
    {
        auto& rows = addSection(title, seriesHeadings(), false);
        for (const RangeSeries* each :
             seriesWhere([&](const NamedSeries& series) { return series.metric->track == track; })) {
            rows.push_back(rowOf(*each, catalogueText(each->series.metric->label), seriesFigures(*each)));
        }
    }

    void addRemarks()
    {
        // Top consumers are read once a second, so a little is missing at either end of any range.
        const Nanoseconds nearlyAll = statistics_.range.length() - std::chrono::seconds(3);
        const auto isTopConsumerThroughout = [nearlyAll](const RangeSeries& each) {
            return each.unwatched && each.series.metric->id == "process.memory.rss" &&
                   each.summary.covered >= nearlyAll;
        };
        if (statistics_.series.empty()) {
            report_.remarks << tr("Nothing was recorded here.");
        } else if (std::ranges::none_of(statistics_.series, isTopConsumerThroughout)) {
            report_.remarks << tr("Processes that were not watched may be missing here. They are recorded only while "
                                  "the process list is on screen, and not while the window is minimised.");
        }
        if (statistics_.leftOut > 0) {
            report_.remarks
                << tr("%1 series of short-lived tasks are left out. Select less to see them.").arg(statistics_.leftOut);
        }
    }

    const RangeStatistics& statistics_;
    const Directory& directory_;
    bool instant_;
    Report report_;
};

} // namespace

Report reportOf(const RangeStatistics& statistics, const Directory& directory)
{
    return Builder(statistics, directory).build();
}

} // namespace loadline::ui
