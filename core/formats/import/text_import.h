#pragma once

#include "core/formats/open_recording.h"

namespace loadline::importing {

/// Opens Loadline's CSV or a GPU log, as docs/import-export.md describes. The whole file is checked here, so a
/// Failure comes before the first frame.
std::vector<HostRecording> openText(std::shared_ptr<ByteSource> bytes, std::string_view name,
                                    const ImportOptions& options);

} // namespace loadline::importing
