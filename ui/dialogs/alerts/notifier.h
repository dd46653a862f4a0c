#pragma once

#include <QObject>

#include <functional>

class QDBusMessage;

namespace loadline::ui {

/// Shows desktop notifications through org.freedesktop.Notifications, and never waits for that service.
class Notifier final : public QObject {
    Q_OBJECT

public:
    explicit Notifier(QObject* parent = nullptr);
    ~Notifier() override;

    /// Both are plain text. If the desktop does not take it, `otherwise` is called.
    void notify(const QString& summary, const QString& body, const std::function<void()>& otherwise);

private:
    bool connectToBus();
    void call(const QString& method, const QList<QVariant>& arguments,
              const std::function<void(const QDBusMessage&)>& replied, const std::function<void()>& failed);

    QString connection_;
    bool used_ = false; ///< Any call to QtDBus starts a thread.
};

} // namespace loadline::ui
