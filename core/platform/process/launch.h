#pragma once

#include "core/model/entities.h"
#include "core/model/error.h"

#include <memory>
#include <optional>
#include <vector>

namespace loadline {

class File;

/// A command could not be started.
class LaunchFailure : public Failure {
public:
    LaunchFailure(const std::string& message, int exitStatus) : Failure(message), exitStatus_(exitStatus) {}

    /// As in a shell: 127 if it was not found, 126 if it cannot be run.
    int exitStatus() const { return exitStatus_; }

private:
    int exitStatus_;
};

/// How a command ended.
struct Ending {
    int status = 0;     ///< As in a shell: 128 plus the signal, if one ended it.
    std::string signal; ///< "SIGSEGV"; empty if it exited by itself.
};

/// "SIGSEGV". Empty for a number that is no standard signal that ends a process.
std::string nameOfFatalSignal(int signal);

/// A command that has nothing to do with Loadline's terminal.
struct DetachedCommand {
    std::vector<std::string> words;
    std::string folder;                 ///< Absolute.
    std::vector<std::string> variables; ///< NAME=value, on top of the environment that Loadline was given.
};

/// A running command. It does not depend on this value, or on Loadline, staying alive.
class LaunchedCommand {
public:
    /// How long to put off reap(), so that a hurried frame can still read the command's last CPU time.
    static constexpr std::chrono::milliseconds zombieTime{1250};

    explicit LaunchedCommand(Pid pid) : pid_(pid) {}

    Pid pid() const { return pid_; }
    // These three are safe from any thread, and leave the command a zombie, whose CPU time can still be read.
    bool exited() const;
    void waitForExit() const;
    std::optional<Ending> ending() const; ///< None while it runs.
    /// Waits, frees the PID and gives the exit status, or 128 plus the signal that ended it. Call it once.
    int reap() const;

private:
    Pid pid_;
};

/// Starts commands as if they had been run in Loadline's place: with the descriptors, terminal, process group,
/// environment, limits, umask, signal mask and dispositions that Loadline was given. Their orphans become Loadline's
/// children (orphans.h). Cheap to copy; safe from any thread.
class Launcher {
public:
    /// Throws the LaunchFailure that launch() would for a program that is missing or not executable.
    void check(const std::vector<std::string>& command) const;
    /// Returns once the program has been executed. Throws LaunchFailure.
    LaunchedCommand launch(const std::vector<std::string>& command) const;
    /// Likewise, but as the leader of a new session, with every signal at its default and none blocked. Its only
    /// descriptors are /dev/null for input and `output` for both other streams, so nothing ties it to Loadline.
    LaunchedCommand launchDetached(const DetachedCommand& command, const File& output) const;

private:
    struct Inheritance;
    friend Launcher prepareProcess();
    explicit Launcher(std::shared_ptr<const Inheritance> inheritance) : inheritance_(std::move(inheritance)) {}

    std::shared_ptr<const Inheritance> inheritance_;
};

/// The first thing that main() does. Notes what this process inherited, and then suits it to Loadline: the limit on
/// open files is raised, a write that fails gives an error and no signal, and no file can take the number of a closed
/// standard stream. As PID 1, it reaps orphans from then on.
Launcher prepareProcess();

} // namespace loadline
