#include "ui/pages/findings/scope_box.h"

#include "ui/session/host.h"
#include "ui/session/session.h"

#include <QStandardItemModel>

namespace loadline::ui {

ScopeBox::ScopeBox(const Session& session) : session_(session)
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
    connect(&session.axis(), &TimeAxis::selectionChanged, this, &ScopeBox::offerSelection);
    connect(&session, &Session::selectedByUser, this, [this] {
        setCurrentIndex(session_.axis().selection() ? Selection : usual_);
        emit chosen();
    });
}

void ScopeBox::offerSelection()
{
    qobject_cast<QStandardItemModel*>(model())->item(Selection)->setEnabled(session_.axis().selection().has_value());
}

Refresher::Question ScopeBox::question() const
{
    const TimeAxis& axis = session_.axis();
    const SnapshotPtr snapshot = currentIndex() == Whole ? session_.newest() : axis.snapshot();
    if (!snapshot) {
        return {};
    }
    std::vector<SnapshotPtr> hosts;
    std::vector<Feed::Replay> replays;
    for (const Host* host : session_.hosts()) {
        hosts.push_back(host == &session_.current() ? snapshot : host->snapshot());
        replays.push_back(host->feed().replay());
    }
    const TimeRange extent = jointExtent(hosts);
    const TimeRange range = currentIndex() == InView      ? axis.scale().visible
                            : currentIndex() == Selection ? axis.selection().value_or(extent)
                                                          : extent;
    return {snapshot,
            {std::clamp(range.from, extent.from, extent.to), std::clamp(range.to, extent.from, extent.to)},
            std::move(hosts),
            std::move(replays)};
}

} // namespace loadline::ui
