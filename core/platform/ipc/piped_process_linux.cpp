#include "core/platform/ipc/piped_process.h"

#include "core/model/text.h"
#include "core/platform/ipc/duplex.h"
#include "core/platform/process/launch.h"
#include "core/platform/process/process_group.h"
#include "core/platform/process/spawn_linux.h"

#include <algorithm>
#include <atomic>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds timeToEnd = 200ms;
/// The exit is looked for this often once the output has ended, and seldom before: it only comes first if something
/// that the child started holds its output open, as ssh's ControlPersist master may.
constexpr Nanoseconds lookSoon = 5ms;
constexpr Nanoseconds lookLater = 250ms;

struct Channel {
    File ours;
    File theirs;
};

/// A socket, since writing to one that is closed need not raise SIGPIPE.
Channel toChild()
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw Failure("cannot make a socket pair: " + lastError().message());
    }
    return {File(ends[0]), File(ends[1])};
}

Channel fromChild()
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        throw Failure("cannot make a pipe: " + lastError().message());
    }
    return {File(ends[0]), File(ends[1])};
}

Pid start(const Command& command, const Channel& input, const Channel& output, const Channel& errors)
{
    SpawnOptions options{{input.theirs.descriptor(), output.theirs.descriptor(), errors.theirs.descriptor()}};
    options.environment = command.environment;
    options.ownSession = true;
    const auto child = spawn(command.arguments, std::move(options));
    if (!child) {
        const std::string program = command.arguments.empty() ? "an empty command" : command.arguments.front();
        throw Failure("cannot run " + printable(program) + ": " + child.error().message());
    }
    return *child;
}

} // namespace

class PipedProcess::State {
public:
    State(const Command& command, Channel input, Channel output, Channel errors)
        : streams_(std::move(output.ours), std::move(input.ours), std::move(errors.ours)),
          child_(start(command, input, output, errors))
    {
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    /// The child stays a zombie to the last, so that its group's id cannot pass to another.
    ~State()
    {
        streams_.closeOutput();
        awaitExit();
        terminateGroup(child_.pid());
        awaitExit();
        killGroup(child_.pid());
        TEMP_FAILURE_RETRY(waitpid(child_.pid(), nullptr, 0));
    }

    std::string_view wait(Nanoseconds timeout)
    {
        const auto began = std::chrono::steady_clock::now();
        for (Nanoseconds left = timeout;; left = timeout - (std::chrono::steady_clock::now() - began)) {
            if (const auto ending = child_.ending()) {
                status_ = ending->status;
                streams_.readErrors();
                const std::string_view rest = streams_.wait(0ns);
                drained_ = drained_ || rest.empty();
                return drained_ ? std::string_view() : rest;
            }
            const Nanoseconds slice = std::min(left, streams_.inputEnded() ? lookSoon : lookLater);
            const bool sending = streams_.unsent() > 0;
            const std::string_view piece = streams_.wait(slice);
            if (!piece.empty() || woken_.exchange(false) || slice == left || (sending && streams_.unsent() == 0)) {
                return piece;
            }
        }
    }

private:
    friend class PipedProcess;

    /// Output is read meanwhile, so that the child is not stuck writing it.
    void awaitExit()
    {
        const auto deadline = std::chrono::steady_clock::now() + timeToEnd;
        while (!child_.exited() && std::chrono::steady_clock::now() < deadline) {
            streams_.wait(lookSoon);
        }
    }

    Duplex streams_;
    LaunchedCommand child_;
    std::optional<int> status_;
    bool drained_ = false;
    std::atomic<bool> woken_ = false;
};

PipedProcess::PipedProcess(const Command& command)
    : state_(std::make_unique<State>(command, toChild(), fromChild(), fromChild()))
{
}

PipedProcess::~PipedProcess() = default;

void PipedProcess::send(std::string_view bytes)
{
    state_->streams_.send(bytes);
}

std::size_t PipedProcess::unsent() const
{
    return state_->streams_.unsent();
}

std::string_view PipedProcess::wait(Nanoseconds timeout)
{
    return state_->wait(timeout);
}

void PipedProcess::wake()
{
    state_->woken_ = true;
    state_->streams_.wake();
}

bool PipedProcess::outputEnded() const
{
    return state_->drained_ || state_->streams_.inputEnded();
}

std::optional<int> PipedProcess::status() const
{
    return state_->status_;
}

const std::string& PipedProcess::errors() const
{
    return state_->streams_.errors();
}

} // namespace loadline
