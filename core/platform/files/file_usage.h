#pragma once

#include "core/model/time.h"
#include "core/platform/system/result.h"

#include <cstdint>
#include <string>
#include <vector>

namespace loadline {

struct FileUsage {
    std::string path; ///< Below the folder that was listed, starting with "/".
    std::uint64_t inode = 0;
    std::int64_t bytes = 0; ///< Allocated, so without holes.
    std::uint32_t owner = 0;
    WallTime modified;
};

/// The regular files in a folder and the readable folders below it, on that one file system. Follows no link below it.
Result<std::vector<FileUsage>> listFileUsage(const std::string& folder);

/// The bytes in use on the file system of `folder`. None unless that is a tmpfs.
std::optional<std::int64_t> tmpfsBytesUsed(const std::string& folder);

} // namespace loadline
