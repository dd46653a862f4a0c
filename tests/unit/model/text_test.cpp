#include "core/model/text.h"
#include "core/model/units.h"

#include <gtest/gtest.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

// The example of maximal subparts in the Unicode Standard, section 3.9.
TEST(Text, ReplacesEachInvalidPieceOnce)
{
    EXPECT_EQ(validUtf8("\x61\xF1\x80\x80\xE1\x80\xC2\x62\x80\x63\x80\xBF\x64"), "a���b�c��d");
    EXPECT_EQ(validUtf8("\xED\xA0\x80"), "�"); // A surrogate.
    EXPECT_EQ(validUtf8("größe 日本 🙂"), "größe 日本 🙂");
}

TEST(Text, PrintableTextCannotSteerATerminal)
{
    EXPECT_EQ(printable("a\nb\x1b[2J\xC2\x9B é"), "a\\nb\\x1b[2J\\u009b é");
}

// Unicode's Bidi_Control property (PropList.txt), and the line and paragraph separators.
TEST(Text, PrintableTextCannotChangeDirectionOrBreakALine)
{
    const std::vector<std::pair<std::string, std::string>> controls{{"\xD8\x9C", "061c"},     {"\xE2\x80\x8E", "200e"},
                                                                    {"\xE2\x80\x8F", "200f"}, {"\xE2\x80\xA8", "2028"},
                                                                    {"\xE2\x80\xA9", "2029"}, {"\xC2\x85", "0085"}};
    for (const auto& [bytes, number] : controls) {
        EXPECT_EQ(printable("a" + bytes + "b"), "a\\u" + number + "b");
    }
    // NOLINTNEXTLINE(misc-misleading-bidirectional)
    EXPECT_EQ(printable("\xE2\x80\xAA\xE2\x80\xAB\xE2\x80\xAC\xE2\x80\xAD\xE2\x80\xAE"),
              "\\u202a\\u202b\\u202c\\u202d\\u202e");
    // NOLINTNEXTLINE(misc-misleading-bidirectional)
    EXPECT_EQ(printable("\xE2\x81\xA6\xE2\x81\xA7\xE2\x81\xA8\xE2\x81\xA9"), "\\u2066\\u2067\\u2068\\u2069");
}

TEST(Text, PrintableTextKeepsEveryScriptAndJoinedEmoji)
{
    for (const char* name : {"訓練 größe", "👩\u200D🔬❤\uFE0F", "אימון.py", "می\u200Cرود.sh"}) {
        EXPECT_EQ(printable(name), name);
    }
}

TEST(Text, ARightToLeftNameIsClosedOnceBeforeTheFiguresAfterIt)
{
    const std::string mark = "\xE2\x80\x8E";
    EXPECT_EQ(printable("שלב 3"), "שלב 3" + mark);
    EXPECT_EQ(printable(printable("تدريب") + " 12 34"), "تدريب" + mark + " 12 34");
}

TEST(Text, ANumberMustBeTheWholeText)
{
    EXPECT_EQ(parseNumber<int>(" 42\n"), 42);
    EXPECT_EQ(parseNumber<int>("ff", 16), 255);
    EXPECT_FALSE(parseNumber<int>("42x"));
    EXPECT_FALSE(parseNumber<int>(""));
    EXPECT_FALSE(parseNumber<int>("99999999999"));
}

TEST(Units, DurationsAreReadInEveryDocumentedSpelling)
{
    EXPECT_EQ(parseDuration("100ms"), 100ms);
    EXPECT_EQ(parseDuration("2s"), 2s);
    EXPECT_EQ(parseDuration("5m"), 5min);
    EXPECT_EQ(parseDuration("1h"), 1h);
    EXPECT_EQ(parseDuration("0.25"), 250ms);
    for (const char* bad : {"", "ms", "-1s", "nan", "inf", "1,5", "1d", "99999999999h"}) {
        EXPECT_FALSE(parseDuration(bad)) << bad;
    }
}

TEST(Units, SizesGoBy1024AndBandwidthsBy1000)
{
    EXPECT_EQ(formatValue(85899345920, Unit::Bytes), "80 GiB");
    EXPECT_EQ(formatValue(142.4e9, Unit::BytesPerSecond), "142 GB/s");
    EXPECT_EQ(formatValue(26.6, Unit::PerSecond), "26.6 /s");
    EXPECT_EQ(formatValue(3.2e9, Unit::PerSecond), "3.2 G/s");
    EXPECT_EQ(formatValue(-209.49, Unit::One), "-209");
    EXPECT_EQ(formatValue(100, Unit::Percent), "100 %");
    EXPECT_EQ(formatValue(-5e9, Unit::Bytes), "-4.66 GiB");
    EXPECT_EQ(formatValue(0.00471, Unit::Watts), "0.00471 W");
    EXPECT_EQ(formatValue(3.12e14, Unit::One), "3.12e+14");
    EXPECT_EQ(formatValue(3e-6, Unit::Seconds), "3 µs");
    EXPECT_EQ(formatValue(-0.002, Unit::Seconds), "-2 ms");
    EXPECT_EQ(formatValue(2e16, Unit::Seconds), "2e+16 s");
    EXPECT_EQ(formatDuration(250ms), "250 ms");
    EXPECT_EQ(formatDuration(90min), "1 h 30 min");
}

} // namespace
} // namespace loadline
