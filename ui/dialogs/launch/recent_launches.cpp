#include "ui/dialogs/launch/recent_launches.h"

#include "core/model/secrets.h"
#include "core/platform/files/user_folders.h"
#include "core/platform/system/log.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QSaveFile>

namespace loadline::ui {
namespace {

constexpr qsizetype maxLaunches = 10;
constexpr qint64 largestFile = 4 << 20;

bool mayHoldSecret(const QString& text)
{
    const std::string bytes = text.toStdString();
    return maskSecrets(bytes) != bytes;
}

/// Such a line becomes a comment: an empty value would hide the one that the job would otherwise inherit.
QString withoutSecrets(const QString& environment)
{
    static const QRegularExpression name(R"((\w+)=)");
    QStringList lines = environment.split(u'\n');
    for (QString& line : lines) {
        if (mayHoldSecret(line)) {
            line = QCoreApplication::translate("RecentLaunches", "# %1 was not kept, as it may be a secret")
                       .arg(name.match(line).captured(1));
        }
    }
    return lines.join(u'\n');
}

void putFirst(QList<LaunchRequest>& requests, const LaunchRequest& request)
{
    requests.removeIf(
        [&](const LaunchRequest& old) { return old.command == request.command && old.folder == request.folder; });
    requests.prepend(request);
    requests.resize(std::min(requests.size(), maxLaunches));
}

QList<LaunchRequest> read()
{
    QList<LaunchRequest> requests;
    QFile file(RecentLaunches::filePath());
    if (!file.exists() || !file.open(QFile::ReadOnly)) {
        return requests;
    }
    const QJsonArray entries = QJsonDocument::fromJson(file.read(largestFile)).array();
    for (const auto& entry : entries) {
        const auto text = [&](const char* key) { return entry.toObject().value(QLatin1String(key)).toString(); };
        if (!text("command").isEmpty() && requests.size() < maxLaunches) {
            requests.append({text("command"), text("folder"), text("environment")});
        }
    }
    return requests;
}

void write(const QList<LaunchRequest>& requests)
{
    QJsonArray entries;
    for (const auto& [command, folder, environment] : requests) {
        entries.append(QJsonObject{{"command", command}, {"folder", folder}, {"environment", environment}});
    }
    // Someone could open the draft before its permissions are set; the folder, which is private, keeps them out.
    QSaveFile file(RecentLaunches::filePath());
    if (!file.open(QFile::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner) ||
        file.write(QJsonDocument(entries).toJson()) < 0 || !file.commit()) {
        log::fault("cannot keep the recent launches: " + file.errorString().toStdString());
    }
}

} // namespace

RecentLaunches::RecentLaunches() : requests_(read()) {}

QString RecentLaunches::filePath()
{
    const std::string folder = stateFolder();
    return folder.empty() ? QString() : QFile::decodeName(folder.c_str()) + "/launches/recent.json";
}

void RecentLaunches::removeFile()
{
    if (QFile file(filePath()); file.exists()) {
        file.remove();
    }
}

void RecentLaunches::add(const LaunchRequest& request, bool lasting)
{
    putFirst(requests_, request);
    if (lasting && !mayHoldSecret(request.command)) {
        QList<LaunchRequest> stored = read(); // Another Loadline may have added to it.
        putFirst(stored, {request.command, request.folder, withoutSecrets(request.environment)});
        write(stored);
    }
}

void RecentLaunches::clear()
{
    requests_.clear();
    removeFile();
}

} // namespace loadline::ui
