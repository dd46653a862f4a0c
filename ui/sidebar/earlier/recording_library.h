#pragma once

#include "core/platform/system/worker.h"
#include "ui/feeds/feed.h"
#include "ui/feeds/stored_recording.h"
#include "ui/models/recording_model.h"

namespace loadline::ui {

/// The kept recordings, as all windows share them. Requests run in order on a thread of its own, which is abandoned if
/// a stalled disk holds it at the end. Each request ends with a fresh list.
class RecordingLibrary final : public QObject {
    Q_OBJECT

public:
    /// Begins to list and to tidy.
    explicit RecordingLibrary(KeptRecordings kept);

    RecordingModel& model() { return model_; }
    /// The newest first. Empty until listed().
    const std::vector<KeptRecording>& recordings() const { return recordings_; }
    bool listed() const { return listed_; }
    /// Why the folder could not be listed; empty if it could.
    const QString& listError() const { return listError_; }
    /// Whether the spools that crashes left have become captures.
    bool tidied() const { return tidied_; }
    const KeptLimits& limits() const { return limits_; }

    /// For changes by other processes. It does nothing while an earlier refresh is waiting.
    void refresh();
    /// Stores them as the user's choice, and deletes what is past them.
    void setLimits(const KeptLimits& limits);
    void setPinned(const std::vector<KeptRecording>& recordings, bool pinned);
    void remove(const std::vector<KeptRecording>& recordings);

    /// Those that canOpen().
    std::vector<RecordingFile> filesOf(const std::vector<KeptRecording>& recordings) const;
    Feed::Saver saver(const KeptRecording& recording, bool commandLines) const;

signals:
    /// After every request, whether or not the list differs.
    void refreshed();
    void limitsChanged();
    /// Of setLimits(), setPinned() or remove(), as plain text.
    void failed(const QString& message);

private:
    using Request = std::function<void(const KeptRecordings&)>;
    struct Result;

    /// `request` must own all that it uses. `onDone` gets its error, or an empty text.
    void run(Request request, const std::function<void(const QString&)>& onDone);
    void change(const QString& failure, Request request);

    const KeptRecordings kept_;
    RecordingModel model_;
    std::vector<KeptRecording> recordings_;
    KeptLimits limits_;
    QString listError_;
    bool listed_ = false;
    bool tidied_ = false;
    bool refreshing_ = false;
    Worker worker_{"recordings"};
};

/// Of its file, with no dot: "loadline", or for a rescued one also "csv" or "json".
QString suffixOf(const KeptRecording& recording);
/// A trace can only be saved.
bool canOpen(const KeptRecording& recording);

} // namespace loadline::ui
