#include "core/formats/import/series_ids.h"

#include <gtest/gtest.h>

namespace loadline::importing {
namespace {

/// The most series that are remembered at one time in a build of 60,000 steps, of which 10 start at each tick.
std::size_t peakOfBuild(Nanoseconds interval, bool withExits)
{
    SeriesIds ids;
    std::size_t remembered = 0;
    std::size_t peak = 0;
    SeriesId next = 0;
    const Metric* cpu = &metric("process.cpu");
    const auto add = [&](Pid step, Entry entry) {
        const Record record{.time = step / 10 * interval, .entries = {std::move(entry)}};
        remembered -= ids.begin(record).size();
        const SeriesId id = ids.idOf(record.entries.front());
        next += id == next ? 1 : 0;
        peak = std::max(peak, remembered += id + 1 == next ? 1 : 0);
        return id;
    };
    for (Pid step = 0; step < 60'000; ++step) {
        if (step % 10 == 0) {
            EXPECT_EQ(add(step, {.metric = cpu, .subject = {.process = {1}}}), 0U);
        }
        const Subject subject{.process = {step + 2}};
        add(step, {.metric = cpu, .subject = subject});
        if (withExits) {
            add(step, {.subject = subject, .kind = Event::Kind::Exit});
        }
    }
    return peak;
}

TEST(SeriesIds, TasksThatHaveExitedAreForgotten)
{
    EXPECT_LT(peakOfBuild(std::chrono::milliseconds(1), true), 17'000U);
}

TEST(SeriesIds, WithoutExitsTasksThatAreLongSilentAreForgotten)
{
    EXPECT_LT(peakOfBuild(std::chrono::seconds(1), false), 17'000U);
}

} // namespace
} // namespace loadline::importing
