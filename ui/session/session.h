#pragma once

#include "ui/session/actions.h"
#include "ui/session/time_axis.h"

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

namespace loadline::ui {

class Feed;
class Host;

/// One window's state: its hosts, the range in view, the cursor, the selection and the actions. All redrawing comes
/// from its one timer, which runs only after a change and while the window can be seen.
class Session final : public QObject {
    Q_OBJECT

public:
    /// A span that stands for the whole recording.
    static constexpr Nanoseconds wholeRecording = Nanoseconds::max();

    /// There is at least one feed, and all have the same start. Each must outlive its host.
    explicit Session(const std::vector<Feed*>& feeds, QObject* parent = nullptr);
    ~Session() override;

    /// Whether the newest frame is the present.
    bool live() const { return live_; }
    const Actions& actions() const { return actions_; }
    /// It shows the current host.
    TimeAxis& axis() { return axis_; }
    const TimeAxis& axis() const { return axis_; }
    /// All that the current host has recorded, even in a pause. Null before the first redraw.
    const SnapshotPtr& newest() const { return newest_; }

    std::vector<Host*> hosts() const;
    /// Those that have something to save; if none has, the current one.
    std::vector<Host*> recordedHosts() const;
    Host& addHost(Feed& feed);
    /// Not the only one.
    void removeHost(Host& host);
    /// The one whose snapshots the signals carry.
    Host& current() const { return *current_; }
    /// All views have changed when it returns.
    void setCurrent(Host& host);
    /// Of all hosts.
    TimeRange extent() const;

    /// While a file is being taken in, the view is seldom redrawn and no samples are read back for it.
    void setCatchingUp(bool catchingUp);
    /// How many pixels wide the plots are.
    void setColumns(int columns);

    void setSpan(Nanoseconds span);
    /// Holds the view where it is, or lets it follow the newest frame. The history goes on growing.
    void setPaused(bool paused);
    /// Shows as much of `range` as was recorded. That pauses the view, unless it still takes in the newest frame.
    void show(TimeRange range);
    /// Multiplies the span by `factor`. The time at `anchor` (0 at the left edge, 1 at the right) keeps its place.
    void zoom(double factor, double anchor);
    /// Moves the view later by `share` of its span.
    void pan(double share);
    /// Selects `range`, holds the view on it, and has the timeline reveal `series`, the first above all.
    void reveal(TimeRange range, const std::vector<SeriesId>& series = {});

    bool exposed() const { return exposed_; }
    void setExposed(bool exposed);

signals:
    void hostAdded(loadline::ui::Host& host);
    void removingHost(const loadline::ui::Host& host);
    /// After either of those.
    void hostsChanged();
    void currentChanged();
    /// Of any host, or that another is the current one.
    void statusChanged();

    /// For what shows the present even in a pause.
    void historyChanged(const loadline::SnapshotPtr& newest);
    void viewChanged(); ///< axis() has the new one.
    /// After either of those two.
    void redrawn();
    /// The selection has changed, and not through reveal().
    void selectedByUser();
    void seriesRequested(const std::vector<loadline::SeriesId>& series);
    void spanChanged(loadline::Nanoseconds span);
    /// True while the view waits for its original samples.
    void loadingChanged(bool loading);
    void warning(const QString& message);
    void recovered(const QString& message);

private:
    Host& makeHost(Feed& feed, std::size_t hosts);
    void connectActions();
    void noteLoading();
    void invalidateHistory();
    void invalidateView();
    void schedule(std::chrono::milliseconds period);
    void redraw();
    void redrawView(const SnapshotPtr& snapshot);
    void requestSeries();
    void holdAt(std::optional<Nanoseconds> end);
    Nanoseconds wholeSpan() const;
    Nanoseconds allowedSpan(Nanoseconds wanted) const;
    void placeView();

    bool live_;
    Actions actions_;
    TimeAxis axis_;
    std::vector<std::unique_ptr<Host>> hosts_;
    Host* current_ = nullptr;
    SnapshotPtr newest_;
    std::vector<SeriesId> toReveal_; ///< Once the view has moved, since rows and lines depend on it.
    Nanoseconds span_ = std::chrono::minutes(1);
    std::optional<Nanoseconds> heldEnd_; ///< None while the view follows the newest frame.
    TimeRange visible_;                  ///< As drawn, or as about to be after a move.
    int columns_ = 1;
    bool revealing_ = false;
    bool loading_ = false;
    bool catchingUp_ = false;
    bool exposed_ = false;
    bool historyStale_ = true;
    bool viewStale_ = true;
    QTimer timer_;
    QElapsedTimer sinceRedraw_;
    std::chrono::milliseconds lastRedraw_{}; ///< How long it took.
    std::chrono::milliseconds redrawCost_{}; ///< The lower of the last two, since one may only have waited for a CPU.
};

} // namespace loadline::ui
