#include "core/platform/system/terminal.h"

#include <fcntl.h>
#include <unistd.h>

namespace loadline {

bool standardErrorIsTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

void writeToStandardError(const std::string& text)
{
    std::fputs(text.c_str(), stderr);
}

void keepFromCommands(std::FILE* file)
{
    fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
}

} // namespace loadline
