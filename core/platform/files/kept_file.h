#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// A kernel file that is read again and again. It stays open while descriptors are plentiful, which is several times
/// cheaper and ties it to its task even if the id is reused; otherwise it is opened for each read.
class KeptFile {
public:
    KeptFile() = default;
    explicit KeptFile(std::string path) : path_(std::move(path)) {}

    /// The text lies in `buffer`.
    Result<std::string_view> read(const FileRoot& root, std::string& buffer);

private:
    std::string path_;
    File file_;
};

} // namespace loadline
