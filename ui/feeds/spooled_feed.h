#pragma once

#include "ui/feeds/backlog.h"
#include "ui/feeds/feed.h"

#include <QTimer>

#include <atomic>

class QThread;

namespace loadline {
class Spool;
}

namespace loadline::ui {

/// A live feed whose frames come from a thread of its own. That thread also feeds the spool, so a busy window loses
/// nothing. The recording is kept when the feed goes.
class SpooledFeed : public Feed {
    Q_OBJECT

public:
    ~SpooledFeed() override;

    const Recording& recording() const final { return recording_; }
    Replay replay() const final;
    Saver saver(bool commandLines) const final;
    void setSizeCap(std::uint64_t sizeCap) final;
    void setNote(const RecordingNote& note) final;
    void setKeptLimits(const KeptLimits& limits) final;
    void shortenReadTimeout() final;
    std::string spoolPath() const final;

protected:
    /// `known` is what can be said of the recording before begin().
    SpooledFeed(Recording known, const Settings& settings, KeptRecordings store, std::size_t backlogCapacity);

    /// If `work` throws, the feed fails.
    void startWorker(const QString& name, std::function<void()> work);
    /// For the derived class's destructor, once it has told the work to end.
    void joinWorker();

    // On the worker's thread, or before it starts.
    /// Once, before the first take().
    void begin(const Recording& recording);
    void take(const FramePtr& frame);
    void take(ProcessListChanges changes);

private:
    // On the worker's thread.
    void wakeWindow();

    // On the GUI thread.
    void deliver();
    void deliver(const std::vector<FramePtr>& frames);
    void refill();
    void configureSpool();
    void reportStorage();
    void reportDiskProblem(const std::string& problem);
    void warn(const QString& message);

    Recording recording_;
    const KeptRecordings store_;

    std::atomic<bool> begun_ = false;          ///< The GUI thread leaves the next two alone until it is set.
    std::optional<Recording> recordingInFull_; ///< Until it has been announced.
    std::shared_ptr<Spool> spool_;

    std::uint64_t sizeCap_;
    RecordingNote note_;
    std::optional<KeptLimits> keptLimits_;
    bool hadCommandLines_; ///< At any time.
    Storage storage_;      ///< As last reported.
    QString diskProblem_;  ///< As reported, until it is over.
    QTimer storageTimer_;  ///< For when frames are rare.

    Backlog backlog_;
    std::atomic<bool> wakePending_ = false;
    Nanoseconds delivered_{-1};
    std::unique_ptr<QThread> worker_;
    std::unique_ptr<QThread> refiller_; ///< Null unless a refill is under way.
};

} // namespace loadline::ui
