#include "ui/widgets/terminal_text.h"

#include "core/model/control_characters.h"

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr char32_t escape = 0x1b;
constexpr std::size_t tabWidth = 8;
/// How far up a program can go to redraw its progress bars.
constexpr std::ptrdiff_t screenLines = 64;

} // namespace

TerminalText::Change TerminalText::write(QByteArrayView bytes)
{
    const std::size_t before = lines_.size();
    firstChanged_ = row_;
    for (const char32_t character : QString(decoder_(bytes)).toStdU32String()) {
        take(character);
    }
    Change change{.replaced = static_cast<int>(before - firstChanged_)};
    for (std::size_t row = firstChanged_; row < lines_.size(); ++row) {
        change.lines << QString::fromStdU32String(lines_[row]);
    }
    const auto forgotten =
        std::clamp<std::ptrdiff_t>(std::ssize(lines_) - screenLines, 0, static_cast<std::ptrdiff_t>(row_));
    lines_.erase(lines_.begin(), lines_.begin() + forgotten);
    row_ -= static_cast<std::size_t>(forgotten);
    return change;
}

// The syntax of the sequences is that of ECMA-48.
void TerminalText::take(char32_t character)
{
    if (character == escape) {
        state_ = State::Escape;
    } else if (state_ == State::Text || character == U'\n') { // A broken sequence costs one line at most.
        state_ = State::Text;
        takeText(character);
    } else if (state_ == State::String) {
        state_ = character == U'\a' ? State::Text : State::String;
    } else if (state_ == State::Escape) {
        parameter_ = 0;
        if (character == U'[') {
            state_ = State::Sequence;
        } else if (std::u32string_view(U"]PX^_").find(character) != std::u32string_view::npos) {
            state_ = State::String;
        } else if (character >= U'0') {
            state_ = State::Text;
        }
    } else if (character >= U'0' && character <= U'9') {
        parameter_ = std::min(parameter_ * 10 + (character - U'0'), columns);
    } else if (character >= U'@') {
        state_ = State::Text;
        obey(character);
    }
}

void TerminalText::takeText(char32_t character)
{
    if (character == U'\n') {
        moveTo(row_ + 1);
        column_ = 0;
    } else if (character == U'\r') {
        column_ = 0;
    } else if (character == U'\b') {
        column_ -= std::min<std::size_t>(column_, 1);
    } else if (character == U'\t') {
        column_ += tabWidth - column_ % tabWidth;
    } else if (const auto kind = QChar::category(character);
               !isControlCharacter(character) || kind == QChar::Separator_Paragraph || kind == QChar::Separator_Line) {
        if (column_ >= columns) {
            moveTo(row_ + 1);
            column_ = 0;
        }
        // A QTextDocument would start a new block at these.
        const bool breaks = isControlCharacter(character) || QChar::isNonCharacter(character);
        std::u32string& line = lines_[row_];
        line.resize(std::max(line.size(), column_ + 1), U' ');
        line[column_++] = breaks ? U' ' : character;
    }
}

void TerminalText::obey(char32_t command)
{
    const std::size_t count = std::max<std::size_t>(parameter_, 1);
    std::u32string& line = lines_[row_];
    switch (command) {
    case U'F':
        column_ = 0;
        [[fallthrough]];
    case U'A':
        moveTo(row_ - std::min(row_, count));
        break;
    case U'B':
        moveTo(std::min(row_ + count, lines_.size() - 1));
        break;
    case U'C':
        column_ = std::min(column_ + count, columns);
        break;
    case U'D':
        column_ -= std::min(column_, count);
        break;
    case U'G':
        column_ = count - 1;
        break;
    case U'K':
        if (parameter_ == 1) {
            std::fill_n(line.begin(), std::min(column_ + 1, line.size()), U' ');
        } else {
            line.resize(parameter_ == 0 ? std::min(column_, line.size()) : 0);
        }
        break;
    default:
        break;
    }
}

void TerminalText::moveTo(std::size_t row)
{
    row_ = row;
    lines_.resize(std::max(lines_.size(), row + 1));
    firstChanged_ = std::min(firstChanged_, row);
}

} // namespace loadline::ui
