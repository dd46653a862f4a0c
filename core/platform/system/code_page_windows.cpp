#include "core/platform/system/code_page.h"

#include "core/platform/system/win32_windows.h"

namespace loadline {

std::string fromWindows1252(std::string_view text)
{
    const int size = static_cast<int>(text.size());
    std::wstring wide(text.size(), L'\0');
    wide.resize(static_cast<std::size_t>(MultiByteToWideChar(1252, 0, text.data(), size, wide.data(), size)));
    return toUtf8(wide);
}

} // namespace loadline
