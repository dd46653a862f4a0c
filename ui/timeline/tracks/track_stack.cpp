#include "ui/timeline/tracks/track_stack.h"

#include "core/analysis/findings/gpu_lag.h"
#include "ui/feeds/source_requests.h"
#include "ui/session/time_axis.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/tracks/empty_state.h"
#include "ui/timeline/tracks/notice_row.h"
#include "ui/timeline/tracks/track_commands.h"
#include "ui/timeline/tracks/track_drag.h"
#include "ui/timeline/tracks/track_header.h"
#include "ui/widgets/labels.h"

#include <QCoreApplication>
#include <QEvent>
#include <QLabel>
#include <QPainter>
#include <QVBoxLayout>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr std::chrono::seconds stragglerWindow{10};
constexpr double idleGpuBelow = 1;

struct PeerGpu {
    std::string device;
    double busy = 0;
};

/// A track with no value in view is not worth a chart, if there is a reason to give instead.
std::optional<Notice> noticeFor(const TrackPlan& plan, const TimeAxis& axis)
{
    const Snapshot& snapshot = *axis.snapshot();
    std::optional<Notice> notice;
    for (const auto* lines : {&plan.machineLines, &plan.processLines}) {
        for (const Line& line : *lines) {
            if (line.style == Line::Style::Limit) {
                continue;
            }
            if (snapshot.statistics(line.series->id, axis.scale().visible).count > 0) {
                return std::nullopt;
            }
            const auto point = snapshot.at(line.series->id, std::min(axis.newest(), snapshot.extent().to));
            if (!notice && point && point->reading.gap()) {
                notice = Notice::of(*point->reading.gap());
            }
        }
    }
    return plan.problems.empty() ? notice : Notice::of(plan.problems);
}

/// For a track that the user asked for.
Notice absenceOf(const TrackPlan& plan, const TrackModel& model)
{
    const bool unwatched = needsWatching(plan) && !model.watchesAnything();
    return {unwatched ? TrackStack::tr("Not in this recording: no process is watched.")
                      : TrackStack::tr("Not in this recording.")};
}

/// A rank that hangs is idle but keeps its memory, whereas a spare GPU has no process.
bool hasProcess(const TrackPlan& plan, const Snapshot& snapshot, Nanoseconds time)
{
    return std::ranges::any_of(plan.processLines, [&](const Line& line) {
        const auto exit = plan.directory->exitTime(line.series->subject.process);
        return (!exit || *exit > time) && snapshot.at(line.series->id, time);
    });
}

/// The GPUs that were in use but much less busy than the others of their model in the seconds up to `time`: for each
/// one's id, a note with the figures.
std::map<std::string, QString> findStragglers(const std::vector<TrackPlan>& plans, const Snapshot& snapshot,
                                              Nanoseconds time)
{
    static const Metric* const utilization = &metric("gpu.utilization");
    std::map<std::string, std::vector<PeerGpu>> byModel;
    for (const TrackPlan& plan : plans) {
        const DeviceInfo* device = plan.directory->device(plan.device);
        if (device == nullptr || !device->parent.empty() || plan.machineLines.empty() ||
            plan.machineLines.front().series->metric != utilization) {
            continue;
        }
        const Summary recent =
            snapshot.statistics(plan.machineLines.front().series->id, {time - stragglerWindow, time});
        if (recent.count > 0 && (recent.mean >= idleGpuBelow || hasProcess(plan, snapshot, time))) {
            // An imported file may give no model, and then names each device by its id.
            byModel[device->name == device->id ? "" : device->name].push_back({device->id, recent.mean});
        }
    }
    std::map<std::string, QString> stragglers;
    for (const auto& [model, peers] : byModel) {
        std::vector<double> busy(peers.size());
        std::ranges::transform(peers, busy.begin(), &PeerGpu::busy);
        for (const PeerGpu& peer : peers) {
            if (const auto median = medianAhead(peer.busy, busy)) {
                stragglers[peer.device] =
                    TrackStack::tr("behind: %1 % against a median of %2 %").arg(qRound(peer.busy)).arg(qRound(*median));
            }
        }
    }
    return stragglers;
}

} // namespace

