#pragma once

#include "ui/timeline/marks.h"

#include <QScrollArea>

class QVBoxLayout;

namespace loadline::ui {

class NoticeRow;
class PlotPainter;
class ProcessColors;
class TimeAxis;
class TrackChart;

/// The tracks, one below the other: for each a chart, or a short row that says why there is none.
class TrackStack : public QScrollArea {
    Q_OBJECT

public:
    TrackStack(TimeAxis& axis, ProcessColors& colors, QWidget* parent);

    /// The heights below which the tracks scroll, and above which they stop growing.
    int leastHeight() const;
    int greatestHeight() const;

    /// All tracks one below the other, with no scrolling. It moves the painter's origin down past them.
    void paint(PlotPainter& painter) const;
    int paintedHeight() const;
    void hideInvitation() { inviting_ = false; }
    void offerEnabling() { offersEnabling_ = true; }

signals:
    void sourcesRequested();
    void enablingRequested();
    /// leastHeight() or greatestHeight() may have changed.
    void heightsChanged();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Entry {
        std::shared_ptr<const TrackPlan> plan;
        TrackChart* chart = nullptr;
        NoticeRow* notice = nullptr;

        QWidget& shown() const;
    };

    void present();
    std::set<TaskId> watchedEarlierInView() const;
    void refold();
    void replan();
    Entry takeOrMakeEntry(const TrackPlan& plan);

    TimeAxis& axis_;
    ProcessColors& colors_;
    QVBoxLayout* layout_;
    QWidget* invitation_;
    bool inviting_ = true;
    bool offersEnabling_ = false;
    std::shared_ptr<const Directory> directory_;
    std::vector<const SeriesInfo*> formerWatches_;
    std::set<TaskId> asWatched_;
    TrackEvents events_;
    std::vector<Entry> entries_; ///< Tracks that are folded away have none.
};

} // namespace loadline::ui
