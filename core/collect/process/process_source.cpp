#include "core/collect/process/process_source.h"

#include "core/collect/process/identify.h"
#include "core/collect/process/orphan_links.h"
#include "core/platform/system/os.h"
#include "core/platform/system/system.h"

#include <algorithm>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::ptrdiff_t topCount = 10;
/// A process this young may be between fork and exec, under its parent's name.
constexpr Nanoseconds youth = 1s;

ProcessInfo unwatched(const ProcessEntry& entry)
{
    return {.id = entry.stat.id, .parent = entry.ancestor, .name = entry.stat.name};
}

/// Most of a user's programs descend from Explorer, and would be watched with it.
bool isWindowsDesktop(const ProcessEntry* entry)
{
    return onWindows && entry != nullptr && (entry->stat.name == "explorer.exe" || entry->stat.name == "dwm.exe");
}

} // namespace

std::vector<SurveyRates::Rate> SurveyRates::update(const ProcessTable& table)
{
    const auto before = std::exchange(surveyedAt_, table.surveyedAt());
    const bool fresh = surveyedAt_ != before;
    if (fresh && before) {
        span_ = *surveyedAt_ - *before;
    }
    std::vector<Rate> rates;
    std::vector<Mark> marks;
    rates.reserve(table.entries().size());
    marks.reserve(table.entries().size());
    auto old = marks_.begin();
    for (const auto& [pid, entry] : table.entries()) {
        if (entry.stat.exited()) {
            continue;
        }
        while (old != marks_.end() && old->id.id < pid) {
            ++old;
        }
        const bool known = old != marks_.end() && old->id == entry.stat.id;
        std::optional<double> cpu = known && !fresh ? old->cpu : std::nullopt;
        // One that was found since the survey before is new, and has used all its time since.
        const Nanoseconds from = known ? old->total : Nanoseconds{0};
        const bool surveyed = surveyedAt_ && entry.foundAt <= *surveyedAt_;
        if (fresh && before && surveyed && (known || entry.foundAt > *before) && entry.cpu >= from) {
            cpu = 100 * toSeconds(entry.cpu - from) / toSeconds(span_);
        }
        if (surveyed) {
            marks.push_back({entry.stat.id, entry.cpu, cpu});
        }
        rates.push_back({&entry, cpu});
    }
    marks_ = std::move(marks);
    return rates;
}

std::optional<double> residentBytes(const ProcStat& stat)
{
    static const auto bytesInPage = static_cast<double>(pageSize());
    return stat.residentPages > 0 ? std::optional(static_cast<double>(stat.residentPages) * bytesInPage) : std::nullopt;
}

ProcessSource::ProcessSource(const Machine& machine)
    : machine_(machine), table_(machine), details_(machine.root), watchSet_(machine.root.ownPid()), watched_(machine)
{
}

void ProcessSource::configure(WatchList watch, bool listWanted)
{
    needsOrigins_ |= (listWanted && !listWanted_) || (!watch.cgroups.empty() && !wantsCgroups());
    if (listWanted != listWanted_) {
        topRates_ = {};
    }
    for (const TaskId id : watch.processes) {
        table_.expect(id);
    }
    watchSet_.setList(std::move(watch));
    listWanted_ = listWanted;
}

void ProcessSource::noteGpuProcess(TaskId id, bool works)
{
    if (id.started == TaskId::unknownStart) {
        return;
    }
    if (works && !isWindowsDesktop(table_.find(id))) {
        watchSet_.addGpuProcess(id);
    }
    if (!watched_.contains(id)) {
        others_.insert(id);
    }
}

std::vector<WatchedProcess> ProcessSource::collect(bool baseline, Nanoseconds timeout, Batch& batch)
{
    const Nanoseconds now = machine_.clock->monotonic();
    const bool slowWork = baseline || now - slowWorkAt_ >= surveyPeriod;
    if (slowWork) {
        slowWorkAt_ = now;
    }
    const auto revision = table_.revision();
    discover();
    if (slowWork && looksAtAll()) {
        table_.survey();
    } else if (watchSet_.hasPatterns()) {
        refreshYoungProcesses();
    }
    if (watchSet_.hasPatterns() ? slowWork || table_.revision() != revision : slowWork && listWanted_) {
        loadDetails(true, timeout);
    }
    watchSet_.update(table_);

    auto findings = watched_.measure(baseline, now, watchSet_, table_, batch);
    loadDetails(false, timeout);
    watched_.describe(table_, batch);
    for (const TaskId id : findings.released) {
        others_.insert(id);
    }
    if (slowWork && listWanted_) {
        reportTopConsumers(batch);
    }
    if (slowWork || !findings.released.empty()) {
        followOthers(batch);
    }
    batch.statuses.push_back(table_.status());
    return std::move(findings.alive);
}

