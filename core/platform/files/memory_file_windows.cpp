#include "core/platform/files/memory_file.h"

#include "core/platform/system/win32_windows.h"

#include <cstring>

namespace loadline {

Result<MemoryFile> MemoryFile::open(const FileRoot& /*root*/, std::string_view path)
{
    const Handle section(OpenFileMappingW(FILE_MAP_READ, FALSE, toWide(path).c_str()));
    const void* address = section ? MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
    if (address == nullptr) {
        return lastWindowsError();
    }
    // A section cannot shrink, and its pages stay committed once they are, so reading these cannot fault.
    MEMORY_BASIC_INFORMATION region{};
    VirtualQuery(address, &region, sizeof region);
    using View = const std::span<const std::byte>;
    MemoryFile file(File(), std::hash<std::string_view>{}(path));
    file.view_.reset(
        new View(static_cast<const std::byte*>(address), region.State == MEM_COMMIT ? region.RegionSize : 0),
        [](View* view) {
            UnmapViewOfFile(view->data());
            delete view;
        });
    return file;
}

bool MemoryFile::read(std::size_t offset, std::span<std::byte> bytes) const
{
    if (offset > view_->size() || bytes.size() > view_->size() - offset) {
        return false;
    }
    std::memcpy(bytes.data(), view_->data() + offset, bytes.size());
    return true;
}

Result<std::uint64_t> creationTime(Pid pid)
{
    const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid)));
    FILETIME times[4]{};
    if (!process || !GetProcessTimes(process.get(), &times[0], &times[1], &times[2], &times[3])) {
        return lastWindowsError();
    }
    return std::uint64_t{times[0].dwHighDateTime} << 32U | times[0].dwLowDateTime;
}

} // namespace loadline
