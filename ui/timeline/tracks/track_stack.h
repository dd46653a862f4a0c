#pragma once

#include "ui/models/tracks/track_layout.h"
#include "ui/timeline/chart/marks.h"

#include <QScrollArea>

class QLabel;
class QVBoxLayout;

namespace loadline::ui {

class BaselineOverlay;
class NoticeRow;
class PlotPainter;
class ProcessColors;
class TimeAxis;
class TrackChart;

/// The tracks, one below the other: for each a chart, or a short row that says why there is none.
class TrackStack : public QScrollArea {
    Q_OBJECT

public:
    /// A track that is neither hidden nor folded away. It holds until the tracks are next presented or changed.
    struct Entry {
        QString key;
        std::shared_ptr<const TrackPlan> plan;
        TrackChart* chart = nullptr;
        NoticeRow* notice = nullptr;

        QWidget& shown() const;
        /// The part that takes the keyboard.
        QWidget& handle() const;
    };

    TrackStack(TimeAxis& axis, ProcessColors& colors, QWidget* parent);

    /// The heights below which the tracks scroll, and above which they stop growing.
    int minHeight() const;
    int greatestHeight() const;

    /// All tracks one below the other, with no scrolling. It moves the painter's origin down past them.
    void paint(PlotPainter& painter) const;
    int paintedHeight() const;
    BaselineOverlay& baseline() const { return *baseline_; }
    void hideEmptyState();
    void offerEnabling() { offersEnabling_ = true; }

    const std::vector<Entry>& entries() const { return entries_; }
    const Entry* find(const QString& key) const;
    /// The entry whose chart, header, grip or notice `part` is. Null if it has gone.
    const Entry* entryOf(const QObject* part) const;
    /// Those among which it can be moved, itself included.
    std::vector<const Entry*> siblingsOf(const Entry& entry) const;
    /// Of all tracks, the hidden and folded ones too.
    const std::vector<std::shared_ptr<const TrackPlan>>& plans() const { return plans_; }
    const Directory* directory() const { return directory_.get(); } ///< Null before the first frame.

    const TrackLayout& trackLayout() const { return trackLayout_; }
    void setTrackLayout(TrackLayout layout);
    // These make new entries, so pass them a copy of an entry's key.
    /// Adds the track or brings it back, opens it and scrolls to it.
    void showTrack(const QString& key);
    /// The same for the tracks that draw `series`. It scrolls to the first one's.
    void showSeries(const std::vector<const SeriesInfo*>& series);
    /// The tracks that it folds go with it, here and in moveTrack().
    void hideTrack(const QString& key);
    void moveTrack(const QString& key, const QString& neighbour, TrackLayout::Side side);
    /// With no height, the track shares the room with the others again.
    void resizeTrack(const QString& key, std::optional<int> height);
    void scrollTo(const QString& key);
    /// Scrolls until `y`, in the coordinates of widget(), is in sight with `margin` around it.
    void reveal(int y, int margin = 0);

    /// Draws the CPU and the wait of `threads` on a track of their own, which goes when there are none.
    void showPinnedThreads(const std::set<TaskId>& threads);

signals:
    /// The user has changed trackLayout().
    void rearranged();
    /// From a track's menu.
    void addingRequested();
    void resetRequested();
    void sourcesRequested();
    void enablingRequested();
    /// minHeight() or greatestHeight() may have changed.
    void heightsChanged();
    /// For an area that scrolls in its place.
    void revealed(int y, int margin);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void present();
    std::set<TaskId> watchedEarlierInView() const;
    void refold();
    void rearrange();
    void replan();
    void discard(const std::vector<Entry>& entries);
    void placeEntries();
    const TrackPlan* planOf(const QString& key) const;
    Entry takeOrMakeEntry(const std::shared_ptr<const TrackPlan>& plan);
    Entry makeEntry(const QString& key, bool open);

    TimeAxis& axis_;
    ProcessColors& colors_;
    BaselineOverlay* baseline_;
    QVBoxLayout* layout_;
    QWidget* emptyState_;
    QLabel* allHidden_;
    QObject* drag_;
    QObject* commands_;
    TrackLayout trackLayout_;
    std::set<TaskId> pinnedThreads_;
    bool inviting_ = true;
    bool offersEnabling_ = false;
    std::shared_ptr<const Directory> directory_;
    std::vector<const SeriesInfo*> formerWatches_;
    std::set<TaskId> asWatched_;
    TrackEvents events_;
    std::vector<std::shared_ptr<const TrackPlan>> plans_;
    std::vector<Entry> entries_;
};

} // namespace loadline::ui
