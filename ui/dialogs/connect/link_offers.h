#pragma once

#include "ui/feeds/ssh/ssh_feed.h"
#include "ui/widgets/banner.h"

#include <QTimer>

#include <map>

namespace loadline::ui {

/// Tells on a window's banner what keeps its hosts from being recorded, with the ways out. Hosts with the same kind of
/// obstacle share a row.
class LinkOffers final : public QObject {
    Q_OBJECT

public:
    explicit LinkOffers(Banner& banner);

    void add(SshFeed& feed);
    /// The hosts of those that are still there, as they were typed.
    QStringList hosts() const { return hostsOf(feeds_); }

private:
    using Kind = SshFeed::Obstacle::Kind;
    using Feeds = QList<QPointer<SshFeed>>;

    static QStringList hostsOf(const Feeds& feeds);
    void refresh();
    Feeds stoppedBy(Kind kind) const;
    QString message(Kind kind) const;
    std::vector<Banner::Choice> choices(Kind kind);
    void askForPath(Kind kind);
    void showMessages(Kind kind);

    struct Row {
        QString message;
        QPointer<QObject> widget;
    };

    Banner& banner_;
    Feeds feeds_;
    std::map<Kind, Row> rows_;
    QTimer refreshing_;
};

} // namespace loadline::ui
