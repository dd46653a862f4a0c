#include "ui/dialogs/connect/recent_hosts.h"

#include "core/model/error.h"
#include "core/platform/system/log.h"
#include "ui/settings/configuration.h"

namespace loadline::ui {
namespace {

/// Each entry is a host, which holds no space, and then a space and the path if there is one.
constexpr auto recentKey = "ssh/recent";
constexpr qsizetype maxRecentHosts = 64;

} // namespace

std::vector<SshTarget> recentHosts()
{
    std::vector<SshTarget> hosts;
    for (const QString& entry : Configuration().value(recentKey).toStringList()) {
        SshTarget target;
        target.host = entry.section(u' ', 0, 0).toStdString();
        target.recorder = entry.section(u' ', 1).toStdString();
        try {
            checkSshTarget(target);
            hosts.push_back(target);
        } catch (const UsageError& error) {
            log::fault(error.what());
        }
    }
    return hosts;
}

void addRecentHost(const SshTarget& target)
{
    const QString host = QString::fromStdString(target.host);
    QStringList entries = Configuration().value(recentKey).toStringList();
    entries.removeIf([&host](const QString& entry) { return entry.section(u' ', 0, 0) == host; });
    entries.prepend(target.recorder.empty() ? host : host + u' ' + QString::fromStdString(target.recorder));
    Configuration().setValue(recentKey, entries.mid(0, maxRecentHosts));
}

void clearRecentHosts()
{
    Configuration().remove(recentKey);
}

std::string recorderLastUsedOn(const std::string& host)
{
    const auto hosts = recentHosts();
    const auto found = std::ranges::find(hosts, host, &SshTarget::host);
    return found != hosts.end() ? found->recorder : std::string();
}

} // namespace loadline::ui
