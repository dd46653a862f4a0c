#include "core/platform/process/launch.h"

#include "core/model/secrets.h"
#include "core/platform/files/files.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/fork_linux.h"
#include "core/platform/process/orphans_linux.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace loadline {
namespace {

/// Room for the kernel's own sigaction record. glibc's wrapper refuses signals 32 and 33, which its threads take over.
using Disposition = std::array<unsigned long, 8>;

void exchangeDisposition(int signal, const Disposition* wanted, Disposition* before)
{
    syscall(SYS_rt_sigaction, signal, wanted, before, NSIG / 8);
}

[[noreturn]] void refuse(const std::string& program, std::error_code error)
{
    throw LaunchFailure(fmt::format("cannot run {}: {}", printable(program), error.message()),
                        isAbsence(error) ? exit_status::notFound : exit_status::notExecutable);
}

std::error_code whyNotExecutable(const std::string& path)
{
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        return lastError();
    }
    if (S_ISDIR(status.st_mode)) {
        return std::make_error_code(std::errc::is_a_directory);
    }
    return access(path.c_str(), X_OK) == 0 ? std::error_code() : lastError();
}

/// Searches as execvp(3) would in `folder`, where an empty entry of PATH is that folder.
std::string findProgram(const std::string& program, const std::string& searchPath, const std::string& folder = ".")
{
    const auto fromHere = [&](const std::string& path) { return path.starts_with('/') ? path : folder + "/" + path; };
    if (program.find('/') != std::string::npos) {
        if (const auto error = whyNotExecutable(fromHere(program))) {
            refuse(program, error);
        }
        return program;
    }
    bool denied = false;
    for (std::size_t from = 0; from <= searchPath.size();) {
        const std::size_t to = std::min(searchPath.find(':', from), searchPath.size());
        std::string path = fmt::format("{}/{}", to == from ? "." : searchPath.substr(from, to - from), program);
        const auto error = whyNotExecutable(fromHere(path));
        if (!error) {
            return path;
        }
        denied = denied || (isDenial(error) && access(fromHere(path).c_str(), F_OK) == 0);
        from = to + 1;
    }
    if (denied) {
        refuse(program, std::make_error_code(std::errc::permission_denied));
    }
    // People put TOKEN=... first, as they would in a shell.
    throw LaunchFailure(fmt::format("{}: command not found", printable(maskSecrets(program))), exit_status::notFound);
}

/// `prepare` runs between fork and exec, and sets errno if it returns false.
template <typename Prepare>
LaunchedCommand execute(const std::string& path, std::vector<std::string> command, std::vector<std::string> variables,
                        FamilyMark mark, Prepare prepare)
{
    const std::vector<char*> arguments = execArray(command);
    const std::vector<char*> environment = execArray(variables);

    // A successful exec closes this pipe; a failed one sends its errno through it.
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        refuse(path, lastError());
    }
    const File reading(ends[0]);
    File writing(ends[1]);
    int error = 0;
    const LaunchedCommand child(forkCommand(mark));
    if (child.pid() < 0) {
        refuse(path, lastError());
    }
    if (child.pid() == 0) {
        if (prepare()) {
            setOwnMark(mark);
            execvpe(path.c_str(), arguments.data(), environment.data()); // Unlike execve, runs a script with no "#!".
        }
        error = errno;
        _exit(write(writing.descriptor(), &error, sizeof error) < 0 ? exit_status::notExecutable
                                                                    : exit_status::notFound);
    }
    writing = File();
    if (TEMP_FAILURE_RETRY(read(reading.descriptor(), &error, sizeof error)) > 0) {
        child.reap();
        if (error == ENOENT) { // The program itself was there a moment ago.
            throw LaunchFailure(fmt::format("cannot run {}: its interpreter was not found", printable(path)),
                                exit_status::notFound);
        }
        refuse(path, {error, std::generic_category()});
    }
    return child;
}

void setVariable(std::vector<std::string>& environment, const std::string& variable)
{
    const std::string prefix = variable.substr(0, variable.find('=') + 1);
    std::erase_if(environment, [&](const std::string& each) { return each.starts_with(prefix); });
    environment.push_back(variable);
}

/// Runs between fork and exec.
bool detach(const std::string& folder, const File& input, const File& output)
{
    forEachDescriptor([](int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); });
    return setsid() >= 0 && chdir(folder.c_str()) == 0 && dup2(input.descriptor(), STDIN_FILENO) >= 0 &&
           dup2(output.descriptor(), STDOUT_FILENO) >= 0 && dup2(output.descriptor(), STDERR_FILENO) >= 0;
}

/// Runs between fork and exec.
void resetSignals()
{
    const Disposition byDefault{};
    for (int signal = 1; signal < NSIG; ++signal) {
        exchangeDisposition(signal, &byDefault, nullptr);
    }
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

/// Each is opened the wrong way round, so that using it still fails, and is closed again by exec.
void plugClosedStreams()
{
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
        }
    }
}

void raiseOpenFileLimit()
{
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

} // namespace

struct Launcher::Inheritance {
    std::vector<std::string> environment;
    std::string searchPath = "/bin:/usr/bin"; ///< What execvp(3) takes when there is no PATH.
    std::vector<int> descriptors;
    std::array<rlimit, RLIMIT_NLIMITS> limits{};
    std::array<Disposition, NSIG> dispositions{};
    sigset_t blocked{};
    mode_t fileMask = 0;

