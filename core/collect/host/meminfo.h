#pragma once

#include "core/model/reading.h"
#include "core/platform/files/kept_file.h"

namespace loadline {

/// The machine's memory, in bytes.
struct MemorySizes {
    Reading total;
    Reading available; ///< With what ZFS's cache can give back, which MemAvailable leaves out.
    Reading swapTotal;
    Reading swapFree;
};

class Meminfo {
public:
    static constexpr std::string_view path = "/proc/meminfo";

    MemorySizes read(const FileRoot& root);

private:
    /// 0 without ZFS, and where /proc/meminfo is a container's while the cache is the host's.
    std::uint64_t reclaimableZfsCache(const FileRoot& root);

    KeptFile file_{std::string(path)};
    std::string buffer_;
    std::optional<bool> overlaid_;
};

} // namespace loadline
