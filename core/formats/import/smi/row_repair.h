#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace loadline::importing {

/// Restores the rows of nvidia-smi's tables that a job's output has landed in. nvidia-smi writes to a file or pipe in
/// blocks of 4 KiB, so that can happen at any byte.
class RowRepair {
public:
    struct Repaired {
        std::string row;
        std::size_t firstPiece = 0; ///< The one that the row starts in.
    };

    /// All rows have this many bytes; 0 until it is known.
    std::size_t width() const { return width_; }
    void setWidth(std::size_t width);
    /// `row` is whole, and width() long.
    void remember(std::string_view row);
    /// The row that starts in one of `pieces` and ends at the last bar of the last, if there is only one way to cut
    /// text out of them that leaves an earlier row with other figures.
    std::optional<Repaired> repair(const std::vector<std::string>& pieces);

private:
    std::size_t width_ = 0;
    std::string recent_; ///< Rows, end to end. Most logs never need their patterns.
    std::unordered_set<std::string> patterns_;
};

} // namespace loadline::importing
