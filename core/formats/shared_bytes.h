#pragma once

#include "core/model/byte_source.h"

#include <memory>

namespace loadline {

/// Every reader goes by one descriptor, so the file may be renamed, replaced or removed meanwhile.
class SharedBytes final : public ByteSource {
public:
    explicit SharedBytes(std::shared_ptr<ByteSource> bytes) : bytes_(std::move(bytes)) {}

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override { return bytes_->read(offset, buffer); }
    std::optional<std::uint64_t> size() const override { return bytes_->size(); }

private:
    std::shared_ptr<ByteSource> bytes_;
};

} // namespace loadline
