#pragma once

#include "core/sampling/sampling_loop.h"
#include "ui/feeds/spooled_feed.h"

namespace loadline::ui {

/// This machine, sampled on a thread of its own.
class LiveFeed final : public SpooledFeed {
    Q_OBJECT

public:
    /// `sampler` has been started, and goes on with `settings`. Its recording is spooled and kept in `store`.
    LiveFeed(std::unique_ptr<Sampler> sampler, const Settings& settings, const KeptRecordings& store,
             std::size_t backlogCapacity = Backlog::defaultCapacity);
    ~LiveFeed() override;

    Abilities abilities() const override
    {
        return {.live = true, .steering = true, .processList = true, .launching = true};
    }
    void start() override;
    /// Asks for a frame within a second, however long the interval.
    void hurry() { loop_.hurry(); }
    void mark(const QString& label, Event::Kind kind) override { loop_.mark(label.toStdString(), kind); }

private:
    void steer(const Settings& settings) override;
    void sample(Nanoseconds initialInterval);

    std::unique_ptr<Sampler> sampler_;
    SamplingLoop loop_;
};

} // namespace loadline::ui
