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
    } catch (const Failure& failure) {
        removeDraft();
        std::string message = failure.what(); // The draft's name means nothing to the user.
        const std::string name = printable(draftPath);
        const auto at = message.find(name);
        throw Failure(at == std::string::npos ? message : message.replace(at, name.size(), "in " + printable(folder)));
    } catch (...) {
        removeDraft();
        throw;
    }
    syncFolder(folder);
}

} // namespace loadline::kept
