#pragma once

#include "core/formats/kept/kept_recordings.h"

#include <QStringList>

#include <optional>

namespace loadline::ui {

/// What the user has chosen, kept in the configuration folder.
struct Preferences {
    static constexpr std::uint64_t smallestSizeCap = std::uint64_t{1} << 20;
    static constexpr std::uint64_t largestSizeCap = std::uint64_t{1} << 40;
    static constexpr double largestDramPeak = 1e14;

    std::uint64_t sizeCap = 0; ///< Of a live recording's spool, in bytes.
    bool commandLines = true;
    std::optional<double> dramPeak; ///< Bytes a second, in place of the estimate.

    /// A value that is missing or makes no sense gives way to its default.
    static Preferences load();
    /// False if they could not be written; they still hold until the program ends.
    bool store() const;
};

inline constexpr int maxKeptCount = 10'000;

/// As Preferences::load() and store(). The size has the range of Preferences::sizeCap.
KeptLimits loadKeptLimits();
bool storeKeptLimits(const KeptLimits& limits);

/// The files last opened or saved, the newest first.
QStringList recentFiles();
void addRecentFile(const QString& path);
void clearRecentFiles();

} // namespace loadline::ui
