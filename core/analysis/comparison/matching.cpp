#include "core/analysis/comparison/matching.h"

#include "core/analysis/comparison/pairing.h"
#include "core/analysis/comparison/task_matching.h"
#include "core/analysis/phases.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace loadline {
namespace {

using NameMap = std::map<std::string, std::string>;

NameMap matchDevices(const Directory& a, const Directory& b)
{
    const auto inOrder = [](const Directory& directory) {
        std::vector<const DeviceInfo*> devices;
        for (const auto& [id, device] : directory.devices()) {
            devices.push_back(&device);
        }
        std::ranges::sort(devices, {}, [](const DeviceInfo* each) { return std::pair(each->index, each->id); });
        return devices;
    };
    auto ofA = inOrder(a);
    auto ofB = inOrder(b);
    NameMap matches;
    const auto pairBy = [&](const auto& keyOf) {
        for (const auto& [one, other] : takePairs(ofA, ofB, keyOf)) {
            matches[other->id] = one->id;
        }
    };
    // A scheduler hands a job whichever GPUs are free, so being chosen counts for more than the id.
    pairBy([](const DeviceInfo* each) { return std::pair(each->chosen, each->id); });
    pairBy([](const DeviceInfo* each) { return std::pair(each->chosen, each->parent.empty()); });
    return matches;
}

bool isOfCgroup(const SeriesInfo& series)
{
    return series.metric->scope == Metric::Scope::Cgroup;
}

/// By path, else by the metric that first names them and the order in which it does.
NameMap matchCgroups(const Directory& a, const Directory& b)
{
    const auto firstSeries = [](const Directory& directory) {
        std::vector<const SeriesInfo*> first;
        std::set<std::string_view> seen;
        for (const auto& [id, series] : directory.series()) {
            if (isOfCgroup(series) && seen.insert(series.subject.part).second) {
                first.push_back(&series);
            }
        }
        return first;
    };
    auto ofA = firstSeries(a);
    auto ofB = firstSeries(b);
    NameMap matches;
    const auto pairBy = [&](const auto& keyOf) {
        for (const auto& [one, other] : takePairs(ofA, ofB, keyOf)) {
            matches[other->subject.part] = one->subject.part;
        }
    };
    pairBy([](const SeriesInfo* each) { return each->subject.part; });
    pairBy([](const SeriesInfo* each) { return each->metric->id; });
    pairBy([](const SeriesInfo* /*each*/) { return 0; });
    return matches;
}

/// An affinity's part lists the CPUs, which is its value and not its name.
Subject meaningOf(const SeriesInfo& series)
{
    Subject subject = series.subject;
    if (series.metric->id == "process.cpu.affinity") {
        subject.part.clear();
    }
    return subject;
}

/// False if `key` has no counterpart.
template <typename Key>
bool translate(Key& key, const std::map<Key, Key>& counterparts)
{
    const auto found = counterparts.find(key);
    if (found != counterparts.end()) {
        key = found->second;
    }
    return found != counterparts.end();
}

} // namespace

std::vector<SeriesMatch> matchSeries(const Directory& a, const Directory& b)
{
    const TaskMap processes = matchProcesses(a, b);
    const TaskMap threads = matchThreads(a, b, processes);
    const NameMap devices = matchDevices(a, b);
    const NameMap cgroups = matchCgroups(a, b);

    // An id of B's with no counterpart may equal an unrelated one of A's, so the key says whose ids it has.
    std::map<std::tuple<bool, Subject, std::size_t>, SeriesMatch> byMeaning;
    for (const auto& [id, series] : a.series()) {
        byMeaning[{false, meaningOf(series), series.metric->id.index()}].a.push_back(&series);
    }
    for (const auto& [id, series] : b.series()) {
        Subject inA = meaningOf(series);
        const bool known = (!inA.process || translate(inA.process, processes)) &&
                           (!inA.thread || translate(inA.thread, threads)) &&
                           (b.device(inA.device) == nullptr || translate(inA.device, devices)) &&
                           (!isOfCgroup(series) || translate(inA.part, cgroups));
        byMeaning[{!known, known ? inA : meaningOf(series), series.metric->id.index()}].b.push_back(&series);
    }
    std::vector<SeriesMatch> matches;
    matches.reserve(byMeaning.size());
    for (auto& [meaning, match] : byMeaning) {
        matches.push_back(std::move(match));
    }
    return matches;
}

std::vector<SharedMarker> sharedMarkers(const Snapshot& a, const Snapshot& b)
{
    std::map<std::string, Nanoseconds> firstInA;
    for (const Event& marker : markersOf(a)) {
        firstInA.try_emplace(marker.text, marker.time);
    }
    std::vector<SharedMarker> shared;
    for (const Event& marker : markersOf(b)) {
        if (const auto found = firstInA.find(marker.text); found != firstInA.end()) {
            shared.push_back({marker.text, found->second, marker.time});
            firstInA.erase(found);
        }
    }
    return shared;
}

} // namespace loadline
