#include "core/model/metric.h"
#include "core/platform/files/files.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

namespace loadline {
namespace {

TEST(Catalogue, IdsAreUniqueAndEachTrackHasOneUnit)
{
    std::map<std::string_view, std::string_view> units;
    for (const Metric& each : allMetrics()) {
        EXPECT_EQ(findMetric(each.id), &each) << each.id;
        if (!each.track.empty()) {
            EXPECT_EQ(std::ranges::count(allTracks(), each.track, &Track::id), 1) << each.id;
            EXPECT_EQ(units.emplace(each.track, each.unit).first->second, each.unit) << each.id;
        }
    }
}

TEST(Catalogue, TheManualListsEveryMetric)
{
    const std::string page = FileRoot(LOADLINE_SOURCE_DIR).read("/docs/metrics.md").valueOr("");
    for (const Metric& each : allMetrics()) {
        EXPECT_NE(page.find(fmt::format("| `{}` | {} |", each.id, each.unit)), std::string::npos) << each.id;
    }
}

} // namespace
} // namespace loadline
