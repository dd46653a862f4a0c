#pragma once

#include "core/model/entities.h"

#include <QWidget>

#include <set>

class QLineEdit;

namespace loadline::ui {

class NoticeRow;
class PlotPainter;
class ProcessColors;
class ThreadModel;
class ThreadTable;
class TimeAxis;
class TrackHeader;

/// The last track: the thread map under a header that counts and filters its rows. Hidden while there is nothing to
/// say. Its actions() belong in the View menu.
class ThreadPane : public QWidget {
    Q_OBJECT

public:
    ThreadPane(ThreadModel& model, TimeAxis& axis, ProcessColors& colors, QWidget* parent);
    ~ThreadPane() override;

    /// Another host's, which the axis is about to show. Both must outlive the pane, or the next call.
    void setThreads(ThreadModel& model, ProcessColors& colors);
    /// For its title, in a window of several hosts; else empty.
    void setHostName(const QString& name);

    /// The height at which nothing scrolls.
    int wantedHeight() const { return wantedHeight_; }

    /// Unfolds, marks and scrolls to their rows, whatever the filter was.
    void showThreads(const std::set<TaskId>& threads);

    /// The header and the first rows, for a picture. It moves the painter's origin.
    void paint(PlotPainter& painter) const;
    int paintedHeight() const;

signals:
    void sourcesRequested();
    /// wantedHeight() has changed.
    void heightsChanged();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addControls();
    void keepSortOrder();
    void showParts();
    int paintedRows() const;
    void present();
    void showCounts();
    void fitHeight();

    const TimeAxis& axis_;
    ThreadModel* model_;
    TrackHeader* header_;
    ThreadTable* table_;
    NoticeRow* notice_;
    QLineEdit* filter_;
    QAction* fold_ = nullptr;
    QString host_;
    int wantedHeight_ = 0;
};

} // namespace loadline::ui
