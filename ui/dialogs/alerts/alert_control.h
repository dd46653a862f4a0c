#pragma once

#include "core/alerts/alert_engine.h"
#include "ui/session/per_host.h"

#include <QPointer>

class QDialog;

namespace loadline::ui {

class Banner;
class Notifier;

/// Runs the user's alert rules over every host of a live session, and turns what they find into events and
/// notifications. It takes the frames straight from the feeds, so it does not matter whether the charts are being
/// drawn.
class AlertControl final : public QObject {
    Q_OBJECT

public:
    /// `banner` shows what the desktop does not. Both must outlive the control.
    AlertControl(const Session& session, Banner& banner);

    /// Opens the dialog.
    QAction* action() const { return action_; }

private:
    /// The rules at work on one host.
    struct Watcher {
        AlertEngine engine;
        std::vector<Alert> waiting; ///< One for each rule.
        Nanoseconds newest{};
        QTimer gathering;
    };

    std::unique_ptr<Watcher> watch(const Host& host);
    void setRules(std::vector<AlertRule> rules);
    void edit();
    void announce(const Host& host, const Alert& alert);

    const Session& session_;
    Banner& banner_;
    QAction* action_;
    Notifier* notifier_;
    QPointer<QDialog> dialog_;
    std::vector<AlertRule> rules_;
    PerHost<Watcher> watchers_;
};

} // namespace loadline::ui
