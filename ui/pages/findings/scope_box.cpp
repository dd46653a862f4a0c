#include "ui/pages/findings/scope_box.h"

#include "ui/pages/findings/spotlight.h"
#include "ui/session/host.h"
#include "ui/session/time_axis.h"

#include <QStandardItemModel>

namespace loadline::ui {

ScopeBox::ScopeBox(const Spotlight& spotlight) : spotlight_(spotlight)
{
    setAccessibleName(tr("Scope"));
    setToolTip(tr("The part of the recording that is examined"));
    addItems({tr("In view"), tr("Selection"), tr("Whole recording")});
    setCurrentIndex(usual_);
    offerSelection();

    connect(this, &QComboBox::activated, this, [this](int scope) {
        usual_ = scope == Selection ? usual_ : scope;
        emit chosen();
    });
    connect(&spotlight.axis(), &TimeAxis::selectionChanged, this, &ScopeBox::offerSelection);
    connect(&spotlight, &Spotlight::selectedByUser, this, [this] {
        setCurrentIndex(spotlight_.axis().selection() ? Selection : usual_);
        emit chosen();
    });
}

void ScopeBox::offerSelection()
{
    qobject_cast<QStandardItemModel*>(model())->item(Selection)->setEnabled(spotlight_.axis().selection().has_value());
}

Refresher::Question ScopeBox::question() const
{
    const TimeAxis& axis = spotlight_.axis();
    const SnapshotPtr snapshot = currentIndex() == Whole ? spotlight_.newest() : axis.snapshot();
    if (!snapshot) {
        return {};
    }
    std::vector<SnapshotPtr> hosts = spotlight_.withOtherHosts(snapshot);
    const TimeRange extent = jointExtent(hosts);
    const TimeRange range = currentIndex() == InView      ? axis.scale().visible
                            : currentIndex() == Selection ? axis.selection().value_or(extent)
                                                          : extent;
    std::vector<Feed::Replay> replays;
    for (const Host* host : spotlight_.hosts()) {
        replays.push_back(host->feed().replay());
    }
    return {snapshot,
            {std::clamp(range.from, extent.from, extent.to), std::clamp(range.to, extent.from, extent.to)},
            std::move(hosts),
            std::move(replays)};
}

} // namespace loadline::ui
