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
    /// As it is now. Throws Failure.
    std::function<std::uint64_t()> size;
    /// If it has no end mark, its recorder may still be at work.
    bool mayGrow = false;
    /// What an import skipped or assumed.
    std::vector<std::string> warnings;
};

/// A file that has yet to be opened.
struct RecordingFile {
    std::string name; ///< What messages call it. Files that are opened together differ in it.
    QString title;
    /// Called once, off the GUI thread. Throws Failure.
    std::function<std::shared_ptr<ByteSource>()> open;
};

std::vector<RecordingFile> filesAt(const QStringList& paths);

/// A capture is read where it lies, through one descriptor: it may be removed or replaced, and once it is truncated or
/// overwritten in place, every read is a Failure. Anything else is imported whole into a nameless file in the cache
/// folder, so that zooming need not parse it again. Call this off the GUI thread. Throws Failure, also when it is
/// stopped.
StoredRecording openStoredRecording(const QString& path, const ImportOptions& options);

/// The same for any number of files: one recording for each host in them, all with the same start.
std::vector<StoredRecording> openStoredRecordings(const std::vector<RecordingFile>& files,
                                                  const ImportOptions& options);

/// Reads `source` to its end, into a nameless file in the cache folder, and keeps its recording and its warnings.
/// Call this off the GUI thread. `progress` may be empty. Throws Failure, also when it is stopped.
StoredRecording storeRecording(const QString& title, FrameSource& source, const std::stop_token& stop = {},
                               const std::function<void(double)>& progress = {});

} // namespace loadline::ui
