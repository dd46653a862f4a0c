#pragma once

#include "ui/models/tracks/track_layout.h"

#include <QTimer>

class QAction;

namespace loadline::ui {

class TrackStack;

/// A window's actions on its tracks. It gives them the layout that was stored, and stores what the user makes of it.
class TrackControls final : public QObject {
    Q_OBJECT

public:
    TrackControls(TrackStack& stack, QObject* parent);
    ~TrackControls() override;

    /// For each further host's tracks.
    void attach(TrackStack& stack);
    /// The actions then work on `stack`, which is attached.
    void setCurrent(TrackStack& stack) { current_ = &stack; }

    QAction* const add;
    QAction* const reset;

private:
    void resetLayout(TrackStack& stack);
    void store();

    TrackStack* current_;
    std::optional<TrackLayout> unstored_; ///< A copy, since the tracks may be destroyed first.
    QTimer timer_;
};

} // namespace loadline::ui
