#include "core/remote/ssh_command.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/model/version.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace loadline {
namespace {

constexpr std::string_view uriScheme = "ssh://";

bool isControl(char c)
{
    return static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
}

/// Before 9.6, OpenSSH hands the host and user names to a shell unquoted, wherever the user's config has %h or %r in a
/// ProxyCommand or a Match exec (CVE-2023-51385). In a URI it decodes %24 and the like first.
bool fitsHost(char c, bool inUri)
{
    const bool letterOrDigit = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    return letterOrDigit || static_cast<unsigned char>(c) >= 0x80 ||
           std::string_view("._-@:/[]+").find(c) != std::string_view::npos || (c == '%' && !inUri);
}

void checkHost(std::string_view host)
{
    const bool inUri = host.starts_with(uriScheme);
    const std::string_view login = host.substr(inUri ? uriScheme.size() : 0);
    const std::string_view name = login.substr(login.rfind('@') + 1);
    if (name.empty()) {
        throw UsageError("the host's name is empty");
    }
    if (login.starts_with('-') || name.starts_with('-')) {
        throw UsageError(fmt::format("'{}' is not a host, since it starts with '-'; options for ssh go in its config",
                                     printable(host)));
    }
    if (const auto odd = std::ranges::find_if_not(host, [inUri](char c) { return fitsHost(c, inUri); });
        odd != host.end()) {
        throw UsageError(
            fmt::format("'{}' is not a host, since it holds '{}'", printable(host), printable(std::string(1, *odd))));
    }
}

} // namespace

void checkSshTarget(const SshTarget& target)
{
    checkHost(target.host);
    for (const std::string& path : {target.recorder, target.sysroot}) {
        if (std::ranges::any_of(path, isControl)) {
            throw UsageError(fmt::format("the path '{}' holds a control character", printable(path)));
        }
    }
}

std::string quoteForLoginShell(std::string_view text)
{
    // Between single quotes, fish still reads a backslash as an escape, and csh a "!" as a reference to its history.
    std::string word = "'";
    for (const char c : text) {
        word += c == '\'' || c == '\\' || c == '!' ? fmt::format("'\\{}'", c) : std::string(1, c);
    }
    return word + "'";
}

std::optional<std::string> proxyWithJumpOptions(std::string_view line)
{
    const auto words = split(line, ' ');
    if (words.size() < 3 || words[0] != "exec" || (words[1] != "ssh" && !words[1].ends_with("/ssh"))) {
        return std::nullopt;
    }
    const auto end = static_cast<std::size_t>(words[1].data() - line.data()) + words[1].size();
    std::string rest(line.substr(end));
    // -q would hide a refused key, which would then be tried again like a dropped connection. Without -W, the line has
    // a remote command, and -q may belong to that.
    if (const auto quiet = rest.find(" -q "); quiet != std::string::npos && rest.find(" -W") != std::string::npos) {
        rest.erase(quiet, 3);
    }
    return fmt::format("{} {}{}", line.substr(0, end), fmt::join(sshOptionsForEveryHop, " "), rest);
}

Command sshScriptCommand(const std::string& host, std::string_view script, const std::vector<std::string>& arguments)
{
    std::string line = "exec sh -c " + quoteForLoginShell(script) + " sh";
    for (const std::string& argument : arguments) {
        line += " " + quoteForLoginShell(argument);
    }
    // As scp does, this sets aside what the user's config holds for interactive logins. A terminal would garble bytes.
    Command command;
    command.arguments = {
        "ssh", "-T", "-x", "-a", "-oClearAllForwardings=yes", "-oRemoteCommand=none", "-oPermitLocalCommand=no"};
    command.arguments.insert(command.arguments.end(), sshOptionsForEveryHop.begin(), sshOptionsForEveryHop.end());
    command.arguments.insert(command.arguments.end(), {"--", host, line});
    return command;
}

Command sshAgentCommand(const SshTarget& target)
{
    // A copy comes first, since it is made where the one in PATH does not suit. A login that runs a command often
    // lacks ~/.local/bin in its PATH.
    static const std::string script =
        fmt::format(R"sh(c="{}/loadline-cli"; p=$2; shift 2; )sh"
                    R"sh(case $p in "~/"*) p=$HOME/${{p#??}};; -*) p=./$p;; "") )sh"
                    R"sh(for p in "$c" "$(command -v loadline-cli)" "$HOME/.local/bin/loadline-cli" loadline-cli; )sh"
                    R"sh(do [ -x "$p" ] && break; done;; esac; exec "$p" agent "$@")sh",
                    copiedRecorderFolder);
    std::vector<std::string> arguments{std::string(version()), target.recorder};
    if (!target.sysroot.empty()) {
        arguments.push_back("--sysroot=" + target.sysroot);
    }
    return sshScriptCommand(target.host, script, arguments);
}

bool sshLoginRefused(std::string_view errors)
{
    // OpenSSH does not translate its messages. The bracket lists the methods, and so tells this from a file's error.
    constexpr auto refusals = std::to_array<std::string_view>(
        {"Permission denied (", "Too many authentication failures", "Host key verification failed"});
    return std::ranges::any_of(
        refusals, [errors](std::string_view refusal) { return errors.find(refusal) != std::string_view::npos; });
}

std::string sshComplaint(std::string_view errors)
{
    if (errors.find("REMOTE HOST IDENTIFICATION HAS CHANGED") != std::string_view::npos) {
        return "its host key is not the one that ssh knows, so this may be another machine";
    }
    // After a jump host or a refusal, the last line says only that the connection was closed.
    const auto lines = split(errors, '\n');
    if (const auto refusal = std::find_if(lines.rbegin(), lines.rend(), sshLoginRefused); refusal != lines.rend()) {
        return printable(trimmed(*refusal));
    }
    const std::string_view text = trimmed(errors);
    return printable(trimmed(text.substr(text.rfind('\n') + 1)));
}

} // namespace loadline
