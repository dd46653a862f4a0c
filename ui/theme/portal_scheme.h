#pragma once

#include <QObject>

#include <optional>

class QDBusMessage;

namespace loadline::ui {

/// Follows the desktop's preference for light or dark through the XDG settings portal, and never waits for its answer.
class PortalScheme final : public QObject {
    Q_OBJECT

public:
    /// With an empty `busAddress`, or no portal on that bus, it stays silent.
    explicit PortalScheme(const QString& busAddress, QObject* parent = nullptr);
    ~PortalScheme() override;

    /// Empty if the user has no session bus. Left to find it, libdbus would start one, as over `ssh -X`.
    static QString sessionBusAddress();

signals:
    /// `dark` is none if the desktop has no preference.
    void changed(std::optional<bool> dark);

private:
    Q_SLOT void settingChanged(const QDBusMessage& message);
    void announce(QVariant value);

    QString connectionName_;
};

} // namespace loadline::ui
