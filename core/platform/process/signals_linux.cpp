#include "core/platform/process/signals.h"

#include "core/platform/files/files.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/fork_linux.h"
#include "core/platform/process/orphans_linux.h"
#include "core/platform/system/system.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loadline {
namespace {

using SteadyTime = std::chrono::steady_clock::time_point;

/// timeout(1) signals its child and then the whole group, so two signals this close together are one request.
constexpr std::chrono::seconds sameRequest{1};

struct Caught {
    int signal = 0; ///< 0 ends the listening thread.
    bool fromTerminal = false;
};

/// Never closed, since a handler may run at any time.
std::atomic<int> caughtPipe{-1};

void post(Caught caught)
{
    const int errorBefore = errno;
    [[maybe_unused]] const ssize_t written = write(caughtPipe, &caught, sizeof caught);
    errno = errorBefore;
}

bool isIgnored(int signal)
{
    struct sigaction action{};
    return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void catchSignal(int signal)
{
    struct sigaction action{};
    action.sa_sigaction = [](int number, siginfo_t* info, void*) { post({number, info->si_code == SI_KERNEL}); };
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);

    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
}

/// Whoever had a signal ignored, as nohup does, meant it.
void catchUnlessIgnored(std::initializer_list<int> signals)
{
    for (const int signal : signals) {
        if (!isIgnored(signal)) {
            catchSignal(signal);
        }
    }
}

/// Empty for a signal that is only passed on.
std::string stopSignalName(int signal)
{
    return signal == SIGINT ? "SIGINT" : signal == SIGTERM ? "SIGTERM" : signal == SIGHUP ? "SIGHUP" : "";
}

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

/// Tells a signal sent to Loadline alone from one sent to its whole process group or control group, which the kernel
/// does not. The witness is an idle child process: what reaches it as well has also reached the launched command.
class SignalWitness {
public:
    SignalWitness()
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
    SignalWitness(const SignalWitness&) = delete;
    SignalWitness& operator=(const SignalWitness&) = delete;
    ~SignalWitness()
    {
        if (pid_ > 0) {
            kill(pid_, SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
        }
    }

    /// Whether it got `signal` since it was last asked, or gets it within a moment. False if there is no witness.
    bool saw(int signal) const
    {
        bool seen = false;
        return send(socket_.descriptor(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
               TEMP_FAILURE_RETRY(recv(socket_.descriptor(), &seen, sizeof seen, 0)) > 0 && seen;
    }

private:
    Pid pid_ = -1;
    File socket_;
};

class SignalWatcher::Listener {
public:
    explicit Listener(std::function<void(std::string_view)> onStop) : onStop_(std::move(onStop))
    {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            throw Failure("cannot catch signals: " + lastError().message());
        }
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        reading_ = File(ends[0]);
        caughtPipe = ends[1];
        catchSignal(SIGINT);
        catchUnlessIgnored({SIGTERM, SIGHUP});
        thread_ = std::jthread([this] { listen(); });
    }

    ~Listener() { post({}); }

    LaunchedCommand launch(const Launcher& launcher, const std::vector<std::string>& command)
    {
        const std::scoped_lock lock(mutex_);
        if (stoppedBy_ != 0) {
            throw LaunchFailure(stopSignalName(stoppedBy_) + " came before the command was started",
                                exit_status::endedBySignal + stoppedBy_);
        }
        catchUnlessIgnored({SIGQUIT, SIGUSR1, SIGUSR2});
        witness_.emplace();
        command_ = launcher.launch(command);
        return *command_;
    }

private:
    void listen()
    {
        becomeBackgroundThread("signals");
        Caught caught;
        while (TEMP_FAILURE_RETRY(read(reading_.descriptor(), &caught, sizeof caught)) > 0 && caught.signal != 0) {
            if (caught.signal == SIGINT && caught.fromTerminal && ignoresCtrlC_) {
                continue;
            }
            const std::scoped_lock lock(mutex_);
            if (!stopSignalName(caught.signal).empty()) {
                stop(caught.signal);
            }
            if (command_ && caught.signal != SIGINT) {
                passOn(caught.signal);
            } else if (command_ && caught.fromTerminal && getpgid(command_->pid()) == command_->pid()) {
                // The terminal sends Ctrl-C to our whole group. A command that made a group of its own, as timeout(1)
                // does, would have had it too if it had been run directly.
                killpg(command_->pid(), SIGINT);
            }
        }
    }

    void stop(int signal)
    {
        const SteadyTime now = std::chrono::steady_clock::now();
        if (stoppedBy_ == 0) {
            stoppedBy_ = signal;
            stoppedAt_ = now;
        } else if (!command_ && now - stoppedAt_ > sameRequest) {
            _exit(exit_status::endedBySignal + signal);
        }
        onStop_(stopSignalName(signal));
    }

    void passOn(int signal)
    {
        const SteadyTime now = std::chrono::steady_clock::now();
        const bool inOurGroup = getpgid(command_->pid()) == getpgrp();
        if (witness_->saw(signal) && inOurGroup) {
            quietUntil_[signal] = now + sameRequest;
        } else if (now >= quietUntil_[signal]) {
            kill(command_->pid(), signal);
        }
    }

    std::function<void(std::string_view)> onStop_;
    /// A script's background jobs start with SIGINT ignored. They sit out Ctrl-C, but `kill -INT` still ends recording.
    const bool ignoresCtrlC_ = isIgnored(SIGINT);
    File reading_;
    std::mutex mutex_;
    int stoppedBy_ = 0;
    SteadyTime stoppedAt_;
    std::optional<SignalWitness> witness_;
    std::optional<LaunchedCommand> command_;
    std::map<int, SteadyTime> quietUntil_;
    std::jthread thread_; ///< Last, so that it is joined first.
};

SignalWatcher::SignalWatcher(std::function<void(std::string_view)> onStop)
    : listener_(std::make_unique<Listener>(std::move(onStop)))
{
}

SignalWatcher::~SignalWatcher() = default;

LaunchedCommand SignalWatcher::launch(const Launcher& launcher, const std::vector<std::string>& command)
{
    return listener_->launch(launcher, command);
}

} // namespace loadline
