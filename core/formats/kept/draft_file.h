#pragma once

#include "core/model/frame_stream.h"
#include "core/platform/files/private_files.h"

#include <functional>

namespace loadline::kept {

/// Writes a private file from an offset on.
struct PrivateSink final : ByteSink {
    PrivateSink(std::string path, std::uint64_t from) : file(std::move(path)), offset(from) {}

    void write(std::string_view bytes) override
    {
        file.write(offset, bytes);
        offset += bytes.size();
    }

    PrivateFile file;
    std::uint64_t offset;
};

inline constexpr std::string_view draftEnding = ".part";

/// Gives `path` what `write` writes, whole and synced, or leaves it as it was. Only the user can read the file.
/// A kill leaves a hidden draft beside it, whose name starts with a dot and that of `path`, and has `draftEnding`.
void writeWhole(const std::string& path, const std::function<void(ByteSink&)>& write);

} // namespace loadline::kept
