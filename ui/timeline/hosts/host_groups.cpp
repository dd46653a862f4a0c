#include "ui/timeline/hosts/host_groups.h"

#include "ui/timeline/hosts/host_heading.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/tracks/track_stack.h"
#include "ui/widgets/labels.h"

#include <QCoreApplication>
#include <QVBoxLayout>

namespace loadline::ui {

HostGroups::HostGroups(QWidget* parent) : QScrollArea(parent), column_(flushColumn(new QWidget))
{
    column_->addStretch();
    scrollVertically(*this, column_->parentWidget());
    setAccessibleName(tr("Hosts"));
    connect(this, &HostGroups::heightsChanged, this, &HostGroups::chooseScrolling);
}

void HostGroups::add(HostLane* lane)
{
    column_->insertWidget(static_cast<int>(lanes_.size()), lane, 1);
    lanes_.push_back(lane);
    connect(&lane->heading(), &HostHeading::toggled, this, &HostGroups::heightsChanged);
    connect(&lane->heading(), &HostHeading::linkChanged, this, &HostGroups::heightsChanged);
    connect(&lane->tracks(), &TrackStack::heightsChanged, this, &HostGroups::heightsChanged);
    connect(&lane->tracks(), &TrackStack::revealed, this, [this, lane](int y, int margin) {
        ensureVisible(0, lane->tracks().widget()->mapTo(widget(), QPoint(0, y)).y(), 0, margin);
    });
    noteCount();
}

void HostGroups::remove(HostLane* lane)
{
    std::erase(lanes_, lane);
    delete lane;
    noteCount();
}

void HostGroups::noteCount()
{
    for (HostLane* lane : lanes_) {
        lane->setAlone(lanes_.size() == 1);
    }
    emit heightsChanged();
}

void HostGroups::chooseScrolling()
{
    const bool roomy = total(&HostLane::briefHeight) <= height() && total(&HostLane::headingHeight) <= height() / 2;
    const bool eachItsOwn = lanes_.size() == 1 || roomy;
    setVerticalScrollBarPolicy(eachItsOwn ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAsNeeded);
    for (HostLane* lane : lanes_) {
        lane->setScrolling(eachItsOwn);
    }
}

void HostGroups::resizeEvent(QResizeEvent* event)
{
    QScrollArea::resizeEvent(event);
    chooseScrolling();
}

void HostGroups::reveal(const HostLane& lane)
{
    // The tracks, the lane, this area and the view each lay out in answer to the one before.
    for (int level = 0; level < 4; ++level) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }
    ensureVisible(0, lane.geometry().bottom(), 0, 0);
    ensureVisible(0, lane.y(), 0, 0);
}

int HostGroups::total(int (HostLane::*heightOf)() const) const
{
    int sum = 0;
    for (const HostLane* lane : lanes_) {
        sum += (lane->*heightOf)();
    }
    return sum;
}

} // namespace loadline::ui
