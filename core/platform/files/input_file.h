#pragma once

#include "core/model/byte_source.h"
#include "core/platform/files/files.h"

namespace loadline {

/// A file or a FIFO to read. Every error is a Failure that names it. Several threads may read one regular file.
class InputFile final : public ByteSource {
public:
    explicit InputFile(std::string path);

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override;
    std::optional<std::uint64_t> size() const override;

private:
    [[noreturn]] void fail(std::error_code error) const;

    std::string path_;
    File file_;
    bool regular_ = false;
};

} // namespace loadline
