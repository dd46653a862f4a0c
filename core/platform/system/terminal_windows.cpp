#include "core/platform/system/terminal.h"

#include "core/platform/system/win32_windows.h"

#include <io.h>

namespace loadline {

bool standardErrorIsTerminal()
{
    return isConsole(GetStdHandle(STD_ERROR_HANDLE));
}

void writeToStandardError(const std::string& text)
{
    writeAll(GetStdHandle(STD_ERROR_HANDLE), text);
}

void keepFromCommands(std::FILE* file)
{
    SetHandleInformation(reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))), HANDLE_FLAG_INHERIT, 0);
}

} // namespace loadline
