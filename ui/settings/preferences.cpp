#include "ui/settings/preferences.h"

#include "core/formats/capture/spool.h"
#include "ui/settings/configuration.h"

#include <QFileInfo>

namespace loadline::ui {
namespace {

constexpr auto sizeCapKey = "recording/sizeCapBytes";
constexpr auto commandLinesKey = "recording/commandLines";
constexpr auto dramPeakKey = "dram/peakBytesPerSecond";
constexpr auto keptSizeKey = "kept/maxBytes";
constexpr auto keptCountKey = "kept/maxCount";
constexpr auto recentKey = "files/recent";
constexpr qsizetype maxRecentFiles = 10;

bool isSizeLimit(std::uint64_t size)
{
    return size >= Preferences::smallestSizeCap && size <= Preferences::largestSizeCap;
}

} // namespace

Preferences Preferences::load()
{
    const Configuration stored;
    const std::uint64_t cap = stored.value(sizeCapKey).toULongLong();
    const double peak = stored.value(dramPeakKey).toDouble();
    return {.sizeCap = isSizeLimit(cap) ? cap : Spool::defaultSizeCap,
            .commandLines = stored.value(commandLinesKey, true).toBool(),
            .dramPeak = peak > 0 && peak <= largestDramPeak ? std::optional(peak) : std::nullopt};
}

bool Preferences::store() const
{
    Configuration stored;
    stored.setValue(sizeCapKey, qulonglong{sizeCap});
    stored.setValue(commandLinesKey, commandLines);
    if (dramPeak) {
        stored.setValue(dramPeakKey, *dramPeak);
    } else {
        stored.remove(dramPeakKey);
    }
    return stored.sync();
}

KeptLimits loadKeptLimits()
{
    const Configuration stored;
    KeptLimits limits;
    if (const std::uint64_t size = stored.value(keptSizeKey).toULongLong(); isSizeLimit(size)) {
        limits.size = size;
    }
    bool isNumber = false; // Anything else would read as 0, which deletes all.
    if (const int count = stored.value(keptCountKey).toInt(&isNumber); isNumber && count >= 0) {
        limits.count = std::min(count, maxKeptCount);
    }
    return limits;
}

bool storeKeptLimits(const KeptLimits& limits)
{
    Configuration stored;
    stored.setValue(keptSizeKey, qulonglong{limits.size});
    stored.setValue(keptCountKey, qulonglong{limits.count});
    return stored.sync();
}

QStringList recentFiles()
{
    return Configuration().value(recentKey).toStringList();
}

void addRecentFile(const QString& path)
{
    QStringList paths = recentFiles();
    paths.prepend(QFileInfo(path).absoluteFilePath());
    paths.removeDuplicates();
    Configuration().setValue(recentKey, paths.mid(0, maxRecentFiles));
}

void clearRecentFiles()
{
    Configuration().remove(recentKey);
}

} // namespace loadline::ui
