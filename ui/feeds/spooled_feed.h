#pragma once

#include "ui/feeds/backlog.h"
#include "ui/feeds/feed.h"

#include <atomic>

class QThread;

namespace loadline {
class Spool;
}

namespace loadline::ui {

/// A live feed whose frames come from a thread of its own. That thread also writes the spool, so a busy window loses
/// nothing.
class SpooledFeed : public Feed {
    Q_OBJECT

public:
    ~SpooledFeed() override;

    const Recording& recording() const final { return recording_; }
    Replay replay() const final;
    Saver saver(bool commandLines) const final;
    void setSizeCap(std::uint64_t sizeCap) final;

protected:
    /// `known` is what can be said of the recording before begin(). The spool is made in `spoolFolder`.
    SpooledFeed(Recording known, const Settings& settings, std::string spoolFolder, std::size_t backlogCapacity);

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
    void writeToSpool(const Frame& frame);
    void wakeWindow();
    void warn(const QString& message);

    // On the GUI thread.
    void deliver();
    void deliver(const std::vector<FramePtr>& frames);
    void refill();
    void reportStorage();

    Recording recording_;
    const std::string spoolFolder_;

    std::atomic<bool> begun_ = false;          ///< The GUI thread leaves the next three alone until it is set.
    std::optional<Recording> recordingInFull_; ///< Until it has been announced.
    std::shared_ptr<Spool> spool_;             ///< Null if it could not be made; then `spoolProblem_` says why.
    std::string spoolProblem_;

    std::atomic<bool> spoolFailed_ = false;
    std::uint64_t sizeCap_;
    Storage storage_; ///< As last reported.

    Backlog backlog_;
    std::atomic<bool> wakePending_ = false;
    Nanoseconds delivered_{-1};
    std::unique_ptr<QThread> worker_;
    std::unique_ptr<QThread> refiller_; ///< Null unless a refill is under way.
};

} // namespace loadline::ui
