#pragma once

#include "core/formats/hosts_sink.h"

#include <array>
#include <functional>

namespace loadline {

/// What the `metric` column says for each Event::Kind.
inline constexpr std::array<std::string_view, 6> eventMetrics{"event.start",  "event.exit", "event.marker",
                                                              "event.device", "event.oom",  "event.marker"};
/// The `part` that tells an alert's row from a marker's.
inline constexpr std::string_view alertPart = "alert";

struct CsvOptions {
    bool semicolons = false;                       ///< And decimal commas.
    std::function<bool(Event::Kind)> chosenEvents; ///< Empty keeps all.
};

/// Writes the long CSV of docs/import-export.md, one reading a row. `output` must outlive the writer.
std::unique_ptr<HostsSink> makeHostsCsvWriter(const std::vector<Recording>& hosts, ByteSink& output,
                                              const CsvOptions& options);

} // namespace loadline
