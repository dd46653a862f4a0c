#include "core/formats/import/text/times.h"

#include <gtest/gtest.h>

namespace loadline::importing {
namespace {

using namespace std::chrono;

struct Spelling {
    const char* text;
    Nanoseconds afterMidnight;
    Nanoseconds resolution;
    bool zoned = false;
};

TEST(Times, EverySpellingGivesItsInstant)
{
    const WallTime midnight(1'788'220'800s); // date -ud 2026-09-01 +%s
    const Spelling spellings[] = {
        {"2026-09-01", 0h, 24h},
        {"2026-09-01T14:05:09.123456789Z", 14h + 5min + 9s + 123'456'789ns, 1ns, true},
        {"2026-09-01 14:05:09,25+02:00", 12h + 5min + 9s + 250ms, 10ms, true},
        {"2026-09-01 14:05 -0530", 19h + 35min, 1min, true},
        {"2026-09-01T14:05:09+01", 13h + 5min + 9s, 1s, true},
        {"20260901T140509Z", 14h + 5min + 9s, 1s, true},
        {"20260901 14:05:09", 14h + 5min + 9s, 1s},
        {"20260901_1405", 14h + 5min, 1min},
        {" 2026/9/1 4:05:09.250 ", 4h + 5min + 9s + 250ms, 1ms},
        {"2026-08-31 23:59:60", 0h, 1s},
        {"01.09.2026, 14:05", 14h + 5min, 1min},
        {"1. 9. 2026 14:05", 14h + 5min, 1min},
        {"1/9/26 12:05 AM", 5min, 1min},
        {"01-09-2026 12:05:09\u202Fp.m.", 12h + 5min + 9s, 1s},
        {"1 Sep 2026", 0h, 24h},
        {"01-Sept-26 14:05", 14h + 5min, 1min},
        {"01SEP2026 14:05", 14h + 5min, 1min},
        {"2026-Sep-01 14:05", 14h + 5min, 1min},
        {"Tuesday, September 1, 2026 2:05:09 PM", 14h + 5min + 9s, 1s},
        {"Tue, 01 Sep 2026 14:05:09 GMT", 14h + 5min + 9s, 1s, true},
        {"Tue Sep 01 2026 14:05:09 GMT+0200", 12h + 5min + 9s, 1s, true},
        {"Tue 09/01/2026", 0h - days(235), 24h},
        {"Tue Sep  1 14:05:09 2026", 14h + 5min + 9s, 1s},
        {"Tue Sep  1 14:05:09 UTC 2026", 14h + 5min + 9s, 1s, true},
        {"Tue Sep  1 14:05:09 +03 2026", 11h + 5min + 9s, 1s, true},
        {"Tue Sep  1 02:05:09 PM CEST 2026", 14h + 5min + 9s, 1s},
        {"Tue  1 Sep 14:05:09 MSK 2026", 14h + 5min + 9s, 1s},
        {"Tue 01 Sep 2026 10:05:09 AM CET", 10h + 5min + 9s, 1s},
        {"1788220809", 9s, 1s, true},
        {"1788220809.25", 9250ms, 10ms, true},
        {"1788220809250", 9250ms, 1ms, true},
        {"46266,5", 12h, 8640s},
    };
    for (const Spelling& spelling : spellings) {
        SCOPED_TRACE(spelling.text);
        const auto stamp = parseTime(spelling.text, DateOrder::DayFirst);
        ASSERT_TRUE(stamp);
        EXPECT_EQ((stamp->time - midnight).count(), spelling.afterMidnight.count());
        EXPECT_EQ(stamp->resolution.count(), spelling.resolution.count());
        EXPECT_EQ(stamp->zoned, spelling.zoned);
    }
}

TEST(Times, OtherTextIsNoTime)
{
    for (const char* text : {"",
                             "7",
                             "2026",
                             "2026091",
                             "1.2.3",
                             "535.104.05",
                             "23:30.0",
                             "14:05:09",
                             "Sep 1 14:05:09",
                             "Sep 1",
                             "2026-02-30",
                             "2026-13-01",
                             "2026-09-011",
                             "1969-12-31",
                             "9999-01-01",
                             "2026-09-01 24:00",
                             "2026-09-01 14:60",
                             "2026-09-01 14",
                             "2026-09-01 14:05:",
                             "2026-09-01 14:05:61",
                             "2026-09-01 14:05 PM",
                             "2026-09-01 14:05:09+",
                             "2026-09-01 14:05:09-",
                             "2026-09-01 14:05+15:00",
                             "2026-09-01 14:05:09 INFO",
                             "2026-09-01 14:05:09 2026",
                             "Tue Sep  1 14:05:09 2026 done"}) {
        EXPECT_FALSE(parseTime(text, DateOrder::DayFirst)) << text;
        EXPECT_FALSE(parseTime(text, DateOrder::MonthFirst)) << text;
    }
}

TEST(Times, ADateIsNotTakenForTheOneBefore)
{
    const auto day = [](const char* text, DateOrder order = DateOrder::DayFirst) {
        return year_month_day(floor<days>(parseTime(text, order).value().time));
    };
    EXPECT_EQ(day("2026-09-1"), 2026y / 9 / 1);
    EXPECT_EQ(day("2026-09-12"), 2026y / 9 / 12);
    EXPECT_EQ(day("1/9/20"), 2020y / 9 / 1);
    EXPECT_EQ(day("1/9/2026"), 2026y / 9 / 1);
    EXPECT_EQ(day("1/9/2026", DateOrder::MonthFirst), 2026y / 1 / 9);
    EXPECT_EQ(day("Sep 1 14:05:09 2026"), 2026y / 9 / 1);
    EXPECT_EQ(day("Sep 1 14:05:09 2027"), 2027y / 9 / 1);
    EXPECT_EQ(day("Sep 1 2025"), 2025y / 9 / 1);
}

TEST(Times, OnlyADayPastTheTwelfthProvesTheOrder)
{
    EXPECT_EQ(provenDateOrder("13/09/2026"), DateOrder::DayFirst);
    EXPECT_EQ(provenDateOrder("9/13/26 14:05"), DateOrder::MonthFirst);
    for (const char* text : {"01/09/2026", "13.09.2026", "2026/09/13", "Sep 13 2026"}) {
        EXPECT_EQ(provenDateOrder(text), DateOrder::Unknown) << text;
    }
}

} // namespace
} // namespace loadline::importing
