#include "core/collect/dram/helper_grant.h"

#include "core/model/text.h"
#include "core/platform/system/installation.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

using Through = DramAuthorisation::Through;

// pkexec(1)
constexpr int dismissed = 126;
constexpr int notAuthorised = 127;

Gap denied(std::string detail, std::string_view advice)
{
    return {GapReason::Denied, std::move(detail),
            fmt::format("{}, or have an administrator run \"sysctl kernel.perf_event_paranoid=0\".", advice)};
}

Gap startFailure(std::string_view program, std::error_code error)
{
    if (error == std::errc::operation_canceled) {
        return denied("the authorisation was cancelled", "Try again");
    }
    if (error == std::errc::bad_message) {
        return denied(fmt::format("cannot understand the answer of {}", perfHelperName),
                      "Install the helper that came with this version of Loadline");
    }
    if (isAbsence(error)) {
        return denied(fmt::format("{} is not installed", program), fmt::format("Install {}", program));
    }
    return denied(fmt::format("cannot run {}: {}", program, error.message()), "Try again");
}

Gap exitFailure(Through through, const HelperRun& run)
{
    const auto says = [&](std::string_view text) { return run.complaint.find(text) != std::string::npos; };
    if (run.status == PerfHelperNoSocket) {
        return denied(
            fmt::format("{} was cut off from its socket, as happens when sudo logs input and output", perfHelperName),
            "Give the helper the NOLOG_INPUT tag in sudoers");
    }
    if (through == Through::Sudo && run.status == 1) {
        return denied("sudo refused to run " + std::string(perfHelperName),
                      "Try again from a terminal, as a user whom sudoers allows to run it");
    }
    if (through == Through::Polkit && run.status == dismissed) {
        return denied("the authorisation was dismissed", "Try again and give the password");
    }
    if (says("No authentication agent")) {
        return denied("no polkit authentication agent is running", "Start your desktop's polkit agent and try again");
    }
    if (run.status == notAuthorised && says("Not authorized")) {
        return denied("the authorisation was refused", "Try again with an administrator's password");
    }
    const std::string firstLine = printable(run.complaint.substr(0, run.complaint.find('\n')));
    return denied(fmt::format("running {} failed with status {}{}{}", perfHelperName, run.status,
                              firstLine.empty() ? "" : ": ", firstLine),
                  through == Through::Polkit ? "Check that the polkit service is running" : "Try again");
}

std::optional<Gap> refusalIn(Through through, const HelperRun& run)
{
    if (run.error) {
        return startFailure(through == Through::Sudo ? "sudo" : "pkexec", run.error);
    }
    if (run.status != PerfHelperDone) {
        return exitFailure(through, run);
    }
    if (run.counters.empty()) {
        return Gap{GapReason::Denied, fmt::format("{} found no memory-controller counters", perfHelperName),
                   "It reads this machine's own /sys, whatever --sysroot says."};
    }
    if (std::ranges::any_of(run.counters, [](const PassedCounter& counter) { return !!counter.file; })) {
        return std::nullopt;
    }
    const std::error_code error = run.counters.front().file.error();
    return Gap{GapReason::Denied, fmt::format("{} could not open the counters: {}", perfHelperName, error.message()),
               isDenial(error) ? "A container needs CAP_PERFMON and a seccomp profile that allows perf_event_open."
                               : ""};
}

} // namespace

HelperGrant grantFrom(Through through, HelperRun run)
{
    if (auto refusal = refusalIn(through, run)) {
        return {.refusal = std::move(refusal)};
    }
    return {.counters = std::move(run.counters)};
}

HelperGrant askPerfHelper(Through through, const std::stop_token& stop)
{
    const auto helper = findCompanion(perfHelperName);
    if (!helper) {
        return {.refusal =
                    denied(fmt::format("{} is not installed", perfHelperName), "Put it beside Loadline's programs")};
    }
    // sudo converses with the user. pkexec is kept from doing so on a terminal that nobody may be looking at.
    return grantFrom(through,
                     through == Through::Sudo
                         ? runPerfHelper({"sudo", "--", *helper}, HelperErrors::Show, stop)
                         : runPerfHelper({"pkexec", "--disable-internal-agent", *helper}, HelperErrors::Keep, stop));
}

} // namespace loadline
