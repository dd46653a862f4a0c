#include "core/formats/prometheus/targets.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

using namespace loadline;
using namespace loadline::prometheus;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

constexpr Instant noon{1'772'366'400s};
constexpr Windows hour{noon, 1s, 3600};

std::string matrix(const std::string& series)
{
    return R"({"status":"success","data":{"resultType":"matrix","result":[)" + series + "]}}";
}

Fetch answering(int status, const std::string& body)
{
    return [status, body](const RangeQuery&) { return HttpReply{status, body}; };
}

std::string host(const std::string& name, const std::string& instance, const std::string& job = "gpu")
{
    return fmt::format(R"({{"metric":{{"nodename":"{}","instance":"{}","job":"{}"}},"values":[[1772370000,"1"]]}})",
                       name, instance, job);
}

std::vector<std::string> namesOf(const std::vector<Target>& targets)
{
    std::vector<std::string> names(targets.size());
    std::ranges::transform(targets, names.begin(), [](const Target& target) { return target.recording.host; });
    return names;
}

TEST(PrometheusReply, ReadsLabelsTimesAndEveryKindOfValue)
{
    const auto reply = parseReply(R"({"warnings":["partial"],"infos":[{"new":[1]}],"data":{"result":[
        {"values":[[1435781430.781,"1e-3"],[1435781445,"NaN"],[1435781460,"+Inf"]],"metric":{"a":"x\"\n"}}],
        "resultType":"matrix"},"status":"success"})");
    ASSERT_TRUE(reply && reply->succeeded);
    EXPECT_THAT(reply->warnings, ElementsAre("partial"));
    const ReplySeries& series = reply->series.at(0);
    EXPECT_EQ(series.label("a"), "x\"\n");
    EXPECT_EQ(series.points.at(0).time, Instant(1'435'781'430'781ms));
    EXPECT_EQ(series.points.at(0).value, 0.001);
    EXPECT_TRUE(std::isnan(series.points.at(1).value));
    EXPECT_TRUE(std::isinf(series.points.at(2).value));
}

TEST(PrometheusReply, RefusesAnyOtherShape)
{
    for (const char* points : {"[1]", "[1,2]", R"(["1","2"])", R"([1,"2","3"])", R"([1,"two"])", R"([1e99,"2"])",
                               R"([-1,"2"])", "1", "[[]]", "{}"}) {
        EXPECT_FALSE(parseReply(matrix(fmt::format(R"({{"values":[{}]}})", points)))) << points;
    }
    EXPECT_FALSE(parseReply(matrix(R"({"metric":{"a":1},"values":[[1,"1"]]})")));
    EXPECT_FALSE(parseReply(R"({"status":"success","data":{"resultType":"vector","result":[]}})"));
    EXPECT_FALSE(parseReply(matrix(host("a", "b")).substr(0, 90)));
    EXPECT_FALSE(parseReply(std::string(1'000'000, '[')));
    EXPECT_FALSE(parseReply(""));
}

TEST(PrometheusWindows, CoverTheRangeWithUpToTenThousandSteps)
{
    const auto stepFor = [](auto length) { return Windows::covering(noon - length, noon, std::nullopt).step; };
    EXPECT_EQ(stepFor(1h), 1s);
    EXPECT_EQ(stepFor(10'000s), 1s);
    EXPECT_EQ(stepFor(24h), 9s);
    const Windows chosen = Windows::covering(noon - 100s, noon, 15s);
    EXPECT_EQ(chosen.count, 7);
    EXPECT_EQ(chosen.end(), noon);
    EXPECT_THROW(Windows::covering(noon, noon, std::nullopt), UsageError);
    EXPECT_THROW(Windows::covering(noon - 24h, noon, 10ms), UsageError);
}

TEST(PrometheusWindows, LieWhereACachingFrontEndWouldMoveThem)
{
    const Windows windows = Windows::covering(noon - 100'123ms, noon + 7ms, 15s);
    EXPECT_EQ(windows.start, noon - 105s);
    EXPECT_EQ(windows.end(), noon + 15s);
    const auto aligned = [](const RangeQuery& query) {
        EXPECT_THAT(query, testing::FieldsAre(HasSubstr("[120000ms]"), "1772366415.000", "1772366415.000", "15000ms"));
        return HttpReply{200, matrix(host("a", "a:1"))};
    };
    EXPECT_THAT(namesOf(findTargets(aligned, windows)), ElementsAre("a"));
}

TEST(PrometheusQuerier, AsksForLessUntilTheServerAgrees)
{
    std::vector<std::string> ends;
    Querier querier([&](const RangeQuery& query) {
        ends.push_back(query.end);
        EXPECT_EQ(query.start, "1772366401.000");
        return ends.size() < 3 ? HttpReply{422, R"({"status":"error","error":"query processing would load too many )"
                                                R"(samples into memory in query execution"})"}
                               : HttpReply{200, matrix("")};
    });
    EXPECT_EQ(querier.ask("up", {noon, 1s, 20'000}).windows.count, 688);
    EXPECT_THAT(ends, ElementsAre("1772377400.000", "1772369150.000", "1772367088.000"));
}

TEST(PrometheusQuerier, NamesWhatWentWrong)
{
    const auto expect = [](int status, const std::string& body, const char* words) {
        EXPECT_THAT([&] { findTargets(answering(status, body), hour); }, ThrowsMessage<Failure>(HasSubstr(words)));
    };
    expect(200, matrix(""), "no loadline_host_info in that time range");
    expect(200, "<html>Sign in</html>", "not that of Prometheus's query API");
    expect(401, "", "bearer token");
    expect(404, "404 page not found", "no query API at this address");
    expect(503, "Service \x1b[2JUnavailable\n", "HTTP 503: Service \\x1b[2JUnavailable");
    expect(400, R"({"status":"error","errorType":"bad_data","error":"parse error"})", "(HTTP 400): parse error");
    expect(422, R"({"status":"error","error":"too many samples"})", "too many samples");
}

TEST(PrometheusTargets, GoByTheirNodeAndAreToldApartIfTheyShareIt)
{
    const std::string hosts = fmt::format("{},{},{},{},{},{}", host("b", "b:1"), host("a", "a:1"), host("a", "a:1"),
                                          host("b", "b:2"), host("c", "c:1"), host("c", "c:1", "other"));
    const auto targets = findTargets(answering(200, matrix(hosts)), hour);
    EXPECT_THAT(namesOf(targets), ElementsAre("a", "b (b:1)", "b (b:2)", "c (gpu c:1)", "c (other c:1)"));
    EXPECT_EQ(targets[0].recording.start, noon);
    EXPECT_THAT(namesOf(chooseTargets(targets, {"b", "[a]"})), ElementsAre("a", "b (b:1)", "b (b:2)"));
    EXPECT_THAT(namesOf(chooseTargets(targets, {"b:2"})), ElementsAre("b (b:2)"));
    EXPECT_THAT([&] { chooseTargets(targets, {"a", "z*"}); },
                ThrowsMessage<Failure>(HasSubstr("no host matches 'z*' in that time range. There are samples of a,")));
    EXPECT_THAT([&] { chooseTargets(std::vector(65, targets[0]), {}); },
                ThrowsMessage<Failure>(HasSubstr("65 hosts are more than the limit of 64")));
}

TEST(PrometheusTargets, LabelsStayDataInAQuery)
{
    const Target target{.job = "a\\", .instance = "\"} or up{x=\"\n"};
    EXPECT_EQ(target.selector("m=\"1\""), R"({m="1",job="a\x5c",instance="\x22} or up{x=\x22\x0a"})");
}

} // namespace