    Inheritance() : fileMask(umask(0))
    {
        umask(fileMask);
        for (char** variable = environ; *variable != nullptr; ++variable) {
            environment.emplace_back(*variable);
        }
        if (const char* path = std::getenv("PATH")) {
            searchPath = path;
        }
        forEachDescriptor([this](int descriptor) { descriptors.push_back(descriptor); });
        for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) {
            getrlimit(resource, &limits[resource]);
        }
        for (int signal = 1; signal < NSIG; ++signal) {
            exchangeDisposition(signal, nullptr, &dispositions[signal]);
        }
        pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    }

    // These two run between fork and exec.
    void restoreLimits() const
    {
        umask(fileMask);
        for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) {
            setrlimit(resource, &limits[resource]);
        }
    }

    void restore() const
    {
        // Drivers and toolkits open descriptors too, and not always with O_CLOEXEC.
        forEachDescriptor([this](int descriptor) {
            if (std::ranges::find(descriptors, descriptor) == descriptors.end()) {
                fcntl(descriptor, F_SETFD, FD_CLOEXEC);
            }
        });
        restoreLimits();
        for (int signal = 1; signal < NSIG; ++signal) {
            exchangeDisposition(signal, &dispositions[signal], nullptr);
        }
        pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    }
};

Launcher prepareProcess()
{
    Launcher launcher(std::make_shared<const Launcher::Inheritance>());
    plugClosedStreams();
    raiseOpenFileLimit();
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL); // While it is ignored, the kernel throws exit statuses away.
    prepareForOrphans();
    return launcher;
}

void Launcher::check(const std::vector<std::string>& command) const
{
    findProgram(command.at(0), inheritance_->searchPath);
}

LaunchedCommand Launcher::launch(const std::vector<std::string>& command) const
{
    const std::string path = findProgram(command.at(0), inheritance_->searchPath);
    return execute(path, command, inheritance_->environment, inheritedMark(), [this] {
        inheritance_->restore();
        return true;
    });
}

LaunchedCommand Launcher::launchDetached(const DetachedCommand& command, const File& output) const
{
    if (const auto error = access((command.folder + "/.").c_str(), X_OK) == 0 ? std::error_code() : lastError()) {
        throw LaunchFailure(fmt::format("cannot enter {}: {}", printable(command.folder), error.message()),
                            exit_status::notExecutable);
    }
    std::vector<std::string> environment = inheritance_->environment;
    std::string searchPath = inheritance_->searchPath;
    setVariable(environment, "PWD=" + command.folder);
    for (const std::string& variable : command.variables) {
        setVariable(environment, variable);
        if (constexpr std::string_view prefix = "PATH="; variable.starts_with(prefix)) {
            searchPath = variable.substr(prefix.size());
        }
    }
    const File nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    if (!nothing) {
        refuse(command.words.at(0), lastError());
    }
    const std::string path = findProgram(command.words.at(0), searchPath, command.folder);
    return execute(path, command.words, std::move(environment), newMark(), [&] {
        if (!detach(command.folder, nothing, output)) {
            return false;
        }
        inheritance_->restoreLimits();
        resetSignals();
        return true;
    });
}

bool LaunchedCommand::exited() const
{
    siginfo_t child{};
    return waitid(P_PID, pid_, &child, WEXITED | WNOWAIT | WNOHANG) != 0 || child.si_pid != 0;
}

void LaunchedCommand::waitForExit() const
{
    siginfo_t child{};
    TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &child, WEXITED | WNOWAIT));
}

/// glibc has had sigabbrev_np() only since 2.32.
std::string nameOfFatalSignal(int signal)
{
    constexpr std::pair<int, const char*> names[] = {
        {SIGABRT, "SIGABRT"},     {SIGALRM, "SIGALRM"}, {SIGBUS, "SIGBUS"},       {SIGFPE, "SIGFPE"},
        {SIGHUP, "SIGHUP"},       {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},       {SIGKILL, "SIGKILL"},
        {SIGPIPE, "SIGPIPE"},     {SIGPOLL, "SIGPOLL"}, {SIGPROF, "SIGPROF"},     {SIGPWR, "SIGPWR"},
        {SIGQUIT, "SIGQUIT"},     {SIGSEGV, "SIGSEGV"}, {SIGSTKFLT, "SIGSTKFLT"}, {SIGSYS, "SIGSYS"},
        {SIGTERM, "SIGTERM"},     {SIGTRAP, "SIGTRAP"}, {SIGUSR1, "SIGUSR1"},     {SIGUSR2, "SIGUSR2"},
        {SIGVTALRM, "SIGVTALRM"}, {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
    const auto* found = std::ranges::find(names, signal, &std::pair<int, const char*>::first);
    return found != std::end(names) ? found->second : std::string();
}

std::optional<Ending> LaunchedCommand::ending() const
{
    siginfo_t child{};
    if (waitid(P_PID, pid_, &child, WEXITED | WNOWAIT | WNOHANG) != 0 || child.si_pid == 0) {
        return std::nullopt;
    }
    if (child.si_code == CLD_EXITED) {
        return Ending{.status = child.si_status};
    }
    const std::string name = nameOfFatalSignal(child.si_status);
    return Ending{exit_status::endedBySignal + child.si_status,
                  name.empty() ? fmt::format("signal {}", child.si_status) : name};
}

int LaunchedCommand::reap() const
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0)) < 0) {
        throw Failure(fmt::format("cannot get the command's exit status: {}", lastError().message()));
    }
    return shellStatus(status);
}

} // namespace loadline
