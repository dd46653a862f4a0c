#pragma once

#include "core/formats/export.h"

namespace loadline {

class OptionParser;

/// ".csv"
std::string_view endingOf(ExportFormat format);

/// The options that name a file to write.
struct OutputOptions {
    std::string path;
    std::optional<ExportFormat> format; ///< As --format gave it.
    bool force = false;

    void addTo(OptionParser& parser);
    /// After parsing: checks that there is a path, and gives the format to write. Throws UsageError.
    ExportFormat check(const std::string& command) const;
};

} // namespace loadline
