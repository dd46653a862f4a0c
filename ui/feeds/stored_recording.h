#pragma once

#include "core/formats/capture/capture_reader.h"
#include "core/formats/open_recording.h"

#include <QStringList>

namespace loadline::ui {

/// A recording on disk, as a capture that any number of readers can have open at once.
struct StoredRecording {
    QString title;
    Recording recording;
    /// From its start. For use on any thread; throws Failure.
    std::function<std::unique_ptr<CaptureReader>()> open;
    /// As it is now.
    std::function<std::uint64_t()> size;
    /// If it has no end mark, its recorder may still be at work.
    bool mayGrow = false;
    /// What an import skipped or assumed.
    std::vector<std::string> warnings;
};

/// A capture is read where it lies. Anything else is imported whole into a nameless file in the cache folder, so that
/// zooming need not parse it again: call this off the GUI thread. Throws Failure, also when it is stopped.
StoredRecording openStoredRecording(const QString& path, const ImportOptions& options);

/// The same for any number of files: one recording for each host in them, all with the same start.
std::vector<StoredRecording> openStoredRecordings(const QStringList& paths, const ImportOptions& options);

/// Reads `source` to its end, into a nameless file in the cache folder, and keeps its recording and its warnings.
/// Call this off the GUI thread. `progress` may be empty. Throws Failure, also when it is stopped.
StoredRecording storeRecording(const QString& title, FrameSource& source, const std::stop_token& stop = {},
                               const std::function<void(double)>& progress = {});

} // namespace loadline::ui
