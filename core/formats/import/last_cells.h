#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loadline::importing {

enum class Ending : std::uint8_t { Whole, Unsure, Cut };

/// The last cells of a table's recent rows, which tell whether the file ends after its very last cell or within it.
class LastCells {
public:
    void add(std::string_view cell);
    /// `maximum` is the most that the column can hold.
    Ending judge(std::string_view cell, std::optional<double> maximum) const;

private:
    std::array<std::string, 32> cells_; ///< Enough for two polls of 16 GPUs.
    std::size_t count_ = 0;
};

} // namespace loadline::importing
