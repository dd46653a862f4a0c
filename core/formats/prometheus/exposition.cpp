#include "core/formats/prometheus/exposition.h"

#include "core/formats/prometheus/page.h"
#include "core/model/text.h"

#include <cmath>
#include <set>
#include <vector>

namespace loadline::prometheus {
namespace {

constexpr double smoothingSeconds = 10;
constexpr double holdersLead = 10; ///< Percentage points.

using namespace std::chrono_literals;

const Gap& stalled()
{
    static const Gap gap{GapReason::Late, "Loadline is not taking readings in time", {}};
    return gap;
}

/// A sample is overdue after two of its periods, and threads that are scheduled late get a little more.
Nanoseconds expiryFor(Nanoseconds period)
{
    return 2 * period + 1s;
}

bool isThreadCpu(const SeriesInfo& info)
{
    return info.metric->id == "thread.cpu";
}

} // namespace

void ThreadChoice::note(TaskId thread, std::optional<double> cpu, Nanoseconds span)
{
    const auto [entry, isNew] = threads_.try_emplace(thread);
    double& load = entry->second.load;
    if (cpu) {
        // The first threads start from their first reading. A later one has to earn its place.
        const double weight = isNew && !anyChosen_ ? 1 : -std::expm1(-toSeconds(span) / smoothingSeconds);
        load += (*cpu - load) * weight;
    }
}

void ThreadChoice::choose()
{
    std::vector<std::pair<double, TaskId>> ranking;
    ranking.reserve(threads_.size());
    for (auto& [id, thread] : threads_) {
        ranking.emplace_back(-thread.load - (thread.chosen ? holdersLead : 0), id);
        thread.chosen = false;
    }
    const std::size_t places = std::min(cap_, ranking.size());
    std::ranges::nth_element(ranking, ranking.begin() + static_cast<std::ptrdiff_t>(places));
    ranking.resize(places);
    for (const auto& [score, id] : ranking) {
        threads_.at(id).chosen = true;
    }
    anyChosen_ = places > 0;
}

bool ThreadChoice::chosen(TaskId thread) const
{
    const auto found = threads_.find(thread);
    return found != threads_.end() && found->second.chosen;
}

Exposition::Exposition(Recording recording, Nanoseconds tickInterval, std::size_t threads)
    : recording_(std::move(recording)), interval_(tickInterval), threads_(threads), withThreads_(threads > 0)
{
}

void Exposition::append(const Frame& frame, WallTime taken)
{
    time_ = frame.time;
    taken_ = taken;
    directory_.advance(frame);
    for (const Sample& sample : frame.samples) {
        addSample(sample);
    }
    bool anyExit = false;
    for (const Event& event : frame.events) {
        anyExit = anyExit || event.kind == Event::Kind::Exit;
        if (event.kind == Event::Kind::Device) {
            ++deviceEvents_[event.device];
        } else if (event.kind == Event::Kind::OutOfMemory) {
            ++oomKills_;
        }
    }
    dropEnded(anyExit);
    threads_.choose();
}

void Exposition::addSample(const Sample& sample)
{
    const SeriesInfo* info = directory_.series(sample.series);
    if (info == nullptr) {
        return;
    }
    // A span that reaches back to the start of the recording was cut short there, and says nothing of the period.
    const Nanoseconds period = sample.span >= time_ ? std::max<Nanoseconds>(sample.span, 2s) : sample.span;
    Series& series = series_[sample.series];
    series.reading = sample.reading;
    series.expires = time_ + expiryFor(std::max(period, interval_));
    if (const auto value = sample.reading.value()) {
        series.integral += *value * toSeconds(sample.span);
    }
    if (isThreadCpu(*info)) {
        threads_.note(info->subject.thread, sample.reading.value(), sample.span);
    }
}

void Exposition::dropEnded(bool anyExit)
{
    std::erase_if(series_, [&](const auto& entry) {
        if (!anyExit && entry.second.expires >= time_) {
            return false;
        }
        const SeriesInfo& info = *directory_.series(entry.first);
        const bool ended =
            entry.second.expires < time_ || directory_.exitTime(info.subject.process, info.subject.thread);
        if (ended && isThreadCpu(info)) {
            threads_.forget(info.subject.thread);
        }
        return ended;
    });
}

bool Exposition::isLate(Nanoseconds age) const
{
    return age > expiryFor(interval_) + 1s;
}

void Exposition::describeHost(Page& page, bool late) const
{
    page.add(hostInfo, "The machine that these series are of, and the version of Loadline.", labelsOf(recording_), 1);
    page.add(interval, "Time between two ticks.", {}, toSeconds(interval_));
    page.add(lastTick, "Unix time of the tick that these values are from.", {}, toSeconds(taken_.time_since_epoch()));
    for (const SourceStatus& known : directory_.sources()) {
        const SourceStatus source = late && !known.problem ? SourceStatus::from(known.id, stalled()) : known;
        page.add(sourceUp, "1 if the source works in full, else 0.", {{"source", source.id}}, source.problem ? 0 : 1);
        page.add(sourceInfo, "Whether the source works, and if not, why and what to do.", labelsOf(source), 1);
        if (source.id == "limits" && source.enabled && (!source.problem || oomKills_ > 0)) {
            page.add(oomKills, "Out-of-memory kills in the cgroups of watched processes.", {},
                     static_cast<double>(oomKills_));
        }
    }
    for (const auto& [id, device] : directory_.devices()) {
        page.add(deviceInfo, "A GPU or another accelerator.", labelsOf(device), 1);
        if (device.chosen) {
            const auto events = deviceEvents_.find(id);
            page.add(deviceEvents, "Times that the device came, went or reported an error.",
                     {{"device", validUtf8(id)}},
                     events == deviceEvents_.end() ? 0 : static_cast<double>(events->second));
        }
    }
    if (withThreads_) {
        page.add(threadsOmitted, "Threads that have no series, because of the cap.", {},
                 static_cast<double>(threads_.omitted()));
    }
}

void Exposition::describeSeries(Page& page, const SeriesInfo& info, const Reading& reading, double integral) const
{
    const Family& family = *familyOf(*info.metric);
    const ProcessInfo* process = directory_.process(info.subject.process);
    const ThreadInfo* thread = directory_.thread(info.subject.thread);
    SeriesLabels series;
    series.subject = info.subject;
    series.process = process != nullptr ? process->name : std::string();
    series.thread = thread != nullptr ? thread->name : std::string();

    if (const Gap* gap = reading.gap()) {
        GapLabels labels;
        labels.metric = info.metric;
        labels.series = std::move(series);
        labels.gap = *gap;
        page.add(gapInfo, "A series that has no value at present, and why.", labelsOf(labels), 1);
        return;
    }
    if (!family.integralName.empty()) {
        page.add(family.integralName, family.integralHelp, labelsOf(series), family.toBaseUnit(integral));
    }
    series.qualifier = reading.qualifier();
    page.add(family.name, family.help, labelsOf(series), family.toBaseUnit(*reading.value()));
}

std::string Exposition::text(bool late) const
{
    Page page;
    describeHost(page, late);

    const Reading lateGap = stalled();
    std::set<TaskId> processes;
    std::set<std::tuple<const Metric*, std::string_view, std::string_view>> methods;
    for (const auto& [id, series] : series_) {
        const SeriesInfo& info = *directory_.series(id);
        if (familyOf(*info.metric) == nullptr || (info.subject.thread && !threads_.chosen(info.subject.thread))) {
            continue;
        }
        describeSeries(page, info, late && series.reading.value() ? lateGap : series.reading, series.integral);
        processes.insert(info.subject.process);
        if (series.reading.value() && !info.method.empty()) {
            methods.emplace(info.metric, info.subject.device, info.method);
        }
    }
    for (const TaskId id : processes) {
        if (const ProcessInfo* process = directory_.process(id)) {
            page.add(processInfo, "A process that has series.", labelsOf(*process), 1);
        }
    }
    for (const auto& [measured, device, method] : methods) {
        MethodLabels labels;
        labels.metric = measured;
        labels.device = device;
        labels.method = method;
        page.add(methodInfo, "Where the figures of a metric come from.", labelsOf(labels), 1);
    }
    return page.text();
}

} // namespace loadline::prometheus
