#include "ui/feeds/live_feed.h"

#include <thread>

namespace loadline::ui {

LiveFeed::LiveFeed(std::unique_ptr<Sampler> sampler, const Settings& settings, const KeptRecordings& store,
                   std::size_t backlogCapacity)
    : SpooledFeed(sampler->recording(), settings, store, backlogCapacity), sampler_(std::move(sampler))
{
    sampler_->apply(settings);
    begin(recording());
}

LiveFeed::~LiveFeed()
{
    loop_.stop();
    joinWorker();
}

void LiveFeed::start()
{
    startWorker("sampler", [this, interval = settings().interval] { sample(interval); });
}

void LiveFeed::steer(const Settings& settings)
{
    loop_.apply(settings);
}

void LiveFeed::sample(Nanoseconds initialInterval)
{
    // An early first frame spares the user an empty window for the whole of a long interval.
    if (initialInterval > std::chrono::seconds(1)) {
        std::this_thread::sleep_for(defaultInterval);
        take(sampler_->tick());
    }
    loop_.run(*sampler_, {[this](const FramePtr& frame) { take(frame); },
                          [this](ProcessListChanges changes) { take(std::move(changes)); }});
}

} // namespace loadline::ui
