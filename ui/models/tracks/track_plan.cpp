#include "ui/models/tracks/track_plan.h"

#include "core/model/foreign_metrics.h"
#include "core/model/text.h"
#include "ui/models/tracks/quantities.h"
#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

#include <algorithm>

namespace loadline::ui {
namespace {

struct TrackPlans {
    Q_DECLARE_TR_FUNCTIONS(TrackPlans)
};

using SeriesList = std::vector<const SeriesInfo*>;
using SeriesByTrack = std::vector<std::pair<const Track*, SeriesList>>;

/// With more devices than this, each starts as a strip.
constexpr std::size_t maxOpenDevices = 2;

constexpr Track pinnedTrack{.id = "pinned-threads",
                            .title = QT_TRANSLATE_NOOP("Catalogue", "Pinned threads"),
                            .subsystem = Subsystem::Cpu,
                            .layout = Track::Layout::Single};

/// The first line that the catalogue lists for a track is its total.
const Metric* primaryMetric(const Track& track)
{
    const auto metrics = allMetrics();
    const auto primary = std::ranges::find_if(metrics, [&](const Metric& candidate) {
        return candidate.track == &track && candidate.role == Metric::Role::Line;
    });
    return primary == metrics.end() ? nullptr : &*primary;
}

/// Cores and interfaces can be hundreds, so off a device's tracks a part is drawn only as a cgroup's limit or band,
/// or as a value that a program named.
/// Every process that uses a device is drawn on its tracks. Elsewhere the unwatched were recorded only now and then.
bool isDrawn(const SeriesInfo& info, const Track& track, const Directory& directory, const std::set<TaskId>& asWatched)
{
    if (track.layout == Track::Layout::PerDevice) {
        return true;
    }
    const bool namedValue = info.metric->userDefined;
    if (!info.subject.part.empty() && !namedValue &&
        (info.metric->role == Metric::Role::Line || info.subject.process)) {
        return false;
    }
    const ProcessInfo* process = directory.process(info.subject.process);
    return !info.subject.process || (process != nullptr && process->watched) ||
           asWatched.contains(info.subject.process);
}

/// In one pass, since there can be a dozen series for each of thousands of threads.
SeriesByTrack drawnSeries(const Directory& directory, const std::set<TaskId>& asWatched,
                          const std::set<QString>& wanted)
{
    SeriesByTrack drawn;
    for (const Track& track : allTracks()) {
        if (track.layout != Track::Layout::PerThread && (!track.startsHidden || wanted.contains(keyOf(track)))) {
            drawn.emplace_back(&track, SeriesList());
        }
    }
    for (const auto& [id, info] : directory.series()) {
        if (info.subject.thread || info.metric->role == Metric::Role::Detail) {
            continue;
        }
        const auto entry = std::ranges::find(drawn, info.metric->track, &SeriesByTrack::value_type::first);
        if (entry != drawn.end() && isDrawn(info, *entry->first, directory, asWatched)) {
            entry->second.push_back(&info);
        }
    }
    return drawn;
}

bool isShare(const TrackPlan& plan, const SeriesInfo& info)
{
    return plan.device.empty() && info.subject.hasDevice();
}

/// Shares of the whole, such as sockets, get one line each, and only if there are several.
void addMachineLines(TrackPlan& plan, SeriesList series, const Metric* primary)
{
    const auto isPrimaryShare = [&](const SeriesInfo* info) { return isShare(plan, *info) && info->metric == primary; };
    const bool wholeKnown = std::ranges::any_of(series, [&](const SeriesInfo* info) { return !isShare(plan, *info); });
    const bool withShares = !wholeKnown || std::ranges::count_if(series, isPrimaryShare) > 1;
    std::ranges::sort(series, {}, [&](const SeriesInfo* info) {
        return std::tuple(isShare(plan, *info), info->metric, !info->subject.part.empty(), info->id);
    });
    for (const SeriesInfo* info : series) {
        if (info->metric->role == Metric::Role::Limit) {
            if (plan.device.empty() && !info->subject.part.empty()) {
                plan.cgroupLimits.push_back({info, Line::Style::Limit});
            } else if (!isShare(plan, *info) || !wholeKnown) {
                plan.machineLines.push_back({info, Line::Style::Limit});
            }
        } else if (info->metric->role == Metric::Role::Band) {
            plan.bands.push_back(info);
        } else if (!isShare(plan, *info)) {
            const bool whole = info->metric == primary && info->subject.part.empty();
            plan.machineLines.push_back({info, whole ? Line::Style::Area : Line::Style::Plain});
        } else if (withShares && isPrimaryShare(info)) {
            plan.machineLines.push_back({info, Line::Style::Plain});
        }
    }
}

void addProcessLines(TrackPlan& plan, SeriesList series, const Metric* primary)
{
    std::ranges::sort(series, {}, [](const SeriesInfo* info) {
        return std::tuple(info->subject.process.started, info->subject.process.id, info->metric, info->id);
    });
    const bool mixed = std::ranges::any_of(series, [&](const SeriesInfo* info) { return info->metric != primary; });
    const bool alone = series.size() == 1 && plan.machineLines.empty();
    for (const SeriesInfo* info : series) {
        if (const auto quantity = Quantity::of(*info->metric)) {
            const auto filled = quantity->ofTree ? Line::Style::Envelope : Line::Style::Area;
            const auto unfilled = quantity->position == 1 ? Line::Style::Dotted : Line::Style::Plain;
            plan.processLines.push_back({info, quantity->position == 0 ? filled : unfilled});
            continue;
        }
        const bool envelope = mixed && info->metric == primary;
        plan.processLines.push_back({info, info->metric->role == Metric::Role::Limit ? Line::Style::Limit
                                           : plan.track->stacked                     ? Line::Style::Layer
                                           : envelope                                ? Line::Style::Envelope
                                           : alone                                   ? Line::Style::Area
                                                                                     : Line::Style::Plain});
    }
}

/// False if none of `series` belongs on the plan.
bool addLines(TrackPlan& plan, const SeriesList& series)
{
    SeriesList ofMachine;
    SeriesList ofProcesses;
    for (const SeriesInfo* info : series) {
        if (plan.device.empty() || info->subject.device == plan.device) {
            (info->subject.process ? ofProcesses : ofMachine).push_back(info);
        }
    }
    const Metric* primary = primaryMetric(*plan.track);
    addMachineLines(plan, std::move(ofMachine), primary);
    addProcessLines(plan, std::move(ofProcesses), primary);
    return plan.hasLines();
}

bool isFixable(const SourceStatus& status)
{
    return status.enabled && status.problem != GapReason::Unsupported;
}

std::vector<SourceStatus> problemsOf(const Directory& directory, const Track& track)
{
    const auto ids = split(track.sources, ' ');
    std::vector<SourceStatus> problems;
    for (const SourceStatus& status : directory.sources()) {
        if ((status.problem || !status.enabled) && std::ranges::find(ids, status.id) != ids.end()) {
            problems.insert(isFixable(status) ? problems.begin() : problems.end(), status);
        }
    }
    return problems;
}

std::vector<const DeviceInfo*> chosenDevices(const Directory& directory)
{
    std::vector<const DeviceInfo*> devices;
    for (const auto& [id, device] : directory.devices()) {
        if (device.chosen) {
            devices.push_back(&device);
        }
    }
    std::ranges::sort(devices, {}, [&](const DeviceInfo* device) {
        const DeviceInfo* parent = directory.device(device->parent);
        return parent != nullptr ? std::pair(parent->index, device->index) : std::pair(device->index, -1);
    });
    return devices;
}

/// "GPU memory" becomes "GPU 1 memory".
QString numbered(QString title, const QString& number)
{
    const qsizetype space = title.indexOf(u' ');
    return title.insert(space < 0 ? title.size() : space, u' ' + number);
}

/// The device's tracks that start collapsed, or those that do not.
std::vector<TrackPlan> chartsOf(const DeviceInfo& device, const std::shared_ptr<const Directory>& directory,
                                const SeriesByTrack& drawn, bool collapsed)
{
    std::vector<TrackPlan> charts;
    for (const auto& [track, series] : drawn) {
        if (track->layout != Track::Layout::PerDevice || track->startsCollapsed != collapsed) {
            continue;
        }
        TrackPlan plan{directory, track, device.id,
                       numbered(catalogueText(track->title), deviceNumber(*directory, device))};
        if (device.sharedMemory && track->stacked) {
            plan.subtitle = TrackPlans::tr("shared");
        }
        if (addLines(plan, series)) {
            charts.push_back(std::move(plan));
        }
    }
    return charts;
}

/// A part's name often repeats its GPU's, and would lose its own end to elision.
QString shortName(const DeviceInfo& device, const Directory& directory)
{
    const DeviceInfo* parent = directory.device(device.parent);
    const bool repeats = parent != nullptr && device.name.starts_with(parent->name + ' ');
    return displayText(std::string_view(device.name).substr(repeats ? parent->name.size() + 1 : 0));
}

void planDevice(std::vector<TrackPlan>& plans, const DeviceInfo& device,
                const std::shared_ptr<const Directory>& directory, const SeriesByTrack& drawn)
{
    std::vector<TrackPlan> charts = chartsOf(device, directory, drawn, false);
    if (std::vector<TrackPlan> details = chartsOf(device, directory, drawn, true); !details.empty()) {
        charts.push_back({.directory = directory,
                          .device = device.id,
                          .title = TrackPlans::tr("GPU %1 details").arg(deviceNumber(*directory, device)),
                          .children = std::move(details),
                          .kind = TrackPlan::Kind::Heading});
    }
    if (charts.empty()) {
        return;
    }
    TrackPlan& first = plans.emplace_back(std::move(charts.front()));
    if (first.kind != TrackPlan::Kind::Heading) {
        first.kind = TrackPlan::Kind::Device;
        first.subtitle = (first.subtitle + u' ' + shortName(device, *directory)).trimmed();
        std::move(charts.begin() + 1, charts.end(), std::back_inserter(first.children));
    }
}

/// The chart of a track that is about no one device, or the row that says why a track is missing.
void planWhole(std::vector<TrackPlan>& plans, const std::shared_ptr<const Directory>& directory, const Track& track,
               const SeriesList& series, bool wanted)
{
    TrackPlan whole{.directory = directory, .track = &track, .title = catalogueText(track.title)};
    whole.problems = problemsOf(*directory, track);
    if (findPlan(plans, [&](const TrackPlan& plan) { return plan.track == &track; }) != nullptr) {
        // One vendor's absence is not worth a notice beside another's GPU, but a broken driver is.
        std::erase_if(whole.problems, std::not_fn(isFixable));
    }
    if ((track.layout == Track::Layout::Single && addLines(whole, series)) || !whole.problems.empty() || wanted) {
        plans.push_back(std::move(whole));
    }
}

/// A plain track in the hue of the one that the catalogue puts the metric on.
const Track* trackFor(const Metric& metric)
{
    static const auto plain = [] {
        std::map<const Track*, Track> byTrack{{nullptr, {.subsystem = Subsystem::Program}}};
        for (const Track& track : allTracks()) {
            byTrack[&track] = {.subsystem = track.subsystem};
        }
        return byTrack;
    }();
    return &plain.at(metric.track);
}

void sortByOwner(std::vector<Line>& lines)
{
    std::ranges::sort(lines, {}, [](const Line& line) {
        const Subject& subject = line.series->subject;
        return std::tuple(subject.process.started, subject.process.id, subject.thread, line.series->metric,
                          line.series->id);
    });
}

bool isOfWhole(const Subject& subject)
{
    return !subject.process && subject.part.empty() && !subject.hasDevice();
}

/// A track for each metric whose key is `wanted`, with all its series: also those of parts, threads and processes that
/// are not watched. A newer Loadline's line gets one too, if its own track is unknown here.
std::vector<TrackPlan> planMetrics(const std::shared_ptr<const Directory>& directory, const std::set<QString>& wanted)
{
    std::vector<TrackPlan> plans;
    for (const Metric* each : metricsFor(*directory)) {
        const bool lacksTrack = isForeign(*each) && each->role == Metric::Role::Line && each->track == nullptr;
        if (lacksTrack || (!wanted.empty() && wanted.contains(keyOf(*each)))) {
            plans.push_back({.directory = directory,
                             .track = trackFor(*each),
                             .title = displayText(each->id.text()),
                             .metric = each});
        }
    }
    if (plans.empty()) {
        return plans;
    }
    for (const auto& [id, info] : directory->series()) {
        const auto plan =
            std::ranges::find(plans, info.metric->id, [](const TrackPlan& each) { return each.metric->id; });
        if (plan != plans.end() && isOfWhole(info.subject)) {
            plan->machineLines.push_back({&info, Line::Style::Area});
        } else if (plan != plans.end()) {
            plan->processLines.push_back({&info, Line::Style::Plain});
        }
    }
    for (TrackPlan& plan : plans) {
        sortByOwner(plan.processLines);
    }
    return plans;
}

TrackPlan planPinnedThreads(const std::shared_ptr<const Directory>& directory, const std::set<TaskId>& threads)
{
    const Metric* cpu = &metric("thread.cpu");
    const Metric* wait = &metric("thread.wait");
    TrackPlan plan{
        .directory = directory, .track = &pinnedTrack, .title = catalogueText(pinnedTrack.title), .userSelected = true};
    for (const auto& [id, info] : directory->series()) {
        if ((info.metric == cpu || info.metric == wait) && threads.contains(info.subject.thread)) {
            plan.processLines.push_back({&info, info.metric == cpu ? Line::Style::Plain : Line::Style::Dotted});
        }
    }
    sortByOwner(plan.processLines);
    return plan;
}

void foldByDefault(std::vector<TrackPlan>& plans, std::size_t devices)
{
    for (TrackPlan& plan : plans) {
        if (plan.kind == TrackPlan::Kind::Chart) {
            plan.startsOpen = !plan.device.empty() || !plan.track->startsCollapsed; // A device's are under its heading.
        } else {
            plan.startsOpen = plan.kind == TrackPlan::Kind::Device && devices <= maxOpenDevices;
        }
        foldByDefault(plan.children, devices);
    }
}

} // namespace

QString keyOf(const Track& track)
{
    return QString::fromUtf8(track.id.data(), std::ssize(track.id));
}

QString keyOf(const Metric& metric)
{
    return "metric:" + displayText(metric.id.text());
}

std::vector<const Metric*> metricsFor(const Directory& directory)
{
    std::vector<const Metric*> metrics;
    for (const Metric& each : allMetrics()) {
        metrics.push_back(&each);
    }
    for (const auto& [id, info] : directory.series()) {
        if (isForeign(*info.metric) && std::ranges::count(metrics, info.metric->id.text(),
                                                          [](const Metric* each) { return each->id.text(); }) == 0) {
            metrics.push_back(info.metric);
        }
    }
    return metrics;
}

QString TrackPlan::key() const
{
    const QString name = metric != nullptr ? keyOf(*metric) : track != nullptr ? keyOf(*track) : "details";
    return device.empty() ? name
                          : name + u'@' + QString::fromLatin1(QByteArray::fromStdString(device).toPercentEncoding());
}

std::vector<TrackPlan> planTracks(const std::shared_ptr<const Directory>& directory, const std::set<TaskId>& asWatched,
                                  const std::set<QString>& wanted, const std::set<TaskId>& pinnedThreads)
{
    const SeriesByTrack drawn = drawnSeries(*directory, asWatched, wanted);
    std::vector<TrackPlan> plans;
    const auto devices = chosenDevices(*directory);
    for (const DeviceInfo* device : devices) {
        planDevice(plans, *device, directory, drawn);
    }
    for (const auto& [track, series] : drawn) {
        planWhole(plans, directory, *track, series,
                  track->layout == Track::Layout::Single && wanted.contains(keyOf(*track)));
    }
    std::ranges::move(planMetrics(directory, wanted), std::back_inserter(plans));
    if (!pinnedThreads.empty()) {
        plans.push_back(planPinnedThreads(directory, pinnedThreads));
    }
    foldByDefault(plans, devices.size());
    return plans;
}

const TrackPlan* findPlan(const std::vector<TrackPlan>& plans, const std::function<bool(const TrackPlan&)>& matches)
{
    for (const TrackPlan& plan : plans) {
        if (const TrackPlan* found = matches(plan) ? &plan : findPlan(plan.children, matches)) {
            return found;
        }
    }
    return nullptr;
}

QString pinnedThreadsKey()
{
    return keyOf(pinnedTrack);
}

bool needsWatching(const TrackPlan& plan)
{
    return std::ranges::any_of(allMetrics(), [&](const Metric& each) {
        const bool onTrack = plan.metric != nullptr ? &each == plan.metric : each.track == plan.track;
        using enum Metric::Scope;
        return onTrack && (each.scope == Process || each.scope == Tree || each.scope == Thread ||
                           each.scope == Cgroup || each.scope == Watched);
    });
}

} // namespace loadline::ui
