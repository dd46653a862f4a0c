#include "core/platform/files/kept_file.h"

#include "core/platform/system/system.h"

namespace loadline {

Result<std::string_view> KeptFile::read(const FileRoot& root, std::string& buffer)
{
    constexpr int leftForOthers = 128;
    if (file_) {
        return file_.reread(buffer);
    }
    auto file = root.open(path_);
    if (!file) {
        return file.error();
    }
    const auto text = file->reread(buffer);
    // A new descriptor is the lowest free one, so its number says how many are in use.
    if (text && file->descriptor() < descriptorLimit() - leftForOthers) {
        file_ = std::move(*file);
    }
    return text;
}

} // namespace loadline
