#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// A new file for a command's output, which only the user can read. It counts as in use for as long as this object, or
/// any process that inherited its descriptor, has it open.
class JobLog {
public:
    /// Named for the time and for `program`. Creates `folder` if need be. Throws Failure.
    JobLog(const std::string& folder, std::string_view program);

    /// Removes the logs in `folder` that are neither in use nor among the `kept` that were written to last.
    static void prune(const std::string& folder, std::size_t kept);

    const std::string& path() const { return path_; }
    const File& file() const { return file_; }
    void remove() const;

private:
    std::string path_;
    File file_;
};

} // namespace loadline
