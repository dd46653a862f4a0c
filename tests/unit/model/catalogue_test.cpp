#include "core/model/foreign_metrics.h"
#include "core/model/metric.h"
#include "core/platform/files/files.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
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

const Metric* describedInANewFile(const MetricDescription& description)
{
    ForeignMetrics file;
    file.describe(description);
    return file.find(description.id);
}

TEST(ForeignMetrics, FilesShareAMetricOnlyIfTheyAgreeAboutItsUnit)
{
    const Metric* volts = describedInANewFile({.id = "rail.voltage", .unit = "V"});
    const Metric* millivolts = describedInANewFile({.id = "rail.voltage", .unit = "mV"});
    EXPECT_EQ(describedInANewFile({.id = "rail.voltage", .label = "reworded", .unit = "V"}), volts);
    EXPECT_NE(volts->id, millivolts->id);
    EXPECT_EQ(symbolOf(millivolts->unit), "mV");
    EXPECT_EQ(findMetric("rail.voltage"), nullptr);
    EXPECT_EQ(ForeignMetrics().find("rail.voltage"), nullptr);
}

/// They are never forgotten, so this needs a process of its own.
TEST(ForeignMetricsDeathTest, AllFilesTogetherBringInABoundedNumber)
{
    const auto fillUp = [] {
        const Metric* first = describedInANewFile({.id = "flood.first", .unit = "1"});
        std::size_t count = 0;
        for (std::size_t file = 0; file < 2500; ++file) {
            count += describedInANewFile({.id = "flood." + std::to_string(file), .unit = "1"}) != nullptr ? 1 : 0;
        }
        std::_Exit(
            count > 1500 && count < 2000 && describedInANewFile({.id = "flood.first", .unit = "1"}) == first ? 0 : 1);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(fillUp(), testing::ExitedWithCode(0), "");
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
