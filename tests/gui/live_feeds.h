#pragma once

#include "tests/gui/timeout.h"
#include "ui/feeds/live_feed.h"

namespace loadline::test {

/// A feed of this machine that has been started.
inline std::unique_ptr<ui::LiveFeed> startLiveFeed(const Settings& settings,
                                                   const KeptRecordings& store = KeptRecordings::ofUser(),
                                                   std::size_t backlogCapacity = ui::Backlog::defaultCapacity)
{
    auto sampler = std::make_unique<Sampler>(Machine{FileRoot()}, settings);
    sampler->start(std::chrono::seconds(1));
    auto feed = std::make_unique<ui::LiveFeed>(std::move(sampler), settings, store, backlogCapacity);
    feed->start();
    return feed;
}

} // namespace loadline::test
