#pragma once

#include "core/platform/ipc/piped_process.h"

#include <array>

namespace loadline {

/// A host to record through OpenSSH.
struct SshTarget {
    std::string host;     ///< As ssh takes it: a name, `user@name` or `ssh://user@name:port`.
    std::string recorder; ///< The path of loadline-cli there. Empty: it is looked for.
    std::string sysroot;  ///< For the agent's --sysroot. Empty: the host's own root.
};

/// Throws UsageError, with a clause that names the cause, if the target holds something that is not safe to pass on.
void checkSshTarget(const SshTarget& target);

/// One word that sh, csh and fish all read back as `text`, which holds no line break.
std::string quoteForLoginShell(std::string_view text);

/// An open master is still used, but a new one would end the user's sessions when it ends. The reasons for a failure
/// come from ssh's messages.
inline constexpr std::array sshOptionsForEveryHop{"-oControlMaster=no", "-oLogLevel=INFO"};

/// `line` with those options, if it is how ssh runs a ProxyJump or a ProxyCommand that is ssh: "exec ssh …".
std::optional<std::string> proxyWithJumpOptions(std::string_view line);

/// Has sh on `host` run `script`, which is one line. `arguments` reach it as $1 and on, and no shell interprets them.
Command sshScriptCommand(const std::string& host, std::string_view script, const std::vector<std::string>& arguments);

/// For such a script: where a copied recorder of version $1 lies. Hosts of several kinds can share one home.
inline constexpr std::string_view copiedRecorderFolder = "$HOME/.local/share/loadline/$1-$(uname -m)";

/// Starts the agent on a target that has been checked.
Command sshAgentCommand(const SshTarget& target);

/// Whether ssh's standard error says that either side refused the other. Trying again could lock the account.
bool sshLoginRefused(std::string_view errors);

/// What ssh's standard error gives as the cause of its failure, as a printable clause. Empty if it gives none.
std::string sshComplaint(std::string_view errors);

} // namespace loadline
