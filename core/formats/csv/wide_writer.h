#pragma once

#include "core/formats/hosts_sink.h"
#include "core/formats/series_index.h"

namespace loadline {

/// What is written, and so what is read back: the columns, and the bytes of the header or of a row.
inline constexpr std::size_t maxWideColumns = 4'000'000;
inline constexpr std::size_t maxWideRowSize = std::size_t{512} << 20;

/// Writes the wide CSV of docs/import-export.md, with a column for each series that a host's `columns` have numbered so
/// far. `output` must outlive the writer. Throws Failure for a header that is past the limits.
std::unique_ptr<HostsSink> makeWideWriter(const std::vector<Recording>& hosts, ByteSink& output,
                                          std::vector<SeriesIndex> columns, bool semicolons);

} // namespace loadline
