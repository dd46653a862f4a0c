#include "core/platform/process/helper_process.h"

#include "core/platform/process/fork_linux.h"
#include "core/platform/process/spawn_linux.h"

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds lookEvery = 20ms;
constexpr std::chrono::milliseconds helperExitTimeout = 200ms;
constexpr std::size_t longestComplaint = 1024;

std::optional<int> reapIfExited(pid_t child)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, WNOHANG)) == 0) {
        return std::nullopt;
    }
    return shellStatus(status);
}

/// SIGTERM comes first so that sudo can turn the terminal's echo back on.
void end(pid_t child)
{
    for (const int signal : {SIGTERM, SIGKILL}) {
        kill(child, signal);
        for (auto waited = 0ms; waited < helperExitTimeout; waited += lookEvery) {
            std::this_thread::sleep_for(lookEvery);
            if (reapIfExited(child)) {
                return;
            }
        }
    }
    // It has become root, and so is past the prompt. The closed socket ends it.
    std::thread([child] { TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0)); }).detach();
}

/// These two take what has come, and close the descriptor at its end.
void takeCounters(File& socket, HelperRun& run)
{
    while (socket) {
        auto counter = receiveCounter(socket.descriptor());
        if (counter) {
            run.counters.push_back(std::move(*counter));
        } else if (counter.error() == std::errc::operation_would_block) {
            return;
        } else if (counter.error() == std::errc::bad_message) {
            run.error = counter.error();
        } else {
            socket = File();
        }
    }
}

void takeComplaint(File& pipe, HelperRun& run)
{
    if (!pipe) {
        return;
    }
    char text[longestComplaint];
    const ssize_t size = TEMP_FAILURE_RETRY(read(pipe.descriptor(), text, sizeof text));
    if (size > 0) {
        run.complaint.append(text, std::min(static_cast<std::size_t>(size), longestComplaint - run.complaint.size()));
    } else if (size == 0) {
        pipe = File();
    }
}

} // namespace

HelperRun runPerfHelper(std::vector<std::string> command, HelperErrors errors, const std::stop_token& stop)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return {lastError()};
    }
    File socket(ends[0]);
    File childsSocket(ends[1]);
    File pipe;
    File childsPipe;
    if (errors == HelperErrors::Keep) {
        if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
            return {lastError()};
        }
        pipe = File(ends[0]);
        childsPipe = File(ends[1]);
    }
    const auto child =
        spawn(std::move(command), {{childsSocket.descriptor(), childsSocket.descriptor(), childsPipe.descriptor()}});
    if (!child) {
        return {child.error()};
    }
    childsSocket = File();
    childsPipe = File();

    HelperRun run;
    while (!stop.stop_requested()) {
        pollfd waitingFor[] = {{socket.descriptor(), POLLIN, 0}, {pipe.descriptor(), POLLIN, 0}};
        poll(waitingFor, std::size(waitingFor), lookEvery.count());
        const auto status = reapIfExited(*child);
        takeCounters(socket, run);
        takeComplaint(pipe, run);
        if (status) {
            run.status = *status;
            return run;
        }
    }
    socket = File();
    end(*child);
    return {std::make_error_code(std::errc::operation_canceled)};
}

} // namespace loadline
