#include "ui/timeline/summary/watched_cpu.h"

#include "core/model/units.h"
#include "ui/theme/text.h"
#include "ui/timeline/chart/point_while_alive.h"

#include <QCoreApplication>
#include <QStringList>

namespace loadline::ui {
namespace {

struct WatchedCpuText {
    Q_DECLARE_TR_FUNCTIONS(WatchedCpuText)
};

constexpr qsizetype maxQuotasNamed = 5;

/// Of percentages of one core. With some missing, the sum of the rest is a lower bound.
std::optional<Reading> coresOf(std::span<const SeriesInfo* const> series, const Snapshot& snapshot, Nanoseconds instant)
{
    std::optional<double> sum;
    std::optional<Reading> gap;
    Qualifier qualifier = Qualifier::None;
    for (const SeriesInfo* info : series) {
        const auto point = pointWhileAlive(snapshot, *info, instant);
        if (!point) {
            continue;
        }
        if (const auto percent = point->reading.value()) {
            sum = sum.value_or(0) + *percent / 100;
            qualifier = qualifier == Qualifier::None ? point->reading.qualifier() : qualifier;
        } else {
            gap = point->reading;
        }
    }
    return sum ? Reading(*sum, gap ? Qualifier::LowerBound : qualifier) : gap;
}

} // namespace

void WatchedCpu::findSeries(const Directory& directory)
{
    static const Metric* const limit = &metric("watched.cpu.limit");
    static const Metric* const quota = &metric("cgroup.cpu.quota");
    static const Metric* const tree = &metric("tree.cpu");
    *this = {};
    for (const auto& [id, info] : directory.series()) {
        if (info.metric == limit) {
            limits_.push_back(&info);
        } else if (info.metric == quota) {
            quotas_.push_back(&info);
        } else if (info.metric == tree) {
            trees_.push_back(&info);
        }
    }
}

std::optional<WatchedCpu::Use> WatchedCpu::at(const Snapshot& snapshot, Nanoseconds instant) const
{
    const auto limit = coresOf(limits_, snapshot, instant);
    const auto allowed = limit ? limit->value() : std::nullopt;
    const int machine = snapshot.recording().logicalCpus;
    if (!allowed || (machine > 0 && *allowed >= machine)) {
        return std::nullopt;
    }
    return Use{coresOf(trees_, snapshot, instant), *allowed, explain(snapshot, instant, *allowed)};
}

QString WatchedCpu::explain(const Snapshot& snapshot, Nanoseconds instant, double allowed) const
{
    const int machine = snapshot.recording().logicalCpus;
    QStringList lines{machine > 0 ? WatchedCpuText::tr("The watched processes may use %1 of the machine's %2.")
                                        .arg(coresText(allowed))
                                        .arg(machine)
                                  : WatchedCpuText::tr("The watched processes may use %1.").arg(coresText(allowed))};
    double granted = 0;
    for (const SeriesInfo* info : quotas_) {
        const auto quota = coresOf({&info, 1}, snapshot, instant);
        const auto cores = quota ? quota->value() : std::nullopt;
        granted += cores.value_or(0);
        if (cores && lines.size() <= maxQuotasNamed) {
            lines << WatchedCpuText::tr("The cgroup %1 has a quota of %2.")
                         .arg(displayText(info->subject.part), coresText(*cores));
        }
    }
    if (!qFuzzyCompare(granted, allowed)) {
        lines << (granted == 0 ? WatchedCpuText::tr("Their CPU affinity allows no more (taskset, a cpuset or a batch "
                                                    "system sets it).")
                               : WatchedCpuText::tr("Their CPU affinity counts as well."));
    }
    return lines.join(u'\n');
}

QString coresText(double cores)
{
    return cores == 1 ? WatchedCpuText::tr("1 core")
                      : WatchedCpuText::tr("%1 cores").arg(QString::fromStdString(formatValue(cores, "1")));
}

} // namespace loadline::ui
