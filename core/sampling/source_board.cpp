#include "core/sampling/source_board.h"

#include "core/platform/system/log.h"
#include "core/platform/system/os.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

void logStatus(const SourceStatus& status)
{
    if (!status.problem) {
        log::debug(fmt::format("source {}: {}", status.id, status.detail));
    } else {
        log::fault(fmt::format("source {}: {}: {}", status.id, nameOf(*status.problem), status.detail));
    }
}

/// A source that several collectors feed is as good as its real faults let it be. One vendor's absence is no fault.
int weight(const SourceStatus& status)
{
    return !status.problem ? 1 : status.problem == GapReason::Unsupported ? 0 : 2;
}

} // namespace

void SourceBoard::report(std::string_view reporter, std::vector<SourceStatus> statuses)
{
    std::vector<SourceStatus>& known = reports_[reporter];
    for (const SourceStatus& status : statuses) {
        if (std::ranges::find(known, status) == known.end()) {
            logStatus(status);
        }
    }
    known = std::move(statuses);
}

void SourceBoard::forget(std::string_view reporter)
{
    reports_.erase(reporter);
}

SourceStatus SourceBoard::merged(std::string_view id) const
{
    std::optional<SourceStatus> result;
    bool anyWorks = false;
    for (const auto& [reporter, statuses] : reports_) {
        const auto status = std::ranges::find(statuses, id, &SourceStatus::id);
        if (status == statuses.end()) {
            continue;
        }
        anyWorks |= !status->problem;
        if (!result || weight(*status) > weight(*result)) {
            result = *status;
        } else if (weight(*status) == weight(*result) && status->detail != result->detail) {
            result->detail += "; " + status->detail;
        }
    }
    if (result && result->problem && anyWorks) {
        result->problem = GapReason::Partial;
    }
    return result.value_or(
        SourceStatus::from(std::string(id), {GapReason::Unsupported, "no source that it needs is answering", {}}));
}

std::vector<SourceStatus> SourceBoard::statuses(const std::vector<std::string>& switchedOff) const
{
    std::vector<SourceStatus> all{merged("process")};
    for (const std::string_view id : optionalSources()) {
        if (std::ranges::find(switchedOff, id) == switchedOff.end()) {
            all.push_back(merged(id));
        } else {
            const Gap off = Gap::ofSwitchedOffSource();
            const char* remedy =
                id == "counters" && !onWindows ? "Switch it on with --counters, or in the window's Sources." : "";
            all.push_back({std::string(id), off.reason, off.detail, remedy, false});
        }
    }
    return all;
}

} // namespace loadline