void ProcessSource::prepareList()
{
    constexpr Nanoseconds timeout = 5ms;
    const auto surveyedAt = table_.surveyedAt();
    if (!surveyedAt || machine_.clock->monotonic() - *surveyedAt > freshSurvey) {
        discover();
        table_.survey();
    }
    loadDetails(true, timeout);
    watchSet_.update(table_);
}

void ProcessSource::discover()
{
    table_.discover();
    linkOrphans(table_, watchSet_, machine_.root);
}

void ProcessSource::refreshYoungProcesses()
{
    const Nanoseconds bornAfter = machine_.clock->sinceBoot() - youth;
    std::vector<TaskId> young;
    for (const auto& [pid, entry] : table_.entries()) {
        if (entry.stat.id.started > bornAfter) {
            young.push_back(entry.stat.id);
        }
    }
    for (const TaskId id : young) {
        table_.refresh(id);
    }
}

void ProcessSource::loadDetails(bool everyone, Nanoseconds timeout)
{
    const WatchList& list = watchSet_.list();
    const Nanoseconds now = machine_.clock->monotonic();
    // A running process can rewrite its command line or be moved to another cgroup.
    const Nanoseconds maximumAge = list.commandLines.empty() && list.cgroups.empty() ? 10s : surveyPeriod;
    std::vector<DetailLoader::Request> wanted;
    const auto consider = [&](const ProcessEntry* entry) {
        if (entry == nullptr) {
            return;
        }
        const bool lacksRank = listWanted_ && entry->details.rankOfStack != entry->stat.stackStart;
        const bool lacksOrigin = everyone && needsOrigins_ && (lacksRank || entry->details.cgroups.empty());
        if (!entry->detailsAt || lacksOrigin || (entry->ranSinceDetails && now - *entry->detailsAt >= maximumAge)) {
            wanted.push_back(
                {entry->stat.id, entry->stat.name, lacksRank ? std::optional(entry->stat.stackStart) : std::nullopt});
        }
    };
    if (everyone) {
        for (const auto& [pid, entry] : table_.entries()) {
            consider(&entry);
        }
    } else {
        for (const WatchSet::Member& member : watchSet_.members()) {
            consider(table_.find(member.id));
        }
    }
    if (details_.load(std::move(wanted), wantsCgroups(), timeout, table_) && everyone) {
        needsOrigins_ = false;
    }
}

void ProcessSource::reportTopConsumers(Batch& batch)
{
    using Rate = SurveyRates::Rate;

    std::vector<Rate> rates = topRates_.update(table_);
    const auto top = [&rates](auto figure) {
        const auto end = rates.begin() + std::min(topCount, std::ssize(rates));
        std::ranges::partial_sort(rates, end, std::greater(), figure);
        return std::vector(rates.begin(), end);
    };
    const auto record = [&](const Rate& rate, MetricId what, const Reading& reading, std::string_view method) {
        const TaskId id = rate.entry->stat.id;
        if (reading.value() > 0.0 && !watched_.contains(id)) {
            others_.insert(id);
            batch.add(what, {.process = id}, reading, {method, topRates_.span()});
        }
    };
    const bool exact = table_.hasCpuClocks();
    for (const Rate& rate : top([](const Rate& each) { return each.cpu.value_or(0); })) {
        record(rate, "process.cpu", {rate.cpu.value_or(0), exact ? Qualifier::None : Qualifier::Approximate},
               cpuMethod(exact).name);
    }
    for (const Rate& rate : top([](const Rate& each) { return each.entry->stat.residentPages; })) {
        if (!sharesParentsMemory(machine_.root, rate.entry->stat)) {
            record(rate, "process.memory.rss", residentBytes(rate.entry->stat).value_or(0), listMethod().name);
        }
    }
}

void ProcessSource::followOthers(Batch& batch)
{
    std::erase_if(others_, [&](TaskId id) {
        if (watched_.contains(id)) {
            return true;
        }
        // A survey has just looked at them all; otherwise each is read on its own.
        const ProcessEntry* entry = table_.find(id);
        const bool alive = entry != nullptr && looksAtAll() ? !entry->stat.exited() : table_.refresh(id);
        if (entry = table_.find(id); entry != nullptr && alive) {
            batch.processes.push_back(unwatched(*entry));
        }
        if (!alive) {
            batch.events.push_back({.kind = Event::Kind::Exit, .process = id});
        }
        return !alive;
    });
}

bool ProcessSource::namedProcessesEnded(bool lookAgain)
{
    const std::vector<TaskId>& named = watchSet_.list().processes;
    return !named.empty() && std::ranges::none_of(named, [&](TaskId id) {
        const ProcessEntry* entry = table_.find(id);
        return lookAgain || entry == nullptr ? table_.refresh(id) : !entry->stat.exited();
    });
}

} // namespace loadline
