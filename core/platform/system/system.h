#pragma once

#include "core/model/entities.h"

#include <optional>

namespace loadline {

/// CPU time of a whole process of our PID namespace, exited threads included, until it has been waited for.
/// None if there is no such process; the id of a thread other than the main one is none.
std::optional<Nanoseconds> processCpuTime(Pid pid);
Nanoseconds ownCpuTime();

/// Tells a process from those of other containers, boots and machines. A text is empty where the system has none.
struct ProcessIdentity {
    std::string host;
    std::string machineId;
    std::string bootId;
    std::string pidNamespace;
    Pid pid = 0;

    bool operator==(const ProcessIdentity&) const = default;
};

ProcessIdentity ownIdentity();
std::string hostName();
/// The number itself if it has no name. This can ask a directory server, and so can block.
std::string userName(std::uint32_t uid);
std::int64_t pageSize();
/// One more than the highest descriptor that may be opened.
int descriptorLimit();

/// Shell-style; "*" also matches "/".
bool globMatches(const std::string& glob, const std::string& text);

/// Names the calling thread, and leaves signals to the program's other threads.
void becomeBackgroundThread(const std::string& name);

} // namespace loadline
