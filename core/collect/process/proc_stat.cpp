#include "core/collect/process/proc_stat.h"

#include "core/model/text.h"

#include <array>

namespace loadline {
namespace {

/// Numbered as in proc(5).
enum Field : std::size_t {
    State = 3,
    Parent = 4,
    Group = 5,
    Session = 6,
    Flags = 9,
    MinorFaults = 10,
    MajorFaults = 12,
    UserTime = 14,
    SystemTime = 15,
    ReapedUserTime = 16,
    ReapedSystemTime = 17,
    Threads = 20,
    StartTime = 22,
    VirtualSize = 23,
    Resident = 24,
    StackStart = 28,
    IgnoredSignals = 33,
    ExitSignal = 38,
    LastCpu = 39,
};

constexpr std::uint64_t kernelThreadFlag = 0x00200000; // PF_KTHREAD in the kernel's sched.h.
constexpr std::uint64_t forkNoExecFlag = 0x00000040;   // PF_FORKNOEXEC.
constexpr std::uint64_t signaledFlag = 0x00000400;     // PF_SIGNALED.
constexpr std::uint64_t childSignalBit = 1U << 16U;    // SIGCHLD is 17.
constexpr std::uint64_t maxTicks = 200'000'000'000;    // Four of these still fit in Nanoseconds.

std::optional<std::chrono::milliseconds> parseTicks(std::string_view text)
{
    const auto ticks = parseNumber<std::uint64_t>(text);
    return ticks && *ticks <= maxTicks ? std::optional(static_cast<std::int64_t>(*ticks) * clockTick) : std::nullopt;
}

} // namespace

std::optional<ProcStat> parseProcStat(std::string_view text)
{
    // The name is not escaped and may hold ")", so it ends at the last one.
    const auto open = text.find('(');
    const auto close = text.rfind(')');
    if (open == std::string_view::npos || close == std::string_view::npos || close < open) {
        return std::nullopt;
    }
    std::array<std::string_view, LastCpu + 1> fields;
    std::string_view rest = trimmed(text.substr(close + 1));
    for (std::size_t field = State; field < fields.size() && !rest.empty(); ++field) {
        const auto end = std::min(rest.find(' '), rest.size());
        fields[field] = rest.substr(0, end);
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }

    const auto id = parseNumber<Pid>(text.substr(0, open));
    const auto parent = parseNumber<Pid>(fields[Parent]);
    const auto started = parseTicks(fields[StartTime]);
    const auto user = parseTicks(fields[UserTime]);
    const auto system = parseTicks(fields[SystemTime]);
    const auto reapedUser = parseTicks(fields[ReapedUserTime]);
    const auto reapedSystem = parseTicks(fields[ReapedSystemTime]);
    const auto threads = parseNumber<int>(fields[Threads]);
    const auto resident = parseNumber<std::int64_t>(fields[Resident]);
    if (!id || *id <= 0 || !parent || !started || !user || !system || !reapedUser || !reapedSystem || !threads ||
        !resident || fields[State].size() != 1) {
        return std::nullopt;
    }
    const auto flags = parseNumber<std::uint64_t>(fields[Flags]).value_or(0);
    return ProcStat{
        .id = {*id, *started},
        .name = std::string(text.substr(open + 1, close - open - 1)),
        .state = fields[State][0],
        .parent = *parent,
        .kernelThread = (flags & kernelThreadFlag) != 0,
        .groupLeader = fields[ExitSignal] != "-1",
        .cpu = *user + *system,
        .reapedCpu = *reapedUser + *reapedSystem,
        .threads = *threads,
        .residentPages = *resident,
        .stackStart = parseNumber<std::uint64_t>(fields[StackStart]).value_or(0),
        .systemCpu = *system,
        .minorFaults = parseNumber<std::uint64_t>(fields[MinorFaults]),
        .majorFaults = parseNumber<std::uint64_t>(fields[MajorFaults]),
        .lastCpu = parseNumber<unsigned>(fields[LastCpu]),
        .group = parseNumber<Pid>(fields[Group]).value_or(0),
        .session = parseNumber<Pid>(fields[Session]).value_or(0),
        .ignoresChildExits = (parseNumber<std::uint64_t>(fields[IgnoredSignals]).value_or(0) & childSignalBit) != 0,
        .forkedWithoutExec = (flags & forkNoExecFlag) != 0,
        .virtualBytes = parseNumber<std::uint64_t>(fields[VirtualSize]).value_or(0),
        .killed = (flags & signaledFlag) != 0,
    };
}

} // namespace loadline
