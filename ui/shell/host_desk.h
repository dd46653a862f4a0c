#pragma once

#include "ui/shell/host_panes.h"

#include <list>

namespace loadline::ui {

class Session;
class SidePane;
class TimelineView;

/// Gives each of the session's hosts a lane and panes, and keeps those of the current one in the window. The window
/// lays out the first host's; from then on each part takes the place of its counterpart.
class HostDesk final : public QObject {
    Q_OBJECT

public:
    struct Places {
        QWidget& window;
        TimelineView& timeline;
        SidePane& side;
        QAction& findings;
    };

    /// All of these must outlive the desk. The timeline's lane is that of the session's first host.
    HostDesk(Session& session, const Places& places, const HostPanes::Shared& shared);

    const HostPanes& panes() const { return current_->panes; }
    /// Lets the groups of all hosts show their tracks, or only their headings.
    void setAllUnfolded(bool unfolded);
    void setUnfolded(const Host& host, bool unfolded);

signals:
    /// panes() are now another host's.
    void switched();
    void pickerWanted();
    void peakRequested();
    void menuRequested(loadline::ui::Host& host, const QPoint& globalPosition);

private:
    struct Seat {
        Seat(Host& itsHost, HostLane& itsLane, const HostPanes::Shared& shared)
            : host(itsHost), lane(itsLane), panes(itsHost, itsLane, shared)
        {
        }

        Host& host;
        HostLane& lane;
        HostPanes panes;
    };

    Seat& seatOf(const Host& host);
    void seat(Host& host, HostLane& lane);
    void unseat(const Host& host);
    void connectHeading(Host& host, HostLane& lane);
    void nameHosts();
    void passSnapshots();
    void switchHost();
    void swapActions(const HostPanes& before, const HostPanes& now) const;

    Session& session_;
    Places places_;
    HostPanes::Shared shared_;
    std::list<Seat> seats_;
    Seat* current_ = nullptr;
};

} // namespace loadline::ui
