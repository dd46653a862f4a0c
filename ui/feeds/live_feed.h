#pragma once

#include "core/sampling/sampling_loop.h"
#include "ui/feeds/backlog.h"
#include "ui/feeds/feed.h"

#include <atomic>

class QThread;

namespace loadline {
class Spool;
}

namespace loadline::ui {

/// This machine, sampled on a thread of its own. That thread also writes the spool, so a busy window loses nothing.
class LiveFeed final : public Feed {
    Q_OBJECT

public:
    /// `sampler` has been started, and goes on with `settings`. The spool is made in `spoolFolder`.
    LiveFeed(std::unique_ptr<Sampler> sampler, const Settings& settings, const std::string& spoolFolder,
             std::size_t backlogCapacity = Backlog::defaultCapacity);
    ~LiveFeed() override;

    Abilities abilities() const override
    {
        return {.live = true, .steering = true, .processList = true, .launching = true};
    }
    const Recording& recording() const override { return recording_; }
    void start() override;
    /// Asks for a frame within a second, however long the interval.
    void hurry() { loop_.hurry(); }
    void mark(const QString& label) override { loop_.mark(label.toStdString()); }
    Replay replay() const override;
    Saver saver(bool commandLines) const override;
    void setSizeCap(std::uint64_t sizeCap) override;

private:
    void steer(const Settings& settings) override;

    // On the worker's thread.
    void sample(Nanoseconds initialInterval);
    void writeToSpool(const Frame& frame);
    void wakeWindow();
    void warn(const QString& message);

    // On the GUI thread.
    void deliver();
    void deliver(const std::vector<FramePtr>& frames);
    void refill();
    void reportStorage();

    std::unique_ptr<Sampler> sampler_;
    const Recording recording_;
    SamplingLoop loop_;
    std::shared_ptr<Spool> spool_; ///< Null if it could not be made; then `spoolProblem_` says why.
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
