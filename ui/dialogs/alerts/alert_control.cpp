#include "ui/dialogs/alerts/alert_control.h"

#include "ui/dialogs/alerts/alert_store.h"
#include "ui/dialogs/alerts/alert_text.h"
#include "ui/dialogs/alerts/alerts_dialog.h"
#include "ui/dialogs/alerts/notifier.h"
#include "ui/feeds/feed.h"
#include "ui/widgets/banner.h"

#include <QAction>
#include <QApplication>
#include <QDateTime>

#include <algorithm>
#include <utility>

namespace loadline::ui {

using namespace std::chrono_literals;

AlertControl::AlertControl(Feed& feed, Banner& banner)
    : QObject(&banner),
      feed_(feed),
      banner_(banner),
      action_(new QAction(tr("&Alerts…"), this)),
      notifier_(new Notifier(this))
{
    action_->setObjectName("alerts");
    action_->setShortcut(tr("Ctrl+Shift+A"));
    StoredAlerts stored = loadAlertRules();
    setRules(std::move(stored.rules));
    if (stored.damaged > 0) {
        banner_.post(tr("Alert rules in the settings file could not be read, and are left out: %1 of %2.")
                         .arg(stored.damaged)
                         .arg(rules_.size() + static_cast<std::size_t>(stored.damaged)));
    }

    // After a stall, an hour of frames can arrive at once. Their alerts are merged, as a burst's are.
    gathering_.setSingleShot(true);
    gathering_.setInterval(100ms);
    connect(&gathering_, &QTimer::timeout, this, [this] {
        for (const Alert& alert : std::exchange(waiting_, {})) {
            announce(alert);
        }
    });
    connect(action_, &QAction::triggered, this, &AlertControl::edit);
    connect(&feed, &Feed::frameArrived, this, &AlertControl::take);
}

void AlertControl::setRules(std::vector<AlertRule> rules)
{
    rules_ = std::move(rules);
    engine_.setRules(rules_);
    action_->setToolTip(tr("Be told when a figure passes a threshold or a process ends; rules on: %1 (Ctrl+Shift+A)")
                            .arg(std::ranges::count_if(rules_, &AlertRule::enabled)));
}

void AlertControl::edit()
{
    if (dialog_ && dialog_->isVisible()) {
        dialog_->raise();
        dialog_->activateWindow();
        return;
    }
    auto* dialog = new AlertsDialog(rules_, engine_, banner_.window());
    dialog_ = dialog;
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(this, &QObject::destroyed, dialog, [dialog] { delete dialog; }); // It refers to the engine.
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        setRules(dialog->rules());
        emit edited(rules_);
        if (!storeAlertRules(rules_)) {
            banner_.post(tr("The alert rules hold for now, but could not be written to the configuration folder."));
        }
    });
    dialog->show();
}

void AlertControl::take(const FramePtr& frame)
{
    newest_ = frame->time;
    for (Alert& alert : engine_.take(*frame)) {
        if (const auto earlier = std::ranges::find(waiting_, alert.rule, &Alert::rule); earlier != waiting_.end()) {
            earlier->merge(alert);
        } else {
            waiting_.push_back(std::move(alert));
        }
    }
    if (!waiting_.empty() && !gathering_.isActive()) {
        gathering_.start();
    }
}

void AlertControl::announce(const Alert& alert)
{
    const auto sinceEpoch = std::chrono::floor<std::chrono::seconds>(feed_.recording().start + alert.time);
    const QString clock = QDateTime::fromSecsSinceEpoch(sinceEpoch.time_since_epoch().count()).toString("HH:mm:ss");
    const QString title = titleOf(alert.rule, engine_.directory());
    const QString what = detailOf(alert, engine_.directory());
    // An event can only be put at the present, so one that comes late says when it happened.
    const QString detail = newest_ - alert.time <= 2s ? what
                           : alert.count > 1          ? tr("%1 (from %2 on)").arg(what, clock)
                                                      : tr("%1 (at %2)").arg(what, clock);
    feed_.mark(tr("%1: %2").arg(title, detail), Event::Kind::Alert);
    const QString subject = host_.isEmpty() ? title : tr("%1 on %2").arg(title, host_);
    notifier_->notify(subject, detail, [this, message = tr("Alert at %1. %2: %3").arg(clock, subject, what)] {
        banner_.post(message);
        QApplication::alert(banner_.window());
    });
}

} // namespace loadline::ui
