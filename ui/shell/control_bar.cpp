#include "ui/shell/control_bar.h"

#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/settings/configuration.h"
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
namespace {

using namespace std::chrono_literals;

constexpr auto spanKey = "timeline/spanNanoseconds";
constexpr int minReadingsInSpan = 10;

} // namespace

ControlBar::ControlBar(Session& session)
    : QToolBar(tr("Toolbar")),
      session_(session),
      span_(new DurationBox({10s, 30s, 1min, 2min, 5min, 15min, 1h, 6h, 24h})),
      interval_(new DurationBox({10ms, 50ms, 100ms, 250ms, 500ms, 1s, 2s, 5s, 10s, 30s, 1min})),
      indicator_(new LiveIndicator)
{
    setMovable(false);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    // The icons are drawn on a grid of 16, and are sharpest at its multiples.
    setIconSize(QSize(8, 8) * std::max(2, (fontMetrics().height() + 2) / 8));
    toggleViewAction()->setVisible(false);

    span_->setObjectName("span");
    span_->setAccessibleName(tr("Span"));
    span_->setToolTip(tr("How much time the charts show"));
    span_->addChoice(tr("All"), Session::wholeRecording);
    span_->setDuration(1min);
    span_->setMinimumContentsLength(9); // Zooming would otherwise push the toolbar about.
    interval_->setObjectName("interval");
    interval_->setAccessibleName(tr("Interval"));
    interval_->setToolTip(tr("The time between readings"));
    interval_->setDuration(session.current().feed().settings().interval);
    fitSpanTo(interval_->duration());
    if (session.live()) {
        keepSpan();
    } else {
        span_->setDuration(Session::wholeRecording);
    }
    session.setSpan(span_->duration());

    const Actions& actions = session.actions();
    for (QAction* action : {actions.watch, actions.sources, actions.pause}) {
        addAction(action);
        addSeparator();
    }
    addLabelled(tr("Spa&n"), span_);
    addAction(actions.fitAll);
    addSeparator();
    addLabelled(tr("&Every"), interval_);
    addSeparator();
    addActions({actions.save, actions.exportData});
    addWidget(indicator_);
    showStatus();

    connect(actions.pause, &QAction::toggled, indicator_, &LiveIndicator::setPaused);
    connect(span_, &DurationBox::durationChanged, &session, &Session::setSpan);
    connect(&session, &Session::spanChanged, span_, &DurationBox::showDuration);
    connect(&session, &Session::statusChanged, this, &ControlBar::showStatus);
    connect(interval_, &DurationBox::durationChanged, this, [this](Nanoseconds interval) {
        fitSpanTo(interval);
        for (const Host* host : session_.hosts()) {
            host->feed().request(&Settings::interval, interval);
        }
    });
}

/// Starts with the span that was last chosen from the list, and keeps later choices.
void ControlBar::keepSpan()
{
    const qint64 kept = Configuration().value(spanKey).toLongLong();
    if (span_->findData(kept) >= 0 && Nanoseconds(kept) >= minReadingsInSpan * interval_->duration()) {
        span_->setDuration(Nanoseconds(kept));
    }
    connect(span_, &QComboBox::activated, this,
            [this] { Configuration().setValue(spanKey, qint64{span_->duration().count()}); });
}

void ControlBar::showStatus()
{
    const Host& host = session_.current();
    if (const Nanoseconds interval = host.feed().settings().interval; interval_->duration() != interval) {
        interval_->showDuration(interval);
    }
    const Feed::Link::Phase link = host.feed().link().phase;
    indicator_->setState(host.state());
    indicator_->setOffline(link != Feed::Link::Phase::None && link != Feed::Link::Phase::Up);
    indicator_->setStorage(host.storage().value_or(Feed::Storage()));
}

void ControlBar::hideLiveControls()
{
    bool groupIsEmpty = true;
    for (QAction* action : actions()) {
        const QWidget* widget = widgetForAction(action);
        const auto* label = qobject_cast<const QLabel*>(widget);
        if (action->isSeparator()) {
            action->setVisible(!std::exchange(groupIsEmpty, true));
        } else if (widget == interval_ || (label != nullptr && label->buddy() == interval_)) {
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
    while (span_->duration() < minReadingsInSpan * period) {
        span_->setCurrentIndex(span_->currentIndex() + 1);
    }
}

} // namespace loadline::ui
