#pragma once

#include "core/model/reading.h"
#include "core/platform/files/kept_file.h"

namespace loadline {

/// Traffic beyond the L3 caches, reads and writes together (Documentation/filesystems/resctrl.rst).
class ResctrlTotal {
public:
    /// Finds the counters and takes their baselines.
    void open(const FileRoot& root, Nanoseconds now);
    bool available() const { return !counters_.empty(); }
    /// Bytes a second since the last call.
    Reading measure(const FileRoot& root, Nanoseconds now);

private:
    struct Counter {
        KeptFile file;
        std::optional<std::uint64_t> bytes;
    };

    Reading advance(const FileRoot& root, Nanoseconds now);

    std::vector<std::string> entries_; ///< Of the top folder, to notice groups that come and go.
    std::vector<Counter> counters_;
    Nanoseconds readAt_{};
    std::string buffer_;
};

} // namespace loadline
