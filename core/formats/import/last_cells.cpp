#include "core/formats/import/last_cells.h"

#include "core/formats/import/numbers.h"
#include "core/model/text.h"

#include <algorithm>
#include <span>

namespace loadline::importing {
namespace {

constexpr std::size_t maxKeptCellSize = 256;

bool startsLikeNumber(std::string_view cell)
{
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    return !cell.empty() && isDigit(cell.front());
}

std::size_t digitsAfterMark(std::string_view number)
{
    const auto mark = number.find_last_of(".,");
    return mark == std::string_view::npos ? 0 : number.size() - mark - 1;
}

} // namespace

void LastCells::add(std::string_view cell)
{
    if (!cell.empty()) {
        cells_.at(count_++ % cells_.size()) = cell.substr(0, maxKeptCellSize);
    }
}

Ending LastCells::judge(std::string_view cell, std::optional<double> maximum) const
{
    const auto recent = std::span(cells_).first(std::min(count_, cells_.size()));
    const auto continues = [cell](std::string_view other) {
        return other.size() > cell.size() && other.starts_with(cell);
    };
    if (std::ranges::any_of(recent, continues)) {
        return Ending::Cut;
    }
    if (cell.ends_with('.') || cell.ends_with(',')) {
        return startsLikeNumber(cell) ? Ending::Cut : Ending::Whole;
    }
    if (!startsLikeNumber(cell) || !isDigit(cell.back()) || std::ranges::count(recent, cell) > 0) {
        return Ending::Whole;
    }
    std::size_t maxSize = 0;
    std::size_t maxDecimals = 0;
    for (const std::string& other : recent) {
        if (startsLikeNumber(other)) {
            if (!isDigit(other.back())) {
                return Ending::Cut; // The unit is missing.
            }
            maxSize = std::max(maxSize, other.size());
            maxDecimals = std::max(maxDecimals, digitsAfterMark(other));
        }
    }
    if (maxDecimals > 0) {
        return digitsAfterMark(cell) >= maxDecimals ? Ending::Whole : Ending::Cut;
    }
    const bool noRoomForDigit = cell == "0" || (maximum && parseNumber<double>(cell).value_or(0) * 10 > *maximum);
    return noRoomForDigit ? Ending::Whole : maxSize > 0 && cell.size() >= maxSize ? Ending::Unsure : Ending::Cut;
}

} // namespace loadline::importing
