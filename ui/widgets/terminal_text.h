#pragma once

#include <QStringDecoder>
#include <QStringList>

#include <string>
#include <vector>

namespace loadline::ui {

/// Turns a program's output into the lines that a terminal would show, without their colours. It knows the controls
/// that progress bars use, drops all others, and remembers only the last few lines.
class TerminalText {
public:
    static constexpr std::size_t columns = 1000; ///< A longer line goes on in the next.

    /// `lines` take the place of the last `replaced` lines. Before the first change there is one, which is empty.
    struct Change {
        int replaced = 0;
        QStringList lines;
    };

    /// `bytes` are UTF-8, and may end in the middle of a character or of a control sequence.
    Change write(QByteArrayView bytes);

private:
    enum class State : std::uint8_t { Text, Escape, Sequence, String };

    void take(char32_t character);
    void takeText(char32_t character);
    void obey(char32_t command);
    void moveTo(std::size_t row);

    QStringDecoder decoder_{QStringDecoder::Utf8};
    State state_ = State::Text;
    std::size_t parameter_ = 0;
    std::vector<std::u32string> lines_{1};
    std::size_t row_ = 0;
    std::size_t column_ = 0;
    std::size_t firstChanged_ = 0;
};

} // namespace loadline::ui
