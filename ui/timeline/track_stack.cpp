#include "ui/timeline/track_stack.h"

#include "ui/feeds/source_requests.h"
#include "ui/timeline/invitation.h"
#include "ui/timeline/notice_row.h"
#include "ui/timeline/straggler.h"
#include "ui/timeline/time_axis.h"
#include "ui/timeline/track_chart.h"
#include "ui/timeline/track_header.h"
#include "ui/timeline/track_plot.h"

#include <QEvent>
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
            const auto point = snapshot.at(line.series->id, axis.newest());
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

} // namespace

TrackStack::TrackStack(TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QScrollArea(parent), axis_(axis), colors_(colors), layout_(new QVBoxLayout), invitation_(new Invitation)
{
    auto* content = new QWidget;
    content->setLayout(layout_);
    layout_->setContentsMargins({});
    layout_->setSpacing(0);
    layout_->addWidget(invitation_, 1);
    layout_->addStretch();
    invitation_->hide();

    setWidget(content);
    content->setBackgroundRole(QPalette::Base);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName(tr("Tracks"));
    connect(&axis, &TimeAxis::changed, this, &TrackStack::present);
}

int TrackStack::leastHeight() const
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
    std::vector<const TrackPlan*> plans(entries_.size());
    std::ranges::transform(entries_, plans.begin(), [](const Entry& entry) { return entry.plan.get(); });
    auto stragglers = findStragglers(plans, *axis_.snapshot(), axis_.newest());
    for (const Entry& entry : entries_) {
        const TrackPlan& plan = *entry.plan;
        const bool lead = plan.kind == TrackPlan::Kind::Lead;
        DeviceNews news{events_.within(axis_.scale().visible, plan), lead ? stragglers[plan.device] : QString()};
        // A notice has no place for events, and cannot be opened or closed.
        const bool needsChart = !news.events.empty() || (!plan.startsOpen && plan.problems.empty()) ||
                                (lead && !entry.chart->header().isChecked());
        const auto notice = needsChart ? std::nullopt : noticeFor(plan, axis_);
        if (notice) {
            entry.notice->set(entry.plan->title, *notice);
            entry.notice->offerEnabling(offersEnabling_ && std::ranges::any_of(plan.problems, needsEnabling));
            entry.notice->setFixedHeight(entry.notice->sizeHint().height());
        } else {
            entry.chart->present(entry.plan, std::move(news));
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
    replan();
    present();
}

void TrackStack::replan()
{
    std::vector<Entry> entries;
    std::optional<int> closedDepth;
    for (TrackPlan& plan : planTracks(directory_, asWatched_)) {
        if (closedDepth && plan.depth > *closedDepth) {
            continue;
        }
        entries.push_back(takeOrMakeEntry(plan));
        closedDepth = entries.back().chart->header().isChecked() ? std::nullopt : std::optional(plan.depth);
        entries.back().plan = std::make_shared<const TrackPlan>(std::move(plan));
    }
    for (const Entry& gone : std::exchange(entries_, std::move(entries))) {
        delete gone.chart;
        delete gone.notice;
    }
    for (int position = 0; const Entry& entry : entries_) {
        if (layout_->indexOf(entry.chart) != position) {
            layout_->removeWidget(entry.chart);
            layout_->removeWidget(entry.notice);
            layout_->insertWidget(position, entry.chart);
            layout_->insertWidget(position + 1, entry.notice);
        }
        position += 2;
    }
    invitation_->setVisible(inviting_ && !watchesAnything(*directory_) && asWatched_.empty());
}

TrackStack::Entry TrackStack::takeOrMakeEntry(const TrackPlan& plan)
{
    const auto known = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.plan->track == plan.track && entry.plan->device == plan.device;
    });
    if (known != entries_.end()) {
        Entry entry = std::move(*known);
        entries_.erase(known);
        return entry;
    }
    Entry entry{.chart = new TrackChart(axis_, colors_, widget()), .notice = new NoticeRow(widget())};
    entry.chart->header().setChecked(plan.startsOpen);
    connect(&entry.chart->header(), &TrackHeader::toggled, this, &TrackStack::refold);
    connect(entry.notice, &NoticeRow::sourcesRequested, this, &TrackStack::sourcesRequested);
    connect(entry.notice, &NoticeRow::enablingRequested, this, &TrackStack::enablingRequested);
    return entry;
}

} // namespace loadline::ui
