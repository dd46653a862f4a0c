#include "ui/timeline/tracks/track_stack.h"

#include "ui/feeds/source_requests.h"
#include "ui/models/tracks/metric_plan.h"
#include "ui/session/time_axis.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/tracks/empty_state.h"
#include "ui/timeline/tracks/notice_row.h"
#include "ui/timeline/tracks/straggler.h"
#include "ui/timeline/tracks/track_commands.h"
#include "ui/timeline/tracks/track_drag.h"
#include "ui/timeline/tracks/track_header.h"
#include "ui/widgets/labels.h"

#include <QEvent>
#include <QLabel>
#include <QPainter>
#include <QVBoxLayout>

#include <algorithm>

namespace loadline::ui {
namespace {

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

bool watchesAnything(const Directory& directory)
{
    return std::ranges::any_of(directory.processes(), [](const auto& entry) { return entry.second.watched; });
}

/// For a track that the user asked for.
Notice absenceOf(const TrackPlan& plan)
{
    const bool unwatched = needsWatching(plan) && !watchesAnything(*plan.directory);
    return {unwatched ? TrackStack::tr("Not in this recording: no process is watched.")
                      : TrackStack::tr("Not in this recording.")};
}

} // namespace

TrackStack::TrackStack(TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QScrollArea(parent),
      axis_(axis),
      colors_(colors),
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

    setWidget(content);
    content->setBackgroundRole(QPalette::Base);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName(tr("Tracks"));
    connect(&axis, &TimeAxis::changed, this, &TrackStack::present);
}

void TrackStack::hideEmptyState()
{
    inviting_ = false;
    emptyState_->hide();
}

int TrackStack::minHeight() const
{
    return layout_->minimumSize().height();
}

int TrackStack::greatestHeight() const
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
        if (each.plan->parent == entry.plan->parent) {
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

void TrackStack::present()
{
    const bool newDirectory = axis_.snapshot()->directory() != directory_;
    if (newDirectory) {
        directory_ = axis_.snapshot()->directory();
        formerWatches_ = formerWatches(*directory_);
    }
    if (std::set<TaskId> earlier = watchedEarlierInView(); newDirectory || earlier != asWatched_) {
        asWatched_ = std::move(earlier);
        replan();
    }
    events_.update(*axis_.snapshot());
    std::vector<const TrackPlan*> plans(plans_.size());
    std::ranges::transform(plans_, plans.begin(), [](const auto& plan) { return plan.get(); });
    auto stragglers = findStragglers(plans, *axis_.snapshot(), axis_.newest());
    for (const Entry& entry : entries_) {
        const TrackPlan& plan = *entry.plan;
        const bool lead = plan.kind == TrackPlan::Kind::Lead;
        DeviceNotes notes{events_.within(axis_.scale().visible, plan), lead ? stragglers[plan.device] : QString()};
        // A notice has no place for events, and cannot be opened or closed. Out of sight, a chart stays one unasked.
        const bool needsChart = !notes.events.empty() || (!plan.startsOpen && plan.problems.empty()) ||
                                (lead && !entry.chart->header().isChecked()) ||
                                (entry.chart->isVisible() && entry.chart->visibleRegion().isEmpty());
        const bool empty = !plan.hasLines() && plan.kind != TrackPlan::Kind::Heading;
        auto notice = needsChart && !empty ? std::nullopt : noticeFor(plan, axis_);
        if (empty && !notice) {
            notice = absenceOf(plan);
        }
        if (notice) {
            entry.notice->set(entry.plan->title, *notice);
            entry.notice->offerEnabling(offersEnabling_ && std::ranges::any_of(plan.problems, needsEnabling));
            entry.notice->setFixedHeight(entry.notice->sizeHint().height());
        } else {
            entry.chart->present(entry.plan, std::move(notes));
        }
        entry.chart->setVisible(!notice);
        entry.notice->setVisible(notice.has_value());
    }
}

std::set<TaskId> TrackStack::watchedEarlierInView() const
{
    const TimeRange visible = axis_.scale().visible;
    std::set<TaskId> processes;
    for (const SeriesInfo* series : formerWatches_) {
        const auto watched = axis_.snapshot()->lifetime(series->id);
        if (watched && watched->to >= visible.from && watched->from <= visible.to) {
            processes.insert(series->subject.process);
        }
    }
    return processes;
}

void TrackStack::refold()
{
    if (directory_) {
        replan();
        present();
    }
}

void TrackStack::rearrange()
{
    refold();
    emit rearranged();
}

void TrackStack::replan()
{
    std::vector<TrackPlan> plans = planTracks(directory_, asWatched_, trackLayout_.added);
    std::ranges::move(planMetrics(directory_, trackLayout_.added), std::back_inserter(plans));
    if (!pinnedThreads_.empty()) {
        plans.push_back(planPinnedThreads(directory_, pinnedThreads_));
    }
    plans_.clear();
    std::vector<Entry> entries;
    std::optional<int> closedDepth;
    for (TrackPlan& each : trackLayout_.arrange(std::move(plans))) {
        const auto& plan = plans_.emplace_back(std::make_shared<const TrackPlan>(std::move(each)));
        if (closedDepth && plan->depth > *closedDepth) {
            continue;
        }
        closedDepth = plan->depth;
        if (!trackLayout_.hidden.contains(plan->key())) {
            entries.push_back(takeOrMakeEntry(plan));
            closedDepth = entries.back().chart->header().isChecked() ? std::nullopt : closedDepth;
        }
    }
    discard(std::exchange(entries_, std::move(entries)));
    placeEntries();
    allHidden_->setVisible(entries_.empty() && !plans_.empty());
    emptyState_->setVisible(inviting_ && !watchesAnything(*directory_) && asWatched_.empty());
}

/// Later, since a track may be hidden from within its own event handler.
void TrackStack::discard(const std::vector<Entry>& entries)
{
    for (const Entry& entry : entries) {
        for (QWidget* gone : std::initializer_list<QWidget*>{entry.chart, entry.notice}) {
            layout_->removeWidget(gone);
            gone->hide();
            gone->deleteLater();
        }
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

TrackStack::Entry TrackStack::takeOrMakeEntry(const std::shared_ptr<const TrackPlan>& plan)
{
    const QString key = plan->key();
    Entry entry;
    if (const auto known = std::ranges::find(entries_, key, &Entry::key); known != entries_.end()) {
        entry = std::move(*known);
        entries_.erase(known);
    } else {
        entry = makeEntry(key, plan->startsOpen);
    }
    entry.plan = plan;
    if (const auto open = trackLayout_.open.find(key); open != trackLayout_.open.end()) {
        const QSignalBlocker quietly(entry.chart->header());
        entry.chart->header().setChecked(open->second);
    }
    return entry;
}

TrackStack::Entry TrackStack::makeEntry(const QString& key, bool open)
{
    Entry entry{
        .key = key, .chart = new TrackChart(axis_, colors_, *baseline_, widget()), .notice = new NoticeRow(widget())};
    entry.chart->header().setChecked(open);
    entry.chart->setOpenHeight(trackLayout_.heightOf(key));
    for (QWidget* part : QWidgetList{entry.chart, &entry.chart->header(), &entry.chart->grip(), entry.notice}) {
        part->installEventFilter(drag_);
        part->installEventFilter(commands_);
    }
    connect(&entry.chart->header(), &TrackHeader::toggled, this, [this, key](bool checked) {
        trackLayout_.open[key] = checked;
        rearrange();
    });
    connect(entry.notice, &NoticeRow::sourcesRequested, this, &TrackStack::sourcesRequested);
    connect(entry.notice, &NoticeRow::enablingRequested, this, &TrackStack::enablingRequested);
    return entry;
}

} // namespace loadline::ui
