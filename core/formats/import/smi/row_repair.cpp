#include "core/formats/import/smi/row_repair.h"

#include "core/formats/import/text/numbers.h"

#include <algorithm>

namespace loadline::importing {
namespace {

constexpr std::size_t maxRememberedRows = 2048;
constexpr std::size_t maxBarsBeforeRow = 3; ///< Of a prefix and a progress bar.

/// Blanks the numbers that have a unit: MiB, W, C or %. Ids and indexes have none, and no figure has a leading zero.
void blankFigures(std::string& row)
{
    for (auto first = row.begin(); (first = std::find_if(first, row.end(), isDigit)) != row.end();) {
        const auto last = std::find_if_not(first, row.end(), isDigit);
        const bool hasUnit = last != row.end() && (*last == 'M' || *last == 'W' || *last == 'C' || *last == '%');
        if (hasUnit && (*first != '0' || last - first == 1)) {
            std::fill(first, last, ' ');
        }
        first = last;
    }
}

} // namespace

void RowRepair::setWidth(std::size_t width)
{
    if (width != width_) {
        *this = {};
        width_ = width;
    }
}

void RowRepair::remember(std::string_view row)
{
    if (recent_.size() >= maxRememberedRows * width_) {
        recent_.erase(0, maxRememberedRows / 2 * width_);
    }
    recent_ += row;
}

std::optional<RowRepair::Repaired> RowRepair::repair(const std::vector<std::string>& pieces)
{
    if (patterns_.size() > maxRememberedRows && recent_.size() >= maxRememberedRows / 64 * width_) {
        patterns_.clear();
    }
    std::string pattern;
    for (std::size_t at = 0; at < recent_.size(); at += width_) {
        blankFigures(pattern.assign(recent_, at, width_));
        patterns_.insert(pattern);
    }
    recent_.clear();

    const std::string_view tail = std::string_view(pieces.back()).substr(0, pieces.back().rfind('|') + 1);
    std::optional<Repaired> repaired;
    std::string row;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        std::string_view head = pieces[piece];
        for (std::size_t bar = 0; bar <= maxBarsBeforeRow && head.find('|') != std::string_view::npos; ++bar) {
            head.remove_prefix(head.find('|'));
            // Within one line, the two parts of the row cannot overlap.
            const std::size_t longest = piece + 1 == pieces.size() && head.size() < width_ ? 0 : head.size();
            for (std::size_t cut = width_ - std::min(tail.size(), width_ - 1); cut < width_ && cut <= longest; ++cut) {
                row.assign(head.substr(0, cut)).append(tail.substr(tail.size() - (width_ - cut)));
                blankFigures(pattern = row);
                if (!patterns_.contains(pattern)) {
                    continue;
                }
                if (repaired && repaired->row != row) {
                    return std::nullopt;
                }
                // A bar alone could be any line's.
                repaired = Repaired{row, repaired && cut == 1 ? repaired->firstPiece : piece};
            }
            head.remove_prefix(1);
        }
    }
    return repaired;
}

} // namespace loadline::importing
