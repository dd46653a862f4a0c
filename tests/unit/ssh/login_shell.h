#pragma once

#include "core/platform/ipc/piped_process.h"
#include "tests/support/scratch_tree.h"

namespace loadline::test {

/// What sshd would make of `ssh`: its last argument, given to a login shell in the home folder.
inline Command asLogin(const Command& ssh, const ScratchTree& home, const std::string& shell = "sh")
{
    Command command;
    command.arguments = {"env", "-C", home.path(), shell, "-c", ssh.arguments.back()};
    command.environment = {"HOME=" + home.path()};
    return command;
}

/// Its standard output, and then its standard error.
inline std::string outputOf(const Command& command)
{
    PipedProcess process(command);
    std::string output;
    while (!process.status() || !process.outputEnded()) {
        output += process.wait(std::chrono::milliseconds(20));
    }
    return output + process.errors();
}

} // namespace loadline::test
