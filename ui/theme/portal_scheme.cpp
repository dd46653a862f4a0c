#include "ui/theme/portal_scheme.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QDBusVariant>
#include <QFileInfo>
#include <QUrl>

namespace loadline::ui {
namespace {

// From org.freedesktop.portal.Settings in the XDG Desktop Portal's documentation.
constexpr auto service = "org.freedesktop.portal.Desktop";
constexpr auto path = "/org/freedesktop/portal/desktop";
constexpr auto settings = "org.freedesktop.portal.Settings";
constexpr auto group = "org.freedesktop.appearance";
constexpr auto key = "color-scheme";
constexpr uint prefersDark = 1;
constexpr uint prefersLight = 2;

} // namespace

PortalScheme::PortalScheme(const QString& busAddress, QObject* parent)
    : QObject(parent), connectionName_(QStringLiteral("portal-%1").arg(reinterpret_cast<quintptr>(this)))
{
    if (busAddress.isEmpty()) {
        return;
    }
    QDBusConnection bus = QDBusConnection::connectToBus(busAddress, connectionName_);
    if (!bus.isConnected()) {
        return;
    }
    // No sender is named, because Qt would block to ask who owns the name.
    bus.connect({}, path, settings, "SettingChanged", {group, key}, "ssv", this, SLOT(settingChanged(QDBusMessage)));

    QDBusMessage question = QDBusMessage::createMethodCall(service, path, settings, "Read");
    question << QString(group) << QString(key);
    auto* call = new QDBusPendingCallWatcher(bus.asyncCall(question), this);
    connect(call, &QDBusPendingCallWatcher::finished, this, [this, call] {
        if (!call->isError()) {
            announce(call->reply().arguments().value(0));
        }
        call->deleteLater();
    });
}

PortalScheme::~PortalScheme()
{
    if (QDBusConnection(connectionName_).isConnected()) {
        QDBusConnection::disconnectFromBus(connectionName_);
    }
}

QString PortalScheme::sessionBusAddress()
{
    if (!qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS")) {
        return qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS");
    }
    const QString folder = qEnvironmentVariable("XDG_RUNTIME_DIR");
    const QString socket = folder + "/bus";
    if (folder.isEmpty() || !QFileInfo::exists(socket)) {
        return {};
    }
    return "unix:path=" + QString::fromLatin1(QUrl::toPercentEncoding(socket, "/", "~"));
}

void PortalScheme::settingChanged(const QDBusMessage& message)
{
    announce(message.arguments().value(2));
}

void PortalScheme::announce(QVariant value)
{
    // Read wraps the value in two variants, and the signal in one.
    while (value.metaType() == QMetaType::fromType<QDBusVariant>()) {
        value = value.value<QDBusVariant>().variant();
    }
    const uint scheme = value.toUInt();
    emit changed(scheme == prefersDark || scheme == prefersLight ? std::optional(scheme == prefersDark) : std::nullopt);
}

} // namespace loadline::ui
