#include "core/platform/process/signal_witness_linux.h"

#include "core/platform/process/fork_linux.h"
#include "core/platform/process/orphans_linux.h"

#include <cstring>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace loadline {
namespace {

/// systemd and Slurm signal a job's processes one after another.
constexpr timespec senderDelay{.tv_sec = 0, .tv_nsec = 100'000'000};

/// Under Loadline's name, `pkill loadline` would pass for a signal to the whole group, and --cmdline would match it.
void takeOwnName(std::size_t commandLineSize)
{
    constexpr std::string_view name = "signal-witness";
    prctl(PR_SET_NAME, "signal-witness");
    if (commandLineSize > name.size()) {
        std::memset(program_invocation_name, 0, commandLineSize);
        name.copy(program_invocation_name, name.size());
    }
}

/// Every signal is blocked here, so each stays pending until it is asked about. Ends when Loadline does.
[[noreturn]] void answerQuestions(int socket)
{
    forEachDescriptor([socket](int descriptor) {
        if (descriptor != socket) {
            close(descriptor);
        }
    });
    int signal = 0;
    while (TEMP_FAILURE_RETRY(recv(socket, &signal, sizeof signal, 0)) > 0) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, signal);
        const bool seen = TEMP_FAILURE_RETRY(sigtimedwait(&asked, nullptr, &senderDelay)) == signal;
        send(socket, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

} // namespace

SignalWitness::SignalWitness()
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    socket_ = File(ends[0]);
    const File theirs(ends[1]);
    const std::size_t commandLineSize = FileRoot().read("/proc/self/cmdline").valueOr("").size();
    pid_ = forkWithSignalsBlocked();
    if (pid_ == 0) {
        close(socket_.descriptor());
        takeOwnName(commandLineSize);
        answerQuestions(theirs.descriptor());
    } else if (pid_ > 0) {
        reserveChild(pid_);
    }
}

SignalWitness::~SignalWitness()
{
    if (pid_ > 0) {
        kill(pid_, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    }
}

bool SignalWitness::saw(int signal) const
{
    bool seen = false;
    return send(socket_.descriptor(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           TEMP_FAILURE_RETRY(recv(socket_.descriptor(), &seen, sizeof seen, 0)) > 0 && seen;
}

} // namespace loadline
