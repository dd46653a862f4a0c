#pragma once

#include "ui/timeline/tracks/track_stack.h"

#include <QKeySequence>

#include <functional>

class QKeyEvent;

namespace loadline::ui {

/// What can be done to one track, from its context menu or by a key while its title has the focus. It filters the
/// events of the tracks' parts.
class TrackCommands final : public QObject {
    Q_OBJECT

public:
    TrackCommands(TrackStack& stack, const TimeAxis& axis);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Command {
        const char* name;
        QString text;
        QKeySequence keys;
        bool enabled;
        /// Takes the entry anew, since frames arrive while a menu is open.
        std::function<void(const TrackStack::Entry&)> run;
    };

    std::vector<Command> commandsFor(const TrackStack::Entry& entry);
    void showMenu(const TrackStack::Entry& entry, QPoint position);
    bool press(const TrackStack::Entry& entry, QKeyEvent& key);
    void move(const TrackStack::Entry& entry, TrackLayout::Side side);
    void grow(const TrackStack::Entry& entry, int rows);
    void hide(const TrackStack::Entry& entry);
    void focus(std::ptrdiff_t index);

    TrackStack& stack_;
    const TimeAxis& axis_;
};

} // namespace loadline::ui
