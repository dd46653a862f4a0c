#include "ui/shell/window_memory.h"

#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"

#include <QAction>
#include <QApplication>
#include <QScreen>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr auto geometryKey = "window/geometry";
constexpr auto maximizedKey = "window/maximized";
constexpr QSize minSize(320, 200);
constexpr QRect plausible(-65'536, -65'536, 131'072, 131'072); ///< Beyond it, QRect's arithmetic could overflow.

QString keyOf(const QAction& paneSwitch)
{
    return "window/shows/" + paneSwitch.objectName();
}

/// QVariant::toBool() takes any other word for true.
bool storedFlag(const QString& key, bool fallback)
{
    const QString text = Configuration().value(key).toString();
    return text == "true" || (text != "false" && fallback);
}

bool isTaken(const QPoint& corner)
{
    return std::ranges::any_of(QApplication::topLevelWidgets(), [corner](const QWidget* other) {
        return other->isVisible() && other->geometry().topLeft() == corner;
    });
}

} // namespace

WindowMemory::WindowMemory(MainWindow& window) : QObject(&window), window_(window)
{
    restoreGeometry();
    for (QAction* paneSwitch : window_.paneSwitches()) {
        paneSwitch->setChecked(storedFlag(keyOf(*paneSwitch), paneSwitch->isChecked()));
    }
    window.installEventFilter(this);
}

void WindowMemory::restoreGeometry()
{
    if (storedFlag(maximizedKey, false)) {
        window_.setWindowState(Qt::WindowMaximized);
    }
    QRect place = Configuration().value(geometryKey).toRect();
    if (!plausible.contains(place.topLeft()) || !plausible.contains(place.bottomRight()) ||
        place.width() < minSize.width() || place.height() < minSize.height()) {
        return;
    }
    const QScreen* screen = QGuiApplication::screenAt(place.center());
    // Wayland tells no window where it is, so there only the size means anything.
    const bool placeable = !QGuiApplication::platformName().startsWith("wayland");
    if (screen == nullptr && placeable) {
        return;
    }
    const QRect room = (screen != nullptr ? screen : window_.screen())->availableGeometry();
    place.setSize(place.size().boundedTo(room.size()));
    place.moveTo(std::clamp(place.x(), room.x(), room.x() + room.width() - place.width()),
                 std::clamp(place.y(), room.y(), room.y() + room.height() - place.height()));
    const Qt::WindowStates state = window_.windowState(); // Setting a size clears it.
    if (placeable && !isTaken(place.topLeft())) {
        window_.setGeometry(place);
    } else {
        window_.resize(place.size());
    }
    window_.setWindowState(state);
}

void WindowMemory::store() const
{
    Configuration stored;
    stored.setValue(geometryKey, window_.normalGeometry());
    stored.setValue(maximizedKey, window_.isMaximized());
    for (const QAction* paneSwitch : window_.paneSwitches()) {
        stored.setValue(keyOf(*paneSwitch), paneSwitch->isChecked());
    }
}

bool WindowMemory::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Close) {
        store();
    }
    return false;
}

} // namespace loadline::ui
