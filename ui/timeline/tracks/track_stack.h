#pragma once

#include "ui/models/tracks/track_model.h"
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

/// The view of a TrackModel: for each visible track a chart, or a short row that says why there is none.
class TrackStack : public QScrollArea {
    Q_OBJECT

public:
    /// A visible track. A reference to it lasts until the model changes in anything but heights.
    struct Entry {
        QString key;
        QPersistentModelIndex index;
        std::shared_ptr<const TrackPlan> plan;
        bool expanded = true;
        bool stale = true; ///< Its plan or `expanded` has changed since it was presented.
        TrackChart* chart = nullptr;
        NoticeRow* notice = nullptr;

        QWidget& shown() const;
        /// The part that takes the keyboard.
        QWidget& handle() const;
    };

    TrackStack(TimeAxis& axis, ProcessColors& colors, QWidget* parent);

    TrackModel& model() const { return *model_; }

    /// The heights below which the tracks scroll, and above which they stop growing.
    int minHeight() const;
    int maxHeight() const;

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

    /// TrackModel::setHeight(), but no lower than the chart can be.
    void resizeTrack(const QString& key, int height);
    void scrollTo(const QString& key);
    /// Scrolls until `y`, in the coordinates of widget(), is in sight with `margin` around it.
    void reveal(int y, int margin = 0);

signals:
    /// From a track's menu.
    void addingRequested();
    void resetRequested();
    void sourcesRequested();
    void enablingRequested();
    /// minHeight() or maxHeight() may have changed.
    void heightsChanged();
    /// For an area that scrolls in its place.
    void revealed(int y, int margin);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void presentFrame();
    void present(Entry& entry);
    void followModel();
    void updateEntries();
    void updateHeights();
    void placeEntries();
    Entry makeEntry(const QString& key);

    TimeAxis& axis_;
    ProcessColors& colors_;
    TrackModel* model_;
    BaselineOverlay* baseline_;
    QVBoxLayout* layout_;
    QWidget* emptyState_;
    QLabel* allHidden_;
    QObject* drag_;
    QObject* commands_;
    bool offersEmptyState_ = true;
    bool offersEnabling_ = false;
    bool inFrame_ = false; ///< While set, the model's signals only set `entriesStale_`.
    bool entriesStale_ = false;
    TrackEvents events_;
    std::map<std::string, QString> stragglers_;
    std::vector<Entry> entries_;
};

} // namespace loadline::ui
