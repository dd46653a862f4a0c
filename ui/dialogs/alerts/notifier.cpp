#include "ui/dialogs/alerts/notifier.h"

#include "core/platform/system/log.h"
#include "ui/theme/portal_scheme.h"

#include <QGuiApplication>
#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusMessage>
#include <QtDBus/QDBusPendingCallWatcher>

namespace loadline::ui {
namespace {

constexpr auto service = "org.freedesktop.Notifications";
constexpr auto objectPath = "/org/freedesktop/Notifications";
constexpr int timeout = 5000; // Milliseconds.

} // namespace

Notifier::Notifier(QObject* parent)
    : QObject(parent), connection_(QStringLiteral("notifier-%1").arg(reinterpret_cast<quintptr>(this)))
{
}

Notifier::~Notifier()
{
    if (used_) {
        QDBusConnection::disconnectFromBus(connection_);
    }
}

void Notifier::notify(const QString& summary, const QString& body, const std::function<void()>& otherwise)
{
    if (!connectToBus()) {
        otherwise();
        return;
    }
    // By the Desktop Notifications Specification, a summary is never markup, and a body is only where the service has
    // this capability. Any other service would show the escapes.
    const auto send = [this, summary, body, otherwise](const QDBusMessage& capabilities) {
        const bool markup = capabilities.arguments().value(0).toStringList().contains("body-markup");
        constexpr uint replacesNone = 0;
        constexpr int defaultLifetime = -1;
        QVariantMap hints;
        if (const QString entry = QGuiApplication::desktopFileName(); !entry.isEmpty()) {
            hints["desktop-entry"] = entry;
        }
        call(
            "Notify",
            {QString("Loadline"), replacesNone, QString("loadline"), summary, markup ? body.toHtmlEscaped() : body,
             QStringList(), hints, defaultLifetime},
            [](const QDBusMessage&) {}, otherwise);
    };
    call("GetCapabilities", {}, send, otherwise);
}

bool Notifier::connectToBus()
{
    const QString address = PortalScheme::sessionBusAddress();
    if (address.isEmpty()) {
        return false;
    }
    used_ = true;
    if (QDBusConnection(connection_).isConnected()) {
        return true;
    }
    QDBusConnection::disconnectFromBus(connection_); // Qt keeps a failed connection under its name.
    return QDBusConnection::connectToBus(address, connection_).isConnected();
}

void Notifier::call(const QString& method, const QList<QVariant>& arguments,
                    const std::function<void(const QDBusMessage&)>& replied, const std::function<void()>& failed)
{
    QDBusMessage message = QDBusMessage::createMethodCall(service, objectPath, service, method);
    message.setArguments(arguments);
    auto* watcher = new QDBusPendingCallWatcher(QDBusConnection(connection_).asyncCall(message, timeout), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [watcher, replied, failed] {
        watcher->deleteLater();
        if (watcher->isError()) {
            log::info("no desktop notification: " + watcher->error().message().toStdString());
            failed();
        } else {
            replied(watcher->reply());
        }
    });
}

} // namespace loadline::ui
