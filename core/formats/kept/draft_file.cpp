#include "core/formats/kept/draft_file.h"

#include "core/platform/file_system.h"
#include "core/platform/private_files.h"

#include <fmt/format.h>

namespace loadline::kept {
namespace {

struct Draft final : ByteSink {
    explicit Draft(std::string path) : file(std::move(path)) {}

    void write(std::string_view bytes) override
    {
        file.write(size, bytes);
        size += bytes.size();
    }

    PrivateFile file;
    std::uint64_t size = 0;
};

} // namespace

void writeWhole(const std::string& path, const std::function<void(ByteSink&)>& write)
{
    const std::string folder = path.substr(0, path.rfind('/'));
    const std::string draftPath =
        fmt::format("{}/.{}.{}{}", folder, path.substr(folder.size() + 1), randomName(), draftEnding);
    try {
        {
            Draft draft(draftPath);
            write(draft);
            draft.file.sync();
        }
        renamePath(draftPath, path);
    } catch (...) {
        std::error_code ignored;
        std::filesystem::remove(asPath(draftPath), ignored);
        throw;
    }
    syncFolder(folder);
}

} // namespace loadline::kept
