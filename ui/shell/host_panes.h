#pragma once

#include "core/history/snapshot.h"

#include <QWidget>

namespace loadline::ui {

class AlertControl;
class Banner;
class ComparePage;
class Host;
class HostLane;
class Inspector;
class PhasesPage;
class ProcessPicker;
class SourcesView;
class Spotlight;
class TrackControls;

/// The parts of a window that there is one of for each host. The window shows those of the current host; the others
/// keep their state out of sight.
class HostPanes final {
public:
    /// What the hosts of a window have in common.
    struct Shared {
        Spotlight& spotlight;
        Banner& banner;
        QAction& exportData;
        QAction& sources;
    };
    struct Page {
        QWidget* widget = nullptr;
        QAction* toggle = nullptr;
    };

    /// All of these must outlive the panes.
    HostPanes(Host& host, HostLane& lane, const Shared& shared);
    HostPanes(const HostPanes&) = delete;
    HostPanes& operator=(const HostPanes&) = delete;
    ~HostPanes();

    // Every host of a window has as many of these, in the same order.
    std::vector<Page> pages() const;
    QList<QAction*> actions() const;

    /// Makes its controls children of `window`, whose panes take the widgets.
    void lendTo(QWidget& window) const;
    /// Takes all back, so that the window has each shortcut only once.
    void shelve();
    void present(const SnapshotPtr& newest) const;

    ProcessPicker* const picker;
    Inspector* const inspector;
    PhasesPage* const phases;
    ComparePage* const compare;
    SourcesView* const sources;
    TrackControls* const tracks;
    AlertControl* const alerts; ///< Null unless the feed can be steered.

private:
    QList<QObject*> controls() const;

    HostLane& lane_;
    QAction& sourcesToggle_;
    QWidget shelf_; ///< Never shown.
};

} // namespace loadline::ui
