#pragma once

#include "core/formats/hosts_sink.h"

namespace loadline {

/// Writes the Trace Event JSON of docs/import-export.md, for Perfetto. `output` must outlive the writer.
std::unique_ptr<HostsSink> makeTraceWriter(const std::vector<Recording>& hosts, ByteSink& output);

} // namespace loadline
