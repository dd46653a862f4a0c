#include "core/collect/probe/descriptor_search.h"

#include "core/collect/probe/block_reader.h"
#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <algorithm>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds youth = 2s;
constexpr Nanoseconds longestWait = 900ms;
/// A listing takes time for each descriptor, so beyond 10,000 of them the looks grow rarer.
constexpr Nanoseconds restPerDescriptor = 80us;
constexpr std::size_t maxNew = 16384;

} // namespace

bool DescriptorSearch::isDue(const Machine& machine, const WatchedProcess& process, Nanoseconds interval)
{
    const Nanoseconds now = machine.clock->monotonic();
    if (lookedAt_) {
        const Nanoseconds waited = now - *lookedAt_;
        const bool young = machine.clock->sinceBoot() - process.id.started < youth;
        if ((!young && waited + interval < longestWait) || waited < restPerDescriptor * std::ssize(known_)) {
            return false;
        }
    }
    lookedAt_ = now;
    // Only a process that runs can make a probe, and asking its clock is far cheaper than a listing.
    const auto cpuTime = machine.root.sharesPidNamespace() ? processCpuTime(process.id.id) : std::nullopt;
    if (!cpuTime || cpuTime != cpuTime_) {
        unchecked_ = std::max<std::size_t>(known_.size(), 1);
    }
    cpuTime_ = cpuTime;
    return unchecked_ > 0;
}

Result<std::vector<std::string>> DescriptorSearch::look(const Machine& machine, const WatchedProcess& process,
                                                        Nanoseconds interval, std::size_t maxOld)
{
    if (process.ranExec) {
        *this = {};
    }
    std::vector<std::string> paths;
    if (!isDue(machine, process, interval)) {
        return paths;
    }
    const std::string folder = "/proc/" + std::to_string(process.id.id) + "/fd/";
    const auto entries = machine.root.listNumbered(folder);
    if (!entries) {
        unchecked_ = 0;
        return entries.error();
    }
    const auto examine = [&](int number) {
        std::string path = folder + std::to_string(number);
        if (namesProbeBlock(machine.root.readLink(path).valueOr(""))) {
            paths.push_back(std::move(path));
        }
    };
    const std::size_t old = std::min(maxOld, known_.size());
    for (std::size_t count = 0; count < old; ++count) {
        turn_ = (turn_ + 1) % known_.size();
        examine(known_[turn_]);
    }
    unchecked_ = known_.empty() ? 0 : unchecked_ - std::min(unchecked_, old);

    std::vector<int> known;
    std::size_t fresh = 0;
    for (const NumberedEntry& entry : *entries) {
        if (std::ranges::binary_search(known_, entry.number)) {
            known.push_back(entry.number);
        } else if (++fresh <= maxNew) {
            examine(entry.number);
            known.push_back(entry.number);
        } else {
            cpuTime_.reset();
        }
    }
    known_ = std::move(known);
    return paths;
}

void DescriptorSearch::retry(std::string_view path)
{
    std::erase(known_, parseNumber<int>(path.substr(path.rfind('/') + 1)).value_or(-1));
    cpuTime_.reset();
}

/// It is the last of NSpid (proc(5)).
std::uint64_t DescriptorSearch::innermostPid(const FileRoot& root, Pid pid)
{
    const std::string status = root.read("/proc/" + std::to_string(pid) + "/status").valueOr("");
    for (const std::string_view line : split(status, '\n')) {
        if (line.starts_with("NSpid:")) {
            return parseNumber<std::uint64_t>(split(line, '\t').back()).value_or(0);
        }
    }
    return static_cast<std::uint64_t>(pid);
}

} // namespace loadline
