#include "ui/timeline/threads/heat_cache.h"

#include "ui/session/time_axis.h"
#include "ui/theme/theme.h"
#include "ui/timeline/threads/heat_painting.h"

#include <QPainter>

namespace loadline::ui {
namespace {

constexpr std::size_t maxCachedRows = 256;
constexpr std::size_t maxSeriesAtOnce = 13; // A process with four threads.

HeatSources sourcesOf(const ThreadMapRow& row)
{
    HeatSources sources;
    const auto add = [](std::vector<SeriesId>& list, std::optional<SeriesId> series) {
        if (series) {
            list.push_back(*series);
        }
    };
    // A process's own figure also has the threads that lived between two ticks.
    if (row.key.kind == ThreadMapRow::Kind::Process) {
        add(sources.running, row.process->series[IndexedTask::Cpu]);
    }
    const bool hasOwn = !sources.running.empty();
    for (const IndexedTask::Ptr& thread : row.threads()) {
        add(sources.running, hasOwn ? std::nullopt : thread->series[IndexedTask::Cpu]);
        add(sources.waiting, thread->series[IndexedTask::Wait]);
        add(sources.disk, thread->series[IndexedTask::Disk]);
    }
    return sources;
}

} // namespace

void HeatCache::paint(QPainter& painter, const QRect& strip, const ThreadMapRow::Ptr& row, bool dimmed)
{
    if (entries_.size() >= maxCachedRows) {
        std::erase_if(entries_, [this](const auto& each) {
            return !each.second.busy && uses_ - each.second.lastUse > maxCachedRows / 2;
        });
    }
    Entry& entry = entries_[row->key];
    entry.lastUse = ++uses_;
    refresh(entry, row);

    const std::tuple paintedFor(axis_.scale().visible, Theme::current().background.rgb(), dimmed);
    if (std::exchange(entry.paintedFor, paintedFor) != paintedFor || entry.image.size() != strip.size()) {
        entry.image = QImage(strip.size(), QImage::Format_ARGB32_Premultiplied);
        entry.image.fill(Qt::transparent);
        QPainter onImage(&entry.image);
        paintHeat(onImage, entry.image.rect(), entry.heat, axis_.scale(), dimmed);
    }
    painter.drawImage(strip, entry.image);
}

void HeatCache::paintForPicture(QPainter& painter, const QRect& strip, const ThreadMapRow& row, bool dimmed) const
{
    const TimeScale& scale = axis_.scale();
    const auto known = entries_.find(row.key);
    const Heat heat = measureHeat(*axis_.snapshot(), sourcesOf(row), scale.visible, scale.width,
                                  known != entries_.end() ? known->second.heat : Heat{});
    paintHeat(painter, strip, heat, scale, dimmed);
}

void HeatCache::refresh(Entry& entry, const ThreadMapRow::Ptr& row)
{
    const TimeScale scale = axis_.scale();
    const SnapshotPtr snapshot = axis_.snapshot();
    const std::pair wanted(scale.visible, scale.width);
    if (entry.busy || (entry.measuredFor == wanted && entry.snapshot.lock() == snapshot && entry.row.lock() == row)) {
        return;
    }
    entry.measuredFor = wanted;
    entry.snapshot = snapshot;
    entry.row = row;
    HeatSources sources = sourcesOf(*row);
    if (sources.size() <= maxSeriesAtOnce) {
        entry.heat = measureHeat(*snapshot, sources, scale.visible, scale.width, entry.heat);
        entry.image = {};
        return;
    }
    entry.busy = true; // It then stays in the map, and so at its address.
    runner_.enqueue([this, target = &entry, snapshot, scale, series = std::move(sources),
                     earlier = entry.heat](const JobRunner::Context& job) {
        job.deliver(
            [this, target, heat = measureHeat(*snapshot, series, scale.visible, scale.width, earlier, job.stop)] {
                target->heat = heat;
                target->image = {};
                target->busy = false;
                emit measured();
            });
    });
}

} // namespace loadline::ui
