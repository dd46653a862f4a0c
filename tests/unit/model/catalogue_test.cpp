#include "core/model/metric.h"
#include "core/platform/files/files.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

namespace loadline {
namespace {

template <char last>
constexpr char idEndingIn[] = {'g', 'p', 'u', '.', 'f', 'a', last, '\0'};

template <char last>
constexpr bool compiles =
    requires { typename std::integral_constant<std::size_t, MetricId(idEndingIn<last>).index()>; };

static_assert(compiles<'n'> && !compiles<'m'>);
static_assert(!std::is_constructible_v<MetricId, std::string_view>);

TEST(Catalogue, IdsAreUniqueAndEachTrackHasOneUnit)
{
    std::map<const Track*, Unit> units;
    for (const Metric& each : allMetrics()) {
        EXPECT_EQ(findMetric(each.id.text()), &each) << each.id.text();
        EXPECT_EQ(&metric(each.id), &each) << each.id.text();
        if (each.track != nullptr) {
            EXPECT_EQ(std::ranges::count(allTracks(), each.track->id, &Track::id), 1) << each.id.text();
            EXPECT_EQ(units.emplace(each.track, each.unit).first->second, each.unit) << each.id.text();
        }
    }
}

TEST(Catalogue, ALimitIsInTheUnitOfWhatItBoundsAndAnExactTotalIsOfTheSameScope)
{
    for (const Metric& each : allMetrics()) {
        if (each.limit) {
            EXPECT_EQ(metric(*each.limit).unit, each.unit) << each.id.text();
        }
        if (each.total) {
            EXPECT_EQ(metric(*each.total).kind, Metric::Kind::Total) << each.id.text();
            EXPECT_EQ(metric(*each.total).scope, each.scope) << each.id.text();
        }
    }
}

TEST(Catalogue, TheManualListsEveryMetric)
{
    const std::string page = FileRoot(LOADLINE_SOURCE_DIR).read("/docs/metrics.md").valueOr("");
    for (const Metric& each : allMetrics()) {
        EXPECT_NE(page.find(fmt::format("| `{}` | {} |", each.id.text(), symbolOf(each.unit))), std::string::npos)
            << each.id.text();
    }
}

} // namespace
} // namespace loadline
