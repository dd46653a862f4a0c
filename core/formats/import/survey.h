#pragma once

#include "core/formats/import/layout.h"

namespace loadline::importing {

/// Looks for a header in the first lines, with each separator. `columns`, an nvidia-smi field list, stands in for one
/// that is missing or of the user's own. Throws BadRow, at notes.line(), for a log that needs `columns`; none for any
/// other text.
std::optional<Table> findTable(ByteSource& bytes, std::uint64_t size, std::string_view columns, Notes& notes);

/// Throws BadRow for the header of other columns. A column of remarks that someone added may hold anything.
bool repeatsHeader(const Row& row, const Table& table);

/// Finds a table's decimal mark and date order in its rows.
class Survey {
public:
    explicit Survey(Table& table);

    /// False once more rows would show nothing new.
    bool add(const Row& row);
    void finish();

private:
    void findDateOrder(std::string_view time);

    Table& table_;
    std::optional<std::size_t> host_;
    std::string firstHost_;
    std::optional<std::size_t> time_;
    std::optional<std::size_t> elapsed_;
    std::vector<std::size_t> numbers_;
    bool orderMatters_;
    std::string previousTime_;
    DateOrder midnightOrder_ = DateOrder::Unknown;
    bool sawComma_ = false;
    std::optional<char> elapsedMark_;
};

} // namespace loadline::importing
