#pragma once

#include "core/formats/hosts_sink.h"
#include "core/formats/series_index.h"

namespace loadline {

/// Writes the wide CSV of docs/csv.md, with a column for each series that a host's `columns` have numbered so far.
/// `output` must outlive the writer.
std::unique_ptr<HostsSink> makeWideWriter(const std::vector<Recording>& hosts, ByteSink& output,
                                          std::vector<SeriesIndex> columns, bool semicolons);

} // namespace loadline
