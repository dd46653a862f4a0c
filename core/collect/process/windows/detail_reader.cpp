#include "core/collect/process/detail_reader.h"

#include "core/collect/process/windows/listed_stat.h"
#include "core/model/secrets.h"

namespace loadline {

ProcessDetails DetailLoader::Reader::read(const Request& request, bool /*withCgroups*/)
{
    ProcessDetails details{.rankOfStack = request.rankOfStack};
    if (const auto process = ProcessHandle::open(request.id.id); process && process->id() == request.id) {
        details.wholeCommandLine = process->commandLine();
        details.commandLine = maskSecrets(details.wholeCommandLine);
        details.executable = withoutEnding(process->name());
    }
    return details;
}

} // namespace loadline
