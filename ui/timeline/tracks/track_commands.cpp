#include "ui/timeline/tracks/track_commands.h"

#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/tracks/track_header.h"

#include <QContextMenuEvent>
#include <QMenu>

#include <algorithm>

namespace loadline::ui {

using Entry = TrackStack::Entry;
using Side = TrackLayout::Side;

TrackCommands::TrackCommands(TrackStack& stack, const TimeAxis& axis) : QObject(&stack), stack_(stack), axis_(axis) {}

bool TrackCommands::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ContextMenu) {
        return false;
    }
    const Entry* entry = stack_.entryOf(watched);
    if (entry == nullptr) {
        return false;
    }
    if (event->type() == QEvent::KeyPress) {
        return watched == &entry->handle() && press(*entry, *static_cast<QKeyEvent*>(event));
    }
    const auto* request = static_cast<QContextMenuEvent*>(event);
    const bool byKey = request->reason() == QContextMenuEvent::Keyboard;
    if (watched != &entry->handle() && axis_.isOverPlots(request->x())) {
        return false;
    }
    const QWidget& handle = entry->handle();
    showMenu(*entry, byKey ? handle.mapToGlobal(QPoint(TrackHeader::indent, handle.height())) : request->globalPos());
    return true;
}

std::vector<TrackCommands::Command> TrackCommands::commandsFor(const Entry& entry)
{
    const bool chart = !entry.chart->isHidden();
    const bool sizable = chart && entry.chart->isOpenChart();
    const auto siblings = stack_.siblingsOf(entry);
    const bool isGroup = entry.plan->kind != TrackPlan::Kind::Chart;
    std::vector<Command> commands;
    commands.push_back({"toggleTrack", entry.chart->header().isChecked() ? tr("&Collapse") : tr("&Expand"),
                        Qt::Key_Space, chart, [](const Entry& each) { each.chart->header().toggle(); }});
    commands.push_back({"moveTrackUp", tr("Move &Up"), Qt::CTRL | Qt::Key_Up, siblings.front() != &entry,
                        [this](const Entry& each) { move(each, Side::Above); }});
    commands.push_back({"moveTrackDown", tr("Move &Down"), Qt::CTRL | Qt::Key_Down, siblings.back() != &entry,
                        [this](const Entry& each) { move(each, Side::Below); }});
    commands.push_back({"tallerTrack", tr("&Taller"), Qt::SHIFT | Qt::Key_Down, sizable,
                        [this](const Entry& each) { grow(each, 2); }});
    commands.push_back({"shorterTrack", tr("&Shorter"), Qt::SHIFT | Qt::Key_Up,
                        sizable && entry.chart->height() > entry.chart->minOpenHeight(),
                        [this](const Entry& each) { grow(each, -2); }});
    commands.push_back({"fitTrack", tr("Auto&matic Height"), QKeySequence(),
                        sizable && entry.index.data(TrackModel::HeightRole).isValid(),
                        [this](const Entry& each) { stack_.model().setHeight(each.key, std::nullopt); }});
    commands.push_back({"hideTrack", isGroup ? tr("&Hide with Its Tracks") : tr("&Hide"), Qt::Key_Delete, true,
                        [this](const Entry& each) { hide(each); }});
    return commands;
}

void TrackCommands::showMenu(const Entry& entry, QPoint position)
{
    auto* menu = new QMenu(&stack_);
    menu->setObjectName("trackMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const Command& command : commandsFor(entry)) {
        QAction* action = menu->addAction(command.text + u'\t' + command.keys.toString(QKeySequence::NativeText));
        action->setObjectName(command.name);
        action->setEnabled(command.enabled);
        connect(action, &QAction::triggered, this, [this, key = entry.key, run = command.run] {
            if (const Entry* now = stack_.find(key)) {
                run(*now);
            }
        });
    }
    menu->addSeparator();
    menu->addAction(tr("&Add Track…"), &stack_, &TrackStack::addingRequested)->setObjectName("addTrackHere");
    menu->addAction(tr("&Reset Track Layout"), &stack_, &TrackStack::resetRequested)->setObjectName("resetTracksHere");
    menu->popup(position);
}

bool TrackCommands::press(const Entry& entry, QKeyEvent& key)
{
    if (key.key() == Qt::Key_Left || key.key() == Qt::Key_Right) {
        key.ignore(); // They go on to the view and pan it, where a button would move the focus.
        return true;
    }
    const QKeyCombination pressed(key.modifiers() & ~Qt::KeypadModifier, static_cast<Qt::Key>(key.key()));
    if (pressed == QKeyCombination(Qt::Key_Up) || pressed == QKeyCombination(Qt::Key_Down)) {
        focus(&entry - stack_.entries().data() + (key.key() == Qt::Key_Up ? -1 : 1));
        return true;
    }
    for (const Command& command : commandsFor(entry)) {
        if (!command.keys.isEmpty() && command.keys[0] == pressed) {
            if (command.enabled) {
                command.run(entry);
            }
            return true;
        }
    }
    return false;
}

void TrackCommands::move(const Entry& entry, Side side)
{
    const auto siblings = stack_.siblingsOf(entry);
    const std::ptrdiff_t next = std::ranges::find(siblings, &entry) - siblings.begin() + (side == Side::Above ? -1 : 1);
    if (next >= 0 && next < std::ssize(siblings)) {
        const QString key = entry.key;
        stack_.model().moveTrack(key, QString(siblings[static_cast<std::size_t>(next)]->key), side);
        stack_.scrollTo(key);
    }
}

void TrackCommands::grow(const Entry& entry, int rows)
{
    const int height = stack_.model().trackLayout().heightOf(entry.key).value_or(entry.chart->height());
    stack_.resizeTrack(entry.key, height + rows * legendRowHeight());
}

void TrackCommands::hide(const Entry& entry)
{
    const bool focused = entry.handle().hasFocus();
    const std::ptrdiff_t index = &entry - stack_.entries().data();
    stack_.model().hideTrack(QString(entry.key));
    if (focused) {
        focus(index);
    }
}

void TrackCommands::focus(std::ptrdiff_t index)
{
    const auto& entries = stack_.entries();
    if (!entries.empty()) {
        const Entry& entry = *(entries.begin() + std::clamp<std::ptrdiff_t>(index, 0, std::ssize(entries) - 1));
        stack_.window()->setAttribute(Qt::WA_KeyboardFocusChange); // Qt sets it only for Tab, and the mark needs it.
        entry.handle().setFocus(Qt::OtherFocusReason);
        stack_.scrollTo(QString(entry.key));
    }
}

} // namespace loadline::ui