TrackStack::TrackStack(TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QScrollArea(parent),
      axis_(axis),
      colors_(colors),
      model_(new TrackModel(this)),
      baseline_(new BaselineOverlay(axis, this)),
      layout_(new QVBoxLayout),
      emptyState_(new EmptyState),
      allHidden_(wrappingLabel(tr("All tracks are hidden. Add Track, in the View menu, brings them back."))),
      drag_(new TrackDrag(*this, axis)),
      commands_(new TrackCommands(*this, axis))
{
    auto* content = new QWidget;
    content->setLayout(layout_);
    layout_->setContentsMargins({});
    layout_->setSpacing(0);
    layout_->addWidget(allHidden_);
    layout_->addWidget(emptyState_, 1);
    layout_->addStretch();
    emptyState_->hide();
    allHidden_->setMargin(TrackHeader::indent);
    allHidden_->hide();

    scrollVertically(*this, content);
    setAccessibleName(tr("Tracks"));
    connect(&axis, &TimeAxis::changed, this, &TrackStack::presentFrame);
    connect(model_, &TrackModel::rowsInserted, this, &TrackStack::followModel);
    connect(model_, &TrackModel::rowsRemoved, this, &TrackStack::followModel);
    connect(model_, &TrackModel::rowsMoved, this, &TrackStack::followModel);
    connect(model_, &TrackModel::dataChanged, this,
            [this](const QModelIndex&, const QModelIndex&, const QList<int>& roles) {
                if (roles == QList<int>{TrackModel::HeightRole}) {
                    updateHeights();
                } else {
                    followModel();
                }
            });
    connect(model_, &TrackModel::trackRequested, this, &TrackStack::scrollTo);
}

void TrackStack::hideEmptyState()
{
    offersEmptyState_ = false;
    emptyState_->hide();
}

int TrackStack::minHeight() const
{
    return layout_->minimumSize().height();
}

int TrackStack::maxHeight() const
{
    int height = 0;
    for (const Entry& entry : entries_) {
        height += entry.shown().maximumHeight();
    }
    return height;
}

void TrackStack::paint(PlotPainter& painter) const
{
    for (const Entry& entry : entries_) {
        if (entry.chart->isHidden()) {
            painter.render(*entry.notice);
        } else {
            entry.chart->paint(painter);
        }
        painter.plain().translate(0, entry.shown().height());
    }
}

int TrackStack::paintedHeight() const
{
    int height = 0;
    for (const Entry& entry : entries_) {
        height += entry.shown().height();
    }
    return height;
}

QWidget& TrackStack::Entry::shown() const
{
    return chart->isHidden() ? static_cast<QWidget&>(*notice) : *chart;
}

QWidget& TrackStack::Entry::handle() const
{
    return chart->isHidden() ? static_cast<QWidget&>(*notice) : chart->header();
}

const TrackStack::Entry* TrackStack::find(const QString& key) const
{
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    return found == entries_.end() ? nullptr : &*found;
}

const TrackStack::Entry* TrackStack::entryOf(const QObject* part) const
{
    const auto found = std::ranges::find_if(entries_, [part](const Entry& entry) {
        return part == entry.chart || part->parent() == entry.chart || part == entry.notice;
    });
    return found == entries_.end() ? nullptr : &*found;
}

std::vector<const TrackStack::Entry*> TrackStack::siblingsOf(const Entry& entry) const
{
    std::vector<const Entry*> siblings;
    for (const Entry& each : entries_) {
        if (each.index.parent() == entry.index.parent()) {
            siblings.push_back(&each);
        }
    }
    return siblings;
}

bool TrackStack::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == widget() && event->type() == QEvent::LayoutRequest) {
        emit heightsChanged();
    }
    return QScrollArea::eventFilter(watched, event);
}

void TrackStack::resizeTrack(const QString& key, int height)
{
    if (const Entry* entry = find(key)) {
        model_->setHeight(key, std::max(height, entry->chart->minOpenHeight()));
    }
}

void TrackStack::scrollTo(const QString& key)
{
    // The tracks, this area, those around it and the view each lay out in answer to the one before.
    for (int level = 0; level < 5; ++level) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }
    if (const Entry* entry = find(key)) {
        const QRect area = entry->shown().geometry();
        reveal(area.bottom());
        reveal(area.top());
    }
}

void TrackStack::reveal(int y, int margin)
{
    ensureVisible(0, y, 0, margin);
    emit revealed(y, margin);
}

/// However many rows a frame changes, the widgets are updated and drawn once.
void TrackStack::presentFrame()
{
    const Snapshot& snapshot = *axis_.snapshot();
    inFrame_ = true;
    model_->setSnapshot(snapshot, axis_.scale().visible);
    inFrame_ = false;
    if (entriesStale_) {
        updateEntries();
    }
    emptyState_->setVisible(offersEmptyState_ && !model_->watchesAnything() && !model_->showsFormerWatches());
    events_.update(snapshot);
    stragglers_ = findStragglers(model_->topLevelPlans(), snapshot, axis_.newest());
    for (Entry& entry : entries_) {
        present(entry);
    }
}

void TrackStack::followModel()
{
    entriesStale_ = true;
    if (inFrame_) {
        return;
    }
    updateEntries();
    for (Entry& entry : entries_) {
        if (entry.stale) {
            present(entry);
        }
    }
}

