#include "ui/workspace/preferences.h"

#include "core/formats/capture/spool.h"
#include "ui/configuration.h"

#include <QFileInfo>

namespace loadline::ui {
namespace {

constexpr auto sizeCapKey = "recording/sizeCapBytes";
constexpr auto commandLinesKey = "recording/commandLines";
constexpr auto dramPeakKey = "dram/peakBytesPerSecond";
constexpr auto recentKey = "files/recent";
constexpr qsizetype mostRecentFiles = 10;

} // namespace

Preferences Preferences::load()
{
    const QSettings stored = configuration();
    const std::uint64_t cap = stored.value(sizeCapKey).toULongLong();
    const double peak = stored.value(dramPeakKey).toDouble();
    return {.sizeCap = cap >= smallestSizeCap && cap <= largestSizeCap ? cap : Spool::defaultSizeCap,
            .commandLines = stored.value(commandLinesKey, true).toBool(),
            .dramPeak = peak > 0 && peak <= largestDramPeak ? std::optional(peak) : std::nullopt};
}

bool Preferences::store() const
{
    QSettings stored = configuration();
    stored.setValue(sizeCapKey, qulonglong{sizeCap});
    stored.setValue(commandLinesKey, commandLines);
    if (dramPeak) {
        stored.setValue(dramPeakKey, *dramPeak);
    } else {
        stored.remove(dramPeakKey);
    }
    stored.sync();
    return stored.isWritable() && stored.status() != QSettings::AccessError; // A damaged file is written anew.
}

QStringList recentFiles()
{
    return configuration().value(recentKey).toStringList();
}

void addRecentFile(const QString& path)
{
    QStringList paths = recentFiles();
    paths.prepend(QFileInfo(path).absoluteFilePath());
    paths.removeDuplicates();
    configuration().setValue(recentKey, paths.mid(0, mostRecentFiles));
}

void clearRecentFiles()
{
    configuration().remove(recentKey);
}

} // namespace loadline::ui
