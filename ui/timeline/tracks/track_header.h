#pragma once

#include <QAbstractButton>

#include <optional>
#include <utility>

namespace loadline::ui {

class TimeAxis;

/// The expand/collapse indicator.
void paintChevron(QPainter& painter, QPointF centre, bool open, const QColor& color);

/// The title line of a track. It is checked while the track is open.
class TrackHeader : public QAbstractButton {
    Q_OBJECT

public:
    static constexpr int indent = 26; ///< Where titles and legends start.

    TrackHeader(TimeAxis& axis, QWidget* parent);

    void setTitle(const QString& title, const QString& subtitle);
    const QString& subtitle() const { return subtitle_; }
    /// Keeps the title to the left of `x`, for a track whose plot reaches up behind the header. None lifts that.
    void setTitleRight(std::optional<int> x);
    /// Shown on the time axis: at the right edge, or at the left of a plot, where it hides the oldest data.
    void setNote(const QString& note, bool warning);
    const QString& note() const { return note_; }
    /// Keeps the note between two x coordinates. None lifts that.
    void setNoteBounds(std::optional<std::pair<int, int>> bounds);
    /// Values at the end of a confined title.
    void setFigures(const QString& figures);
    const QString& figures() const { return figures_; }

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const TimeAxis& axis_;
    std::optional<int> titleEnd_;
    std::optional<std::pair<int, int>> noteBounds_;
    QString subtitle_;
    QString note_;
    QString figures_;
    bool warning_ = false;
};

} // namespace loadline::ui
