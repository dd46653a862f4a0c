#include "ui/shell/control_bar.h"

#include "ui/session/session.h"
#include "ui/shell/live_indicator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/duration_box.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QEvent>
#include <QLabel>
#include <QLayout>
#include <QToolButton>

#include <utility>

namespace loadline::ui {

using namespace std::chrono_literals;

ControlBar::ControlBar(Nanoseconds initialInterval, QWidget* parent)
    : QToolBar(tr("Toolbar"), parent),
      watch(new QAction(tr("&Watch a Process…"), this)),
      sources(new QAction(tr("&Sources"), this)),
      pause(new QAction(tr("&Pause"), this)),
      goLive(new QAction(tr("Back to &Live"), this)),
      zoomIn(new QAction(tr("Zoom &In"), this)),
      zoomOut(new QAction(tr("Zoom &Out"), this)),
      zoomToSelection(new QAction(tr("Zoom to &Selection"), this)),
      fitAll(new QAction(tr("&Fit All"), this)),
      exportData(new QAction(tr("&Export Data…"), this)),
      exportPicture(new QAction(tr("Export C&harts…"), this)),
      span(new DurationBox({10s, 30s, 1min, 2min, 5min, 15min, 1h, 6h, 24h})),
      interval(new DurationBox({10ms, 50ms, 100ms, 250ms, 500ms, 1s, 2s, 5s, 10s, 30s, 1min})),
      indicator(new LiveIndicator)
{
    setMovable(false);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    // The icons are drawn on a grid of 16, and are sharpest at its multiples.
    setIconSize(QSize(8, 8) * std::max(2, (fontMetrics().height() + 2) / 8));
    toggleViewAction()->setVisible(false);
    describeActions();

    span->setObjectName("span");
    span->setAccessibleName(tr("Span"));
    span->setToolTip(tr("How much time the charts show"));
    span->addChoice(tr("All"), Session::wholeRecording);
    span->setDuration(1min);
    span->setMinimumContentsLength(9); // Zooming would otherwise push the toolbar about.
    interval->setObjectName("interval");
    interval->setAccessibleName(tr("Interval"));
    interval->setToolTip(tr("The time between readings"));
    interval->setDuration(initialInterval);
    fitSpanTo(initialInterval);

    addAction(watch);
    addSeparator();
    addAction(sources);
    addSeparator();
    addAction(pause);
    addSeparator();
    addLabelled(tr("Spa&n"), span);
    addAction(fitAll);
    addSeparator();
    addLabelled(tr("&Every"), interval);
    addSeparator();
    addAction(exportData);
    addWidget(indicator);

    connect(pause, &QAction::toggled, indicator, &LiveIndicator::setPaused);
    connect(pause, &QAction::toggled, goLive, &QAction::setVisible);
    connect(goLive, &QAction::triggered, pause, &QAction::toggle);
    connect(interval, &DurationBox::durationChanged, this, &ControlBar::fitSpanTo);
}

void ControlBar::describeActions() const
{
    const auto describe = [](QAction* action, const char* name, const QKeySequence& keys, const QString& purpose) {
        action->setObjectName(name);
        action->setShortcut(keys);
        action->setToolTip(tr("%1 (%2)").arg(purpose, keys.toString(QKeySequence::NativeText)));
    };
    describe(watch, "watch", QKeySequence::Find, tr("Find a process to watch"));
    describe(sources, "sources", tr("Ctrl+I"), tr("See what can be measured here, and choose sources and GPUs"));
    describe(pause, "pause", tr("Ctrl+P"), tr("Freeze the charts while recording goes on"));
    describe(goLive, "goLive", tr("Ctrl+L"), tr("Follow the newest readings again"));
    describe(zoomIn, "zoomIn", tr("Ctrl++"), tr("Show half as much time"));
    describe(zoomOut, "zoomOut", tr("Ctrl+-"), tr("Show twice as much time"));
    describe(zoomToSelection, "zoomToSelection", tr("Ctrl+Shift+F"), tr("Fill the view with the selection"));
    describe(fitAll, "fitAll", tr("Ctrl+0"), tr("Show the whole recording"));
    describe(exportData, "exportData", tr("Ctrl+Shift+E"), tr("Write readings as CSV, a Perfetto trace or a capture"));
    describe(exportPicture, "exportPicture", tr("Ctrl+Shift+P"), tr("Save the charts in view as PNG, SVG or PDF"));
    zoomIn->setShortcuts({zoomIn->shortcut(), tr("Ctrl+=")});
    goLive->setVisible(false);
    zoomToSelection->setEnabled(false);
    watch->setIconText(tr("Watch…"));
    exportData->setIconText(tr("Export Data…"));
    sources->setCheckable(true);
    pause->setCheckable(true);
}

void ControlBar::hideLiveControls()
{
    watch->setVisible(false);
    pause->setVisible(false);
    bool groupIsEmpty = true;
    for (QAction* action : actions()) {
        const QWidget* widget = widgetForAction(action);
        const auto* label = qobject_cast<const QLabel*>(widget);
        if (action->isSeparator()) {
            action->setVisible(!std::exchange(groupIsEmpty, true));
        } else if (widget == interval || (label != nullptr && label->buddy() == interval)) {
            action->setVisible(false);
        } else if (action->isVisible()) {
            groupIsEmpty = false;
        }
    }
}

bool ControlBar::event(QEvent* event)
{
    const QEvent::Type type = event->type();
    const bool handled = QToolBar::event(event);
    // Fitting asks for a new layout itself, which must not start it again.
    if ((type == QEvent::Resize || type == QEvent::LayoutRequest) &&
        fittedFor_ != std::pair(width(), layout()->sizeHint().width())) {
        fitButtons();
        fittedFor_ = {width(), layout()->sizeHint().width()};
    }
    return handled;
}

void ControlBar::fitButtons()
{
    // Labels go from the right.
    QList<QToolButton*> buttons;
    for (QAction* action : actions()) {
        auto* button = qobject_cast<QToolButton*>(widgetForAction(action));
        if (button == nullptr) {
            continue;
        }
        if (action->icon().isNull()) {
            action->setIcon(symbolicIcon(action->objectName()));
            action->setIconVisibleInMenu(false);
        }
        button->setToolButtonStyle(action->icon().isNull() ? Qt::ToolButtonTextOnly : Qt::ToolButtonTextBesideIcon);
        if (!action->icon().isNull()) {
            buttons.prepend(button);
        }
    }
    for (QToolButton* button : buttons) {
        layout()->invalidate(); // A button that has overflowed is hidden, and does not do this itself.
        if (layout()->sizeHint().width() <= width()) {
            return;
        }
        button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    }
    layout()->invalidate();
}

void ControlBar::addLabelled(const QString& text, QWidget* widget)
{
    QLabel* label = plainLabel(text);
    label->setBuddy(widget);
    label->setContentsMargins(8, 0, 5, 0);
    addWidget(label);
    addWidget(widget);
}

void ControlBar::fitSpanTo(Nanoseconds period) const
{
    constexpr int fewestReadings = 10;
    while (span->duration() < fewestReadings * period) {
        span->setCurrentIndex(span->currentIndex() + 1);
    }
}

} // namespace loadline::ui
