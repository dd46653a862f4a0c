#pragma once

#include "ui/timeline/tracks/track_stack.h"

class QMouseEvent;

namespace loadline::ui {

/// Moves a track that is dragged by its title, and resizes one that is dragged by its lower edge. It filters the events
/// of the tracks' parts.
class TrackDrag final : public QObject {
public:
    TrackDrag(TrackStack& stack, const TimeAxis& axis);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Drag {
        QString key;
        int startY = 0;                 ///< On the screen.
        std::optional<int> startHeight; ///< Set if it resizes.
        bool moved = false;
        QString neighbour; ///< Where it would be dropped; empty if it would stay.
        TrackLayout::Side side = TrackLayout::Side::Above;
    };

    bool begin(const TrackStack::Entry& entry, const QObject* part, const QMouseEvent& mouse);
    void dragTo(const TrackStack::Entry& entry, QPoint pointer);
    void holdHeightsAbove(const TrackStack::Entry& entry);
    void updateDropTarget(const TrackStack::Entry& entry, int y);
    void end(bool drop);

    TrackStack& stack_;
    const TimeAxis& axis_;
    QWidget* dropLine_ = nullptr;
    std::optional<Drag> drag_;
};

} // namespace loadline::ui
