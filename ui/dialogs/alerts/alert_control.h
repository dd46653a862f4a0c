#pragma once

#include "core/alerts/alert_engine.h"

#include <QPointer>
#include <QTimer>

class QAction;
class QDialog;

namespace loadline::ui {

class Banner;
class Feed;
class Notifier;

/// Runs the user's alert rules over a live feed, and turns what they find into events and notifications. It takes the
/// frames straight from the feed, so it does not matter whether the charts are being drawn.
class AlertControl final : public QObject {
    Q_OBJECT

public:
    /// It becomes a child of `banner`, which shows what the desktop does not.
    AlertControl(Feed& feed, Banner& banner);

    /// Opens the dialog.
    QAction* action() const { return action_; }
    void setRules(std::vector<AlertRule> rules);
    /// For its notifications, in a window of several hosts.
    void setHostName(const QString& name) { host_ = name; }

signals:
    void edited(const std::vector<loadline::AlertRule>& rules);

private:
    void edit();
    void take(const FramePtr& frame);
    void announce(const Alert& alert);

    Feed& feed_;
    Banner& banner_;
    QString host_;
    QAction* action_;
    Notifier* notifier_;
    QPointer<QDialog> dialog_;
    std::vector<AlertRule> rules_;
    AlertEngine engine_;
    std::vector<Alert> waiting_; ///< One for each rule.
    QTimer gathering_;
    Nanoseconds newest_{};
};

} // namespace loadline::ui
