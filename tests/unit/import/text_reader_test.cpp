#include "core/formats/import/text/text_reader.h"

#include <gtest/gtest.h>

namespace loadline::importing {
namespace {

using namespace std::string_literals;

/// Gives few bytes a read, as a network file system may.
class ShortReads final : public ByteSource {
public:
    explicit ShortReads(std::string bytes) : bytes_(std::move(bytes)) {}

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        return bytes_.copy(buffer.data(), std::min<std::size_t>(buffer.size(), 1001), offset);
    }
    std::optional<std::uint64_t> size() const override { return bytes_.size(); }

private:
    std::string bytes_;
};

std::string decoded(std::string bytes)
{
    ShortReads source(std::move(bytes));
    TextReader reader(source, *source.size());
    std::string text;
    for (auto piece = reader.nextPiece(); !piece.empty(); piece = reader.nextPiece()) {
        text += piece;
    }
    EXPECT_EQ(reader.progress(), 1);
    return text;
}

std::vector<std::string> describedLines(std::string bytes)
{
    ShortReads source(std::move(bytes));
    TextReader reader(source, *source.size());
    std::vector<std::string> lines;
    for (Line line; reader.nextLine(line);) {
        lines.push_back(std::to_string(line.number) + " " + line.text + (line.terminated ? "" : " (open)") +
                        (line.legacyEncoding ? " (legacy)" : ""));
    }
    return lines;
}

std::string utf16Bytes(std::u16string_view text, bool bigEndian)
{
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += static_cast<char>(bigEndian ? unit >> 8 : unit);
        bytes += static_cast<char>(bigEndian ? unit : unit >> 8);
    }
    return bytes;
}

TEST(TextReader, Utf16IsReadWithOrWithoutAMarkAndAcrossPieces)
{
    // 5 units a round, so that a surrogate pair comes to lie across a power of two.
    std::u16string text = u"ab";
    std::string expected = "ab";
    for (int round = 0; round < 40'000; ++round) {
        text += u"é日🙂\n";
        expected += "é日🙂\n";
    }
    for (const bool bigEndian : {false, true}) {
        EXPECT_TRUE(decoded(utf16Bytes(text, bigEndian)) == expected);
        EXPECT_TRUE(decoded(utf16Bytes(u"\uFEFF" + text, bigEndian)) == expected);
    }
}

TEST(TextReader, BrokenUtf16KeepsTheRest)
{
    EXPECT_EQ(decoded(utf16Bytes(u"ab\xDC00!", false)), "ab\uFFFD!");
    EXPECT_EQ(decoded(utf16Bytes(u"ab\xD83D", false)), "ab\uFFFD");
    EXPECT_EQ(decoded(utf16Bytes(u"abc", false) + "d"), "abc");
}

TEST(TextReader, ShortFilesAreWhole)
{
    for (const char* text : {"", "a", "ab", "abcd", "abcde"}) {
        EXPECT_EQ(decoded(text), text);
    }
    EXPECT_EQ(decoded("\xEF\xBB\xBF!"), "!");
}

TEST(TextReader, LinesSurviveWhateverAJobPrints)
{
    const std::string endless(3 * TextReader::maxLineSize, 'x');
    const std::vector<std::string> expected{"1 first",
                                            "2 10%",
                                            "2 20%",
                                            "3 ",
                                            "4 €5 é\uFFFD (legacy)",
                                            "5 " + endless.substr(0, TextReader::maxLineSize),
                                            "6 é",
                                            "7 last (open)"};
    EXPECT_EQ(describedLines("first\r\n10%\r20%\n\n\x80"s + "5 \xE9\x81\n" + endless + "\n\xEF\xBB\xBFé\n\0\0la\0st"s),
              expected);
}

} // namespace
} // namespace loadline::importing
