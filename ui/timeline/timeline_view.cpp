#include "ui/timeline/timeline_view.h"

#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/axis/marker_lane.h"
#include "ui/timeline/axis/navigator.h"
#include "ui/timeline/axis/overlays.h"
#include "ui/timeline/axis/ruler.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/hosts/host_groups.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/summary/overview.h"
#include "ui/timeline/summary/summary_tiles.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/tracks/track_stack.h"
#include "ui/widgets/labels.h"

#include <QKeyEvent>
#include <QPainter>
#include <QSplitter>
#include <QStyle>
#include <QTimer>
#include <QVBoxLayout>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr auto threadsShareKey = "timeline/threadsShare";

} // namespace

TimelineView::TimelineView(TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QWidget(parent),
      axis_(axis),
      navigator_(new Navigator(axis_, events_, this)),
      overview_(new Overview(axis_, events_, this)),
      ruler_(new Ruler(axis_, events_, this)),
      markers_(new MarkerLane(axis_, events_, this)),
      groups_(new HostGroups(this)),
      splitter_(new QSplitter(Qt::Vertical, this)),
      current_(&addLane(colors)),
      threads_(new ThreadPane(current_->threads(), axis, colors, nullptr))
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Timeline"));
    setMinimumWidth(60 * QFontMetrics(smallFont()).horizontalAdvance(u'0'));

    splitter_->addWidget(groups_);
    splitter_->addWidget(threads_);
    threads_->hide(); // It shows itself once it has rows.
    splitter_->setChildrenCollapsible(false);
    splitter_->setHandleWidth(0); // It can still be grabbed, on the rule above the threads.

    QVBoxLayout* layout = flushColumn(this);
    layout->addWidget(new SummaryTiles(axis_, this));
    layout->addWidget(overview_);
    layout->addWidget(ruler_);
    layout->addWidget(markers_);
    layout->addWidget(splitter_, 1);
    addOverlays(axis_, *ruler_, this);

    current_->setCurrent(true);
    connect(&axis, &TimeAxis::presenting, this, [this] {
        events_.update(*axis_.snapshot());
        current_->setSnapshot(axis_.snapshot());
    });
    connect(threads_, &ThreadPane::heightsChanged, this, &TimelineView::shareHeight);
    connect(threads_, &ThreadPane::sourcesRequested, this, &TimelineView::sourcesRequested);
    connect(groups_, &HostGroups::heightsChanged, this, &TimelineView::shareHeight);
    keepThreadsShare();
}

TimelineView::~TimelineView()
{
    // A widget that goes from under the pointer would move the cursor, and so signal parts that are half destroyed.
    axis_.moveCursor(std::nullopt);
    threads_->disconnect(this);
    groups_->disconnect(this);
    splitter_->disconnect(this);
    delete threads_; // Before the lane whose rows it shows.
    delete groups_;
}

HostLane& TimelineView::addLane(ProcessColors& colors)
{
    auto* lane = new HostLane(axis_, colors);
    groups_->add(lane);
    connect(&lane->tracks(), &TrackStack::sourcesRequested, this, &TimelineView::sourcesRequested);
    return *lane;
}

void TimelineView::removeLane(HostLane& lane)
{
    groups_->remove(&lane);
}

void TimelineView::setCurrentLane(HostLane& lane)
{
    std::exchange(current_, &lane)->setCurrent(false);
    events_ = {};
    overview_->forget();
    threads_->setThreads(lane.threads(), lane.colors());
    lane.setCurrent(true);
}

void TimelineView::reveal(const HostLane& lane)
{
    groups_->reveal(lane);
}

TrackStack& TimelineView::tracks() const
{
    return current_->tracks();
}

void TimelineView::keepThreadsShare()
{
    if (const double share = Configuration().value(threadsShareKey).toDouble(); share > 0 && share < 1) {
        keptShare_ = share;
    }
    auto* settled = new QTimer(this); // Spares the settings file a write for each pixel of a drag.
    settled->setSingleShot(true);
    settled->setInterval(200);
    connect(settled, &QTimer::timeout, this, [this] {
        Configuration().setValue(threadsShareKey, static_cast<double>(threads_->height()) / splitter_->height());
    });
    connect(splitter_, &QSplitter::splitterMoved, this, [this, settled] {
        sharedByUser_ = true;
        settled->start();
    });
}

void TimelineView::presentNewest(const SnapshotPtr& snapshot)
{
    events_.update(*snapshot);
    overview_->present(snapshot);
}

void TimelineView::setLoading(bool loading)
{
    ruler_->setLoading(loading);
    if (!loading) {
        events_.invalidate();
    }
}

QByteArray TimelineView::picture(PictureFormat format)
{
    // "Now" means nothing in a file, so the ruler counts from the start.
    const bool live = axis_.live();
    axis_.present(axis_.snapshot(), axis_.scale().visible, false, axis_.extent());
    const int markersHeight = markers_->isHidden() ? 0 : markers_->height();
    const QSize size(width(), ruler_->height() + markersHeight + groups_->total(&HostLane::paintedHeight) +
                                  threads_->paintedHeight());
    const QString title = tr("%1 — Loadline").arg(displayText(axis_.snapshot()->recording().host));
    QByteArray file = encodePicture(format, size, logicalDpiY(), title, [&](PlotPainter& painter) {
        // A page of a PDF is whole points large, and so up to a pixel larger.
        painter.plain().fillRect(QRect({}, size + QSize(1, 1)), Theme::current().background);
        painter.render(*ruler_);
        painter.plain().translate(0, ruler_->height());
        if (markersHeight > 0) {
            painter.render(*markers_);
            painter.plain().translate(0, markersHeight);
        }
        for (const HostLane* lane : groups_->lanes()) {
            lane->paint(painter);
        }
        threads_->paint(painter);
        painter.plain().resetTransform();
        paintSelection(painter.plain(), axis_, ruler_->height(), size.height());
    });
    axis_.present(axis_.snapshot(), axis_.scale().visible, live, axis_.extent());
    return file;
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    event->setAccepted(navigator_->press(*event));
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/)
{
    const int digit = QFontMetrics(smallFont()).horizontalAdvance(u'0');
    // The thread table needs 53 digits for all its columns, and gets them unless the plots would be cramped.
    const int wanted = std::clamp(width() * 36 / 100, 53 * digit, 62 * digit);
    const int gutter = std::max(std::min(wanted, width() * 44 / 100), 36 * digit);
    // Room for a scroll bar is always kept, so that the plots stay aligned when only one pane has one.
    const int rightMargin = std::max(style()->pixelMetric(QStyle::PM_ScrollBarExtent), 12) + 4;
    axis_.place(gutter, width() - gutter - rightMargin);
    emit plotWidthChanged(axis_.scale().width);
    shareHeight();
}

/// The threads get the share that the user last gave them, or else a quarter to a third of the height, if they need
/// it. They also get whatever the tracks cannot use.
void TimelineView::shareHeight()
{
    if (sharedByUser_) {
        return;
    }
    const int total = splitter_->height();
    const int fair = keptShare_ ? qRound(*keptShare_ * total)
                                : std::clamp(total - groups_->total(&HostLane::minHeight), total / 4, total / 3);
    const int forThreads =
        std::min(threads_->wantedHeight(), std::max(fair, total - groups_->total(&HostLane::maxHeight)));
    splitter_->setSizes({total - forThreads, forThreads});
}

} // namespace loadline::ui
