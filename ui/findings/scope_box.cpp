#include "ui/findings/scope_box.h"

#include "ui/findings/spotlight.h"
#include "ui/timeline/time_axis.h"

#include <QStandardItemModel>

namespace loadline::ui {

ScopeBox::ScopeBox(const Spotlight& spotlight, Scope usual) : spotlight_(spotlight), usual_(usual)
{
    setAccessibleName(tr("Scope"));
    setToolTip(tr("The part of the recording that is examined"));
    addItems({tr("In view"), tr("Selection"), tr("Whole recording")});
    setCurrentIndex(usual);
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
    return {snapshot,
            {std::clamp(range.from, extent.from, extent.to), std::clamp(range.to, extent.from, extent.to)},
            std::move(hosts)};
}

} // namespace loadline::ui
