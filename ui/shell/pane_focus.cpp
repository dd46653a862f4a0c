#include "ui/shell/pane_focus.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QMainWindow>
#include <QPainter>
#include <QSplitter>
#include <QToolBar>

#include <algorithm>
#include <vector>

namespace loadline::ui {
namespace {

/// Lies along the inside of its parent's edge.
class FocusRing final : public QWidget {
public:
    explicit FocusRing(QWidget* around) : QWidget(around)
    {
        setObjectName("focusRing");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        around->installEventFilter(this);
        fit();
        show();
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        if (event->type() == QEvent::Resize) {
            fit();
        }
        return false;
    }

    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(rect(), QApplication::palette().color(QPalette::Active, QPalette::Highlight));
    }

private:
    void fit()
    {
        constexpr int weight = 2;
        setGeometry(parentWidget()->rect());
        setMask(QRegion(rect()) - rect().adjusted(weight, weight, -weight, -weight));
    }
};

bool showsItsOwnFocus(const QWidget* widget)
{
    return qobject_cast<const QAbstractButton*>(widget) || qobject_cast<const QLineEdit*>(widget) ||
           qobject_cast<const QComboBox*>(widget) || qobject_cast<const QAbstractSpinBox*>(widget);
}

bool isPane(const QWidget* widget, const QMainWindow& window)
{
    const QWidget* parent = widget->parentWidget();
    return qobject_cast<const QToolBar*>(widget) || qobject_cast<const QDockWidget*>(widget) ||
           qobject_cast<const QSplitter*>(parent) || parent == window.centralWidget();
}

/// The innermost one. Null outside all panes.
QWidget* paneOf(QWidget* widget, const QMainWindow& window)
{
    while (widget != nullptr && !isPane(widget, window)) {
        widget = widget->parentWidget();
    }
    return widget;
}

struct Stop {
    QWidget* pane;
    QWidget* target;
};

/// Each pane's list or table, or else its first control.
std::vector<Stop> stopsOf(const QMainWindow& window)
{
    std::vector<Stop> stops;
    for (QWidget* widget = window.nextInFocusChain(); widget != &window; widget = widget->nextInFocusChain()) {
        if (widget->window() != &window || !widget->isVisible() || !widget->isEnabled() || widget->focusProxy() ||
            (widget->focusPolicy() & Qt::TabFocus) == 0) {
            continue;
        }
        QWidget* pane = paneOf(widget, window);
        if (const auto stop = std::ranges::find(stops, pane, &Stop::pane); stop == stops.end()) {
            if (pane != nullptr) {
                stops.push_back({pane, widget});
            }
        } else if (qobject_cast<QAbstractItemView*>(widget) && !qobject_cast<QAbstractItemView*>(stop->target)) {
            stop->target = widget;
        }
    }
    std::ranges::stable_sort(stops, {}, [&window](const Stop& stop) {
        const QPoint corner = stop.pane->mapTo(&window, QPoint());
        return std::pair(corner.x(), corner.y());
    });
    return stops;
}

} // namespace

PaneFocus::PaneFocus(QMainWindow& window) : QObject(&window), window_(window)
{
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*old*/, QWidget* now) { outline(now); });
}

void PaneFocus::move(int step)
{
    const std::vector<Stop> stops = stopsOf(window_);
    if (stops.empty()) {
        return;
    }
    const auto current = std::ranges::find(stops, paneOf(window_.focusWidget(), window_), &Stop::pane);
    const auto count = std::ssize(stops);
    const auto next = current == stops.end() ? 0 : (current - stops.begin() + step + count) % count;
    // For this reason Qt sets WA_KeyboardFocusChange, and styles show the focus only after that.
    stops[static_cast<std::size_t>(next)].target->setFocus(Qt::ShortcutFocusReason);
}

void PaneFocus::outline(QWidget* focused)
{
    if (ring_) {
        ring_->hide();
        ring_->deleteLater(); // Its parent may be walking its children to hide them.
        ring_.clear();
    }
    if (focused == nullptr || focused->window() != &window_) {
        return;
    }
    if (QGuiApplication::mouseButtons() != Qt::NoButton) {
        window_.setAttribute(Qt::WA_KeyboardFocusChange, false);
    }
    if (window_.testAttribute(Qt::WA_KeyboardFocusChange) && !showsItsOwnFocus(focused) &&
        !focused->inherits("QMenuBar")) {
        ring_ = new FocusRing(focused);
    }
}

} // namespace loadline::ui
