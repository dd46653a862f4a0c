#pragma once

#include "ui/models/tracks/track_layout.h"

#include <QTimer>

class QAction;
class QWidget;

namespace loadline::ui {

class TrackStack;

/// A window's actions on its tracks. It gives them the layout that was stored, and stores what the user makes of it.
class TrackControls final : public QObject {
    Q_OBJECT

public:
    TrackControls(TrackStack& stack, QWidget* window);
    ~TrackControls() override;

    QAction* const add;
    QAction* const reset;

private:
    void store();

    std::optional<TrackLayout> unstored_; ///< A copy, since the tracks may be destroyed first.
    QTimer timer_;
};

} // namespace loadline::ui
