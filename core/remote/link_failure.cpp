#include "core/remote/link_failure.h"

#include "core/model/text.h"
#include "core/platform/process/exit_status.h"
#include "core/remote/ssh_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace loadline::remote {
namespace {

using Cause = LinkState::Cause;

// The status of ssh for an error of its own (ssh(1)).
constexpr int sshFailed = 255;
constexpr std::size_t longestQuote = 300;

/// What ssh adds after a jump host or a proxy has given the real reason.
bool isAftermath(std::string_view line)
{
    return line.ends_with(" UNKNOWN port 65535") || line.starts_with("kex_exchange_identification: ") ||
           line == "stdio forwarding failed";
}

std::string_view lastLine(std::string_view text)
{
    text = trimmed(text);
    for (auto end = text.rfind('\n'); end != std::string_view::npos && isAftermath(text.substr(end + 1));
         end = text.rfind('\n')) {
        text = trimmed(text.substr(0, end));
    }
    std::string_view line = text.substr(text.rfind('\n') + 1).substr(0, longestQuote);
    if (line.ends_with('.')) {
        line.remove_suffix(1);
    }
    return line;
}

/// What stands between `before` and `after` in the line, or nothing.
std::string_view between(std::string_view line, std::string_view before, std::string_view after)
{
    const auto start = line.find(before);
    const auto end = line.find(after, start);
    return end == std::string_view::npos ? "" : line.substr(0, end).substr(std::min(start + before.size(), end));
}

} // namespace

bool droppedBeforeBanner(std::optional<int> status, std::string_view errors)
{
    // Each hop's ssh reports that its connection was closed, whatever the cause at an earlier hop. So a drop is told by
    // the lack of any other cause.
    int closed = 0;
    int beforeBanner = 0; // OpenSSH 9.2 says so for each hop. Later releases mostly do not.
    bool otherText = false;
    for (const std::string_view line : split(errors, '\n')) {
        if (line.starts_with("Connection closed by ") || line.starts_with("Connection reset by ")) {
            ++closed;
        } else if (line.starts_with("kex_exchange_identification: ")) {
            ++beforeBanner;
        } else if (line.starts_with("ssh: ") || line.starts_with("stdio forwarding failed") ||
                   line.starts_with("Stdio forwarding request failed") || sshLoginRefused(line)) {
            return false;
        } else if (!line.starts_with("Warning: ")) {
            otherText = true;
        }
    }
    // Other text is a proxy's error, a reason for a refusal, or the banner of a jump host that was passed. Only the
    // last of these goes with a drop, which a second hop then confirms.
    return status == sshFailed && (otherText ? closed > 1 && beforeBanner != 1 : closed > 0);
}

std::string missingLibraries(std::string_view errors)
{
    std::set<std::string_view> names;
    for (const std::string_view line : split(errors, '\n')) {
        // As glibc's loader words them; the last is from its listing, which ldd prints.
        names.insert(between(line, "shared libraries: ", ": cannot open shared object"));
        names.insert(between(line, ": version `", "' not found"));
        names.insert(between(line, "\t", " => not found"));
    }
    names.erase("");
    return printable(fmt::format("{}", fmt::join(names, ", ")).substr(0, longestQuote));
}

LinkState linkDown(Cause cause, std::string_view reason)
{
    return {.phase = LinkState::Phase::Down, .cause = cause, .reason = printable(reason)};
}

LinkState explainEnd(std::optional<int> status, const std::string& errors, bool greeted)
{
    const std::string said(lastLine(errors));
    const auto withQuote = [&](const std::string& reason) { return said.empty() ? reason : reason + ": " + said; };
    if (status == sshFailed) {
        return linkDown(Cause::Transport, withQuote(greeted ? "the connection was lost" : "cannot connect"));
    }
    if (const std::string missing = missingLibraries(errors); !greeted && !missing.empty()) {
        return linkDown(Cause::CannotRun, "the host cannot run the recorder, since it lacks " + missing);
    }
    if (!greeted && status == exit_status::notFound) {
        return linkDown(Cause::NoProgram, withQuote("the host has no recorder"));
    }
    if (!greeted && status == exit_status::notExecutable) {
        return linkDown(Cause::CannotRun, withQuote("the host cannot run the recorder"));
    }
    if (!greeted && errors.find("loadline-cli: unknown command 'agent'") != std::string::npos) {
        return linkDown(Cause::VersionMismatch, "the host's loadline-cli is too old to have an agent");
    }
    const std::string how = status ? "ended with status " + std::to_string(*status) : "closed its output";
    return linkDown(Cause::Ended, withQuote(greeted ? "the agent " + how : "the command " + how + " before any hello"));
}

} // namespace loadline::remote
