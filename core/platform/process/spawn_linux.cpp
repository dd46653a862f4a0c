#include "core/platform/process/spawn_linux.h"

#include "core/platform/process/exec.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/fork_linux.h"
#include "core/platform/process/orphans_linux.h"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include <spawn.h>
#include <unistd.h>

namespace loadline {
namespace {

std::vector<std::string> environmentWith(std::vector<std::string> additions)
{
    std::vector<std::string> inherited;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        const std::string_view prefix = variable.substr(0, variable.find('=') + 1);
        if (std::ranges::none_of(additions, [&](const std::string& added) { return added.starts_with(prefix); })) {
            inherited.emplace_back(variable);
        }
    }
    additions.insert(additions.end(), inherited.begin(), inherited.end());
    return additions;
}

} // namespace

void execOrExit(std::vector<std::string> command)
{
    const std::vector<char*> arguments = execArray(command);
    execvp(command.front().c_str(), arguments.data());
    std::perror(command.front().c_str());
    _exit(exit_status::notFound);
}

Result<Pid> spawn(std::vector<std::string> command, SpawnOptions options)
{
    if (command.empty()) {
        return std::make_error_code(std::errc::invalid_argument);
    }
    std::vector<std::string> variables = environmentWith(std::move(options.environment));
    const std::vector<char*> arguments = execArray(command);
    const std::vector<char*> environment = execArray(variables);

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (options.streams.at(stream) >= 0) {
            posix_spawn_file_actions_adddup2(&streams, options.streams.at(stream), stream);
        }
    }
    // Background threads block every signal, and the child would inherit that.
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    constexpr int newSession = 0x80; // POSIX_SPAWN_SETSID, which glibc before 2.26 does not name, and refuses.
    const int flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (options.ownSession ? newSession : 0);
    int error = posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

    pid_t child = 0;
    if (error == 0) {
        error = posix_spawnp(&child, arguments[0], &streams, &attributes, arguments.data(), environment.data());
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    if (error != 0) {
        return std::error_code(error, std::generic_category());
    }
    reserveChild(child);
    return child;
}

} // namespace loadline
