#pragma once

#include "core/formats/import/layout.h"

namespace loadline::importing {

/// What is known of a log of nvidia-smi that is not the CSV of a query.
struct SmiLog {
    std::string header;                       ///< The first of dmon or pmon; empty for a log of tables.
    bool labelled = false;                    ///< Lines start with their host or task, as after pdsh or `srun --label`.
    DateOrder dateOrder = DateOrder::Unknown; ///< Of the times that a script has added.
    bool sparse = false;                      ///< Only a table or two, as many jobs print whatever else they log.
    std::size_t otherKindAt = 0; ///< The first line of dmon or pmon among tables, or the reverse; 0 if none.
};

/// None if the start of the text has neither. `columns` can stand in for the header of dmon or pmon. Throws BadRow.
std::optional<SmiLog> findSmiLog(ByteSource& bytes, std::uint64_t size, std::string_view columns);

/// Each label of a labelled log is a host. With `only`, other hosts are passed over. The other arguments must outlive
/// the result.
std::unique_ptr<RecordSource> readSmiLog(ByteSource& bytes, std::uint64_t size, const SmiLog& log, Notes& notes,
                                         std::optional<std::string> only);

} // namespace loadline::importing
