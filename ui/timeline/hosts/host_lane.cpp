#include "ui/timeline/hosts/host_lane.h"

#include "ui/models/threads/thread_model.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/hosts/host_heading.h"
#include "ui/timeline/tracks/track_stack.h"
#include "ui/widgets/labels.h"

#include <QPainter>
#include <QVBoxLayout>

namespace loadline::ui {

HostLane::HostLane(TimeAxis& lead, ProcessColors& colors)
    : colors_(colors),
      headingAxis_(makeAxis(lead)),
      trackAxis_(makeAxis(lead)),
      heading_(new HostHeading(*headingAxis_, this)),
      tracks_(new TrackStack(*trackAxis_, colors, this)),
      threads_(new ThreadModel(this))
{
    QVBoxLayout* column = flushColumn(this);
    column->addWidget(heading_);
    column->addWidget(tracks_, 1);
    heading_->hide();
    headingAxis_->setAwake(true);
    fit();

    connect(heading_, &HostHeading::toggled, this, &HostLane::fit);
    connect(heading_, &HostHeading::linkChanged, this, &HostLane::fit);
    connect(tracks_, &TrackStack::heightsChanged, this, &HostLane::fit);
    connect(threads_, &ThreadModel::pinsChanged, &tracks_->model(), &TrackModel::setPinnedThreads);
}

HostLane::~HostLane()
{
    // A widget that goes from under the pointer gets a last Leave event, which moves the cursor.
    for (TimeAxis* axis : {headingAxis_, trackAxis_}) {
        axis->setAwake(false);
    }
    delete tracks_;
    delete heading_;
}

TimeAxis* HostLane::makeAxis(TimeAxis& lead)
{
    auto* axis = new TimeAxis(this);
    axis->follow(lead, snapshot_);
    return axis;
}

bool HostLane::isOpen() const
{
    return heading_->isChecked();
}

void HostLane::setCurrent(bool current)
{
    current_ = current;
    heading_->setCurrent(current);
    fit();
}

void HostLane::setAlone(bool alone)
{
    alone_ = alone;
    heading_->setAlone(alone);
    if (!alone) {
        tracks_->hideEmptyState();
    }
    fit();
}

void HostLane::setScrolling(bool scrolling)
{
    if (std::exchange(scrolling_, scrolling) != scrolling) {
        tracks_->setVerticalScrollBarPolicy(scrolling ? Qt::ScrollBarAsNeeded : Qt::ScrollBarAlwaysOff);
        fit();
    }
}

void HostLane::fit()
{
    heading_->setVisible(!alone_ || heading_->hasLink());
    tracks_->setVisible(isOpen());
    trackAxis_->setAwake(current_ || isOpen());
    if (alone_) {
        setMinimumHeight(0);
        setMaximumHeight(QWIDGETSIZE_MAX);
    } else {
        tracks_->setMinimumHeight(1); // In place of the room for a scroll bar.
        setMaximumHeight(std::clamp(maxHeight(), minHeight(), QWIDGETSIZE_MAX));
        setMinimumHeight(scrolling_ ? briefHeight() : minHeight());
    }
}

int HostLane::headingHeight() const
{
    return heading_->isHidden() ? 0 : heading_->sizeHint().height();
}

int HostLane::briefHeight() const
{
    return std::min(minHeight(), headingHeight() + 5 * fontMetrics().height());
}

int HostLane::minHeight() const
{
    return headingHeight() + (isOpen() ? tracks_->minHeight() : 0);
}

int HostLane::maxHeight() const
{
    return headingHeight() + (isOpen() ? tracks_->maxHeight() : 0);
}

void HostLane::paint(PlotPainter& painter) const
{
    if (!heading_->isHidden()) {
        painter.render(*heading_);
        painter.plain().translate(0, headingHeight());
    }
    if (isOpen()) {
        tracks_->paint(painter);
    }
}

int HostLane::paintedHeight() const
{
    return headingHeight() + (isOpen() ? tracks_->paintedHeight() : 0);
}

} // namespace loadline::ui
