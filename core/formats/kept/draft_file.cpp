#include "core/formats/kept/draft_file.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/file_system.h"

#include <fmt/format.h>

namespace loadline::kept {

void writeWhole(const std::string& path, const std::function<void(ByteSink&)>& write)
{
    const std::string folder = path.substr(0, path.rfind('/'));
    const std::string draftPath =
        fmt::format("{}/.{}.{}{}", folder, path.substr(folder.size() + 1), randomName(), draftEnding);
    const auto removeDraft = [&] {
        std::error_code ignored;
        std::filesystem::remove(asPath(draftPath), ignored);
    };
    try {
        {
            PrivateSink draft(draftPath, 0);
            write(draft);
            draft.file.sync();
        }
        renamePath(draftPath, path);
    } catch (const FileFailure& failure) {
        removeDraft();
        if (failure.path() != draftPath) {
            throw;
        }
        // The draft's name means nothing to the user.
        throw Failure(
            fmt::format("cannot {} in {}: {}", failure.action(), printable(folder), failure.error().message()));
    } catch (...) {
        removeDraft();
        throw;
    }
    syncFolder(folder);
}

} // namespace loadline::kept
