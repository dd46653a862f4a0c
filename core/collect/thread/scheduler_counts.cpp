#include "core/collect/thread/scheduler_counts.h"

#include "core/collect/process/proc_status.h"
#include "core/collect/read_failure.h"
#include "core/model/text.h"

#include <fmt/format.h>

namespace loadline {
namespace {

/// Lines are "se.nr_migrations     :     12". The thread's name comes first, but is too short to pass for a key.
std::optional<std::int64_t> schedNumber(std::string_view sched, std::string_view lineStart)
{
    const auto colon = sched.find(':', sched.find(lineStart));
    if (colon == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view rest = sched.substr(colon + 1);
    return parseNumber<std::int64_t>(rest.substr(0, rest.find('\n')));
}

Reading countOr(std::optional<std::int64_t> count, const Reading& gap)
{
    return count ? Reading(static_cast<double>(*count)) : gap;
}

} // namespace

std::optional<SchedulerCounts> readSchedulerCounts(const FileRoot& root, Pid process, Pid thread)
{
    static const Reading noMigrations = Gap{GapReason::Unsupported, "this kernel does not show a thread's migrations",
                                            "Use a kernel built with CONFIG_SCHED_DEBUG."};
    static const Reading noSwitches = Gap{GapReason::Unsupported, "this kernel does not show context switches", {}};

    const auto sched = root.read(fmt::format("/proc/{}/task/{}/sched", process, thread));
    const std::string_view text = sched ? std::string_view(*sched) : std::string_view();
    const Reading migrations = sched || isAbsence(sched.error())
                                   ? countOr(schedNumber(text, "\nse.nr_migrations "), noMigrations)
                                   : gapForRead("the thread's sched", sched.error());
    const auto voluntary = schedNumber(text, "\nnr_voluntary_switches ");
    const auto involuntary = schedNumber(text, "\nnr_involuntary_switches ");
    if (voluntary && involuntary) {
        return SchedulerCounts{static_cast<double>(*voluntary), static_cast<double>(*involuntary), migrations, "sched"};
    }

    const auto status = root.read(fmt::format("/proc/{}/task/{}/status", process, thread));
    if (status) {
        return SchedulerCounts{countOr(statusNumber(*status, "voluntary_ctxt_switches"), noSwitches),
                               countOr(statusNumber(*status, "nonvoluntary_ctxt_switches"), noSwitches), migrations,
                               "status"};
    }
    if (isAbsence(status.error()) && !root.exists(fmt::format("/proc/{}/task/{}", process, thread))) {
        return std::nullopt;
    }
    const Reading gap = isAbsence(status.error()) ? noSwitches : gapForRead("the thread's status", status.error());
    return SchedulerCounts{gap, gap, migrations, "status"};
}

} // namespace loadline
