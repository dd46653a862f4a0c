#include "ui/dialogs/alerts/alert_control.h"

#include "ui/dialogs/alerts/alert_store.h"
#include "ui/dialogs/alerts/alert_text.h"
#include "ui/dialogs/alerts/alerts_dialog.h"
#include "ui/dialogs/alerts/notifier.h"
#include "ui/session/host.h"
#include "ui/theme/text.h"
#include "ui/widgets/banner.h"

#include <QAction>
#include <QApplication>

#include <algorithm>
#include <utility>

namespace loadline::ui {

using namespace std::chrono_literals;

AlertControl::AlertControl(const Session& session, Banner& banner)
    : QObject(&banner),
      session_(session),
      banner_(banner),
      action_(makeAction(*this, "alerts", tr("&Alerts…"), tr("Ctrl+Shift+A"))),
      notifier_(new Notifier(this)),
      watchers_(session, [this](const Host& host) { return watch(host); })
{
    connect(action_, &QAction::triggered, this, &AlertControl::edit);
    StoredAlerts stored = loadAlertRules();
    setRules(std::move(stored.rules));
    if (stored.damaged > 0) {
        banner_.post(tr("Alert rules in the settings file could not be read, and are left out: %1 of %2.")
                         .arg(stored.damaged)
                         .arg(rules_.size() + static_cast<std::size_t>(stored.damaged)));
    }
}

std::unique_ptr<AlertControl::Watcher> AlertControl::watch(const Host& host)
{
    auto owned = std::make_unique<Watcher>();
    Watcher& watcher = *owned;
    watcher.engine.setRules(rules_);
    // After a stall, an hour of frames can arrive at once. Their alerts are merged, as a burst's are.
    watcher.gathering.setSingleShot(true);
    watcher.gathering.setInterval(100ms);
    connect(&watcher.gathering, &QTimer::timeout, this, [this, &host, &watcher] {
        for (const Alert& alert : std::exchange(watcher.waiting, {})) {
            announce(host, alert);
        }
    });
    connect(&host.feed(), &Feed::frameArrived, &watcher.gathering, [&watcher](const FramePtr& frame) {
        watcher.newest = frame->time;
        for (Alert& alert : watcher.engine.take(*frame)) {
            const auto earlier = std::ranges::find(watcher.waiting, alert.rule, &Alert::rule);
            if (earlier != watcher.waiting.end()) {
                earlier->merge(alert);
            } else {
                watcher.waiting.push_back(std::move(alert));
            }
        }
        if (!watcher.waiting.empty() && !watcher.gathering.isActive()) {
            watcher.gathering.start();
        }
    });
    return owned;
}

void AlertControl::setRules(std::vector<AlertRule> rules)
{
    rules_ = std::move(rules);
    for (const Host* host : session_.hosts()) {
        watchers_[*host].engine.setRules(rules_);
    }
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
    const Watcher& watcher = watchers_.current();
    auto* dialog = new AlertsDialog(rules_, watcher.engine, banner_.window());
    dialog_ = dialog;
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(&watcher.gathering, &QObject::destroyed, dialog, [dialog] { delete dialog; }); // It refers to the engine.
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        setRules(dialog->rules());
        if (!storeAlertRules(rules_)) {
            banner_.post(tr("The alert rules hold for now, but could not be written to the configuration folder."));
        }
    });
    dialog->show();
}

void AlertControl::announce(const Host& host, const Alert& alert)
{
    const Watcher& watcher = watchers_[host];
    const QString clock = dateText(host.feed().recording().start + alert.time, u"HH:mm:ss");
    const QString title = titleOf(alert.rule, watcher.engine.directory());
    const QString what = detailOf(alert, watcher.engine.directory());
    // An event can only be put at the present, so one that comes late says when it happened.
    const QString detail = watcher.newest - alert.time <= 2s ? what
                           : alert.count > 1                 ? tr("%1 (from %2 on)").arg(what, clock)
                                                             : tr("%1 (at %2)").arg(what, clock);
    host.feed().mark(tr("%1: %2").arg(title, detail), Event::Kind::Alert);
    const QString subject = session_.hosts().size() == 1 ? title : tr("%1 on %2").arg(title, host.name());
    notifier_->notify(subject, detail, [this, message = tr("Alert at %1. %2: %3").arg(clock, subject, what)] {
        banner_.post(message);
        QApplication::alert(banner_.window());
    });
}

} // namespace loadline::ui