void TrackStack::present(Entry& entry)
{
    entry.stale = false;
    const TrackPlan& plan = *entry.plan;
    const bool ofDevice = plan.kind == TrackPlan::Kind::Device;
    DeviceNotes notes{events_.within(axis_.scale().visible, plan), ofDevice ? stragglers_[plan.device] : QString()};
    // A notice has no place for events, and cannot be expanded or collapsed. A chart that is scrolled out of sight
    // stays a chart, which saves querying its series.
    const bool needsChart = !notes.events.empty() || (!plan.startsOpen && plan.problems.empty()) ||
                            (ofDevice && !entry.expanded) ||
                            (entry.chart->isVisible() && entry.chart->visibleRegion().isEmpty());
    const bool empty = !plan.hasLines() && plan.kind != TrackPlan::Kind::Heading;
    auto notice = needsChart && !empty ? std::nullopt : noticeFor(plan, axis_);
    if (empty && !notice) {
        notice = absenceOf(plan, *model_);
    }
    if (notice) {
        entry.notice->set(plan.title, *notice);
        entry.notice->offerEnabling(offersEnabling_ && std::ranges::any_of(plan.problems, needsEnabling));
        entry.notice->setFixedHeight(entry.notice->sizeHint().height());
    } else {
        entry.chart->present(entry.plan, std::move(notes));
    }
    entry.chart->setVisible(!notice);
    entry.notice->setVisible(notice.has_value());
}

/// Tracks that stay visible keep their widgets.
void TrackStack::updateEntries()
{
    entriesStale_ = false;
    std::vector<Entry> old = std::exchange(entries_, {});
    for (const QModelIndex& index : model_->visibleTracks()) {
        const QString key = index.data(TrackModel::KeyRole).toString();
        if (const auto known = std::ranges::find(old, key, &Entry::key); known != old.end()) {
            entries_.push_back(std::move(*known));
            old.erase(known);
        } else {
            entries_.push_back(makeEntry(key));
        }
        Entry& entry = entries_.back();
        auto plan = index.data(TrackModel::PlanRole).value<std::shared_ptr<const TrackPlan>>();
        const bool expanded = index.data(TrackModel::ExpandedRole).toBool();
        entry.stale = entry.stale || plan != entry.plan || expanded != entry.expanded;
        entry.index = index;
        entry.plan = std::move(plan);
        entry.expanded = expanded;
        entry.chart->header().setChecked(expanded);
    }
    for (const Entry& entry : old) {
        for (QWidget* gone : QWidgetList{entry.chart, entry.notice}) {
            layout_->removeWidget(gone);
            gone->hide();
            gone->deleteLater(); // A track may be hidden from within its own event handler.
        }
    }
    updateHeights();
    placeEntries();
    allHidden_->setVisible(entries_.empty() && model_->rowCount() > 0);
}

void TrackStack::updateHeights()
{
    for (const Entry& entry : entries_) {
        const QVariant height = entry.index.data(TrackModel::HeightRole);
        entry.chart->setOpenHeight(height.isValid() ? std::optional(height.toInt()) : std::nullopt);
    }
}

void TrackStack::placeEntries()
{
    bool moved = false;
    for (int position = 0; const Entry& entry : entries_) {
        if (layout_->indexOf(entry.chart) != position) {
            layout_->removeWidget(entry.chart);
            layout_->removeWidget(entry.notice);
            layout_->insertWidget(position, entry.chart);
            layout_->insertWidget(position + 1, entry.notice);
            moved = true;
        }
        position += 2;
    }
    if (!moved) {
        return;
    }
    QWidget* previous = nullptr;
    for (const Entry& entry : entries_) {
        for (QWidget* next :
             QWidgetList{&entry.chart->header(), entry.notice} + entry.notice->findChildren<QWidget*>()) {
            if (previous != nullptr) {
                setTabOrder(previous, next);
            }
            previous = next;
        }
    }
}

TrackStack::Entry TrackStack::makeEntry(const QString& key)
{
    Entry entry{
        .key = key, .chart = new TrackChart(axis_, colors_, *baseline_, widget()), .notice = new NoticeRow(widget())};
    for (QWidget* part : QWidgetList{entry.chart, &entry.chart->header(), &entry.chart->grip(), entry.notice}) {
        part->installEventFilter(drag_);
        part->installEventFilter(commands_);
    }
    connect(&entry.chart->header(), &TrackHeader::toggled, this,
            [this, key](bool checked) { model_->setExpanded(key, checked); });
    connect(entry.notice, &NoticeRow::sourcesRequested, this, &TrackStack::sourcesRequested);
    connect(entry.notice, &NoticeRow::enablingRequested, this, &TrackStack::enablingRequested);
    return entry;
}

} // namespace loadline::ui
