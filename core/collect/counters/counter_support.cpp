#include "core/collect/counters/counter_support.h"

#include "core/collect/pmu.h"
#include "core/model/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace loadline {
namespace {

constexpr std::uint64_t dummyEvent = 9; // PERF_COUNT_SW_DUMMY, which needs no hardware.

/// The PMUs of cores have `cpus`, where others have `cpumask`. If there are several, the upper half of a generic
/// event's config picks one (PERF_PMU_TYPE_SHIFT in the kernel's perf_event.h).
std::vector<std::uint64_t> findCoreTypes(const FileRoot& root)
{
    std::vector<std::uint64_t> types;
    for (const std::string& name : root.list(pmuFolder).valueOr({})) {
        if (root.readTrimmed(fmt::format("{}/{}/cpus", pmuFolder, name)).valueOr("").empty()) {
            continue;
        }
        if (const auto type = readPmu(root, name).type) {
            types.push_back(std::uint64_t{*type} << 32);
        }
    }
    return types.size() > 1 ? types : std::vector<std::uint64_t>{0};
}

Gap deniedGap(const FileRoot& root)
{
    const auto level = parseNumber<int>(root.read("/proc/sys/kernel/perf_event_paranoid").valueOr(""));
    if (level && *level > 2) {
        return {GapReason::Denied, fmt::format("perf_event_paranoid is {}", *level),
                "Record as root, or run \"sudo sysctl kernel.perf_event_paranoid=2\", which lets users count the "
                "events of their own processes."};
    }
    return {GapReason::Denied, "the kernel refused perf_event_open",
            "A container needs CAP_PERFMON and a seccomp profile that allows the call."};
}

/// Why no event at all can be counted, if so. It also finds out whether kernel mode may be counted.
std::optional<Gap> probeKernel(const FileRoot& root, const CounterCalls& calls, bool& userOnly)
{
    if (!root.sharesPidNamespace()) {
        return Gap{GapReason::Unsupported, "the watched /proc is not of Loadline's PID namespace",
                   "Run Loadline on the host, or in a container started with --pid=host."};
    }
    std::error_code error = calls.open({TaskEvent::software, dummyEvent}).error();
    userOnly = isDenial(error); // perf_event_paranoid 2 allows no more.
    if (userOnly) {
        error = calls.open({TaskEvent::software, dummyEvent, 0, true}).error();
    }
    if (isDenial(error)) {
        return deniedGap(root);
    }
    if (error == std::errc::function_not_supported) {
        return Gap{GapReason::Unsupported, "the kernel has no perf_event_open", {}};
    }
    if (error == std::errc::invalid_argument) {
        return Gap{GapReason::Unsupported, "the kernel cannot count a process apart from its children",
                   "Use Linux 5.13 or later."};
    }
    return error ? std::optional(gapForProcess(error)) : std::nullopt;
}

bool meansNoSuchEvent(std::error_code error)
{
    return error == std::errc::no_such_file_or_directory || error == std::errc::invalid_argument ||
           error == std::errc::operation_not_supported || error == std::errc::no_such_device;
}

std::optional<Gap> probeEvent(const FileRoot& root, const CounterCalls& calls, const CounterSupport& support,
                              const HardwareEvent& event)
{
    std::size_t opened = 0;
    for (const std::uint64_t coreType : support.coreTypes) {
        const auto error = calls.open({TaskEvent::hardware, coreType | event.config, 0, support.userOnly}).error();
        if (error && !meansNoSuchEvent(error)) {
            return isDenial(error) ? deniedGap(root) : gapForProcess(error);
        }
        opened += error ? 0 : 1;
    }
    if (opened == 0) {
        return Gap{GapReason::Unsupported, fmt::format("this CPU does not count {}", event.name), {}};
    }
    if (opened < support.coreTypes.size()) {
        return Gap{GapReason::Partial, fmt::format("only some types of core count {}", event.name), {}};
    }
    return std::nullopt;
}

} // namespace

CounterSupport probeCounters(const FileRoot& root, const CounterCalls& calls)
{
    CounterSupport support{.coreTypes = findCoreTypes(root)};
    std::optional<Gap> nothing = probeKernel(root, calls, support.userOnly);
    std::vector<std::string_view> counted;
    for (std::size_t index = 0; index < hardwareEvents.size() && !nothing; ++index) {
        support.missing[index] = probeEvent(root, calls, support, hardwareEvents[index]);
        if (!support.missing[index]) {
            counted.push_back(hardwareEvents[index].name);
        }
    }
    if (!nothing && counted.empty()) {
        nothing = support.missing.front()->reason != GapReason::Unsupported
                      ? support.missing.front()
                      : Gap{GapReason::Unsupported, "this machine has no hardware counters",
                            "In a virtual machine, have the hypervisor pass the CPU's PMU through."};
    }
    if (nothing) {
        support.missing.fill(nothing);
        support.status = SourceStatus::from("counters", *nothing);
    } else {
        support.status = SourceStatus::working(
            "counters", fmt::format("{}{}", fmt::join(counted, ", "), support.userOnly ? "; in user mode only" : ""));
    }
    return support;
}

Gap gapForProcess(std::error_code error)
{
    if (isDenial(error)) {
        return {GapReason::Denied, "the process's events may not be counted",
                "Run Loadline as the user who owns the job."};
    }
    if (error == std::errc::too_many_files_open) {
        return {GapReason::Failed, "too few descriptors are left for a counter on every thread",
                "Raise the limit on open files (ulimit -n), or launch the job through Loadline."};
    }
    if (isAbsence(error)) {
        return {GapReason::Failed, "the process ended before its counters were open", {}};
    }
    return {GapReason::Failed, "cannot open a counter: " + error.message(), {}};
}

} // namespace loadline
