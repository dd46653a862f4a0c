#pragma once

#include "core/model/text.h"
#include "core/platform/process/exit_status.h"

#include <csignal>

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loadline {

/// The arguments or the environment for exec. It points into `texts`.
inline std::vector<char*> execArray(std::vector<std::string>& texts)
{
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// What a shell makes of the status that waitpid() gives.
inline int shellStatus(int waitStatus)
{
    return WIFSIGNALED(waitStatus) ? exit_status::endedBySignal + WTERMSIG(waitStatus) : WEXITSTATUS(waitStatus);
}

/// fork(), with every signal blocked in the child, so that none of Loadline's handlers runs there. Other threads may
/// have held locks, so the child must keep to system calls, and never allocate.
inline pid_t forkWithSignalsBlocked()
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t child = fork();
    if (child != 0) {
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }
    return child;
}

/// Visits every open descriptor of this process. Safe between fork and exec.
template <typename Visit>
void forEachDescriptor(Visit visit)
{
    const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return;
    }
    alignas(dirent64) char entries[4096];
    // glibc has had a wrapper only since 2.30.
    for (ssize_t size = 0; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (ssize_t offset = 0; offset < size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
            if (const auto descriptor = parseNumber<int>(entry->d_name); descriptor && *descriptor != folder) {
                visit(*descriptor);
            }
            offset += entry->d_reclen;
        }
    }
    close(folder);
}

} // namespace loadline
