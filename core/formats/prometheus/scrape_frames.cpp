#include "core/formats/prometheus/scrape_frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace loadline::prometheus {
namespace {

constexpr std::size_t maxNames = 200'000;
constexpr std::size_t maxText = std::size_t{16} << 20;
constexpr std::size_t smallText = 256;
constexpr std::size_t maxSources = 100;
/// A count of steps has to fit 63 bits.
constexpr double maxSteps = 4e18;
/// The counter of a source that is read seldom can be this far behind the exporter's tick.
constexpr double slackSeconds = 1;
constexpr double minSecondsForMean = 4;

std::size_t textOf(const SourceStatus& source)
{
    return source.id.size() + source.detail.size() + source.remedy.size();
}

std::size_t textOf(const DeviceInfo& device)
{
    return device.id.size() + device.name.size() + device.driver.size() + device.pciAddress.size() +
           device.parent.size();
}

std::size_t textOf(const SeriesInfo& series)
{
    return series.subject.device.size() + series.subject.part.size() + series.method.size();
}

std::size_t textOf(const auto& task)
{
    return task.name.size();
}

Reading rounded(const Metric& metric, double value, Qualifier qualifier)
{
    if (std::abs(value) < metric.fromSteps(static_cast<std::int64_t>(maxSteps))) {
        return {metric.fromSteps(metric.toSteps(value)), qualifier};
    }
    return Gap{GapReason::Failed, "Prometheus holds an impossible value", {}};
}

/// The window cannot switch an exporter's source on.
SourceStatus withExportersRemedy(SourceStatus source)
{
    if (source.id == "thread" && !source.enabled) {
        source.remedy = "Run loadline-cli serve with --threads N.";
    }
    return source;
}

} // namespace

ScrapeFrames::ScrapeFrames(const Target& target)
    : link_(SourceStatus::working("prometheus", fmt::format("job {}, instance {}", target.job, target.instance)))
{
}

FramePtr ScrapeFrames::add(const Scrape& scrape, std::span<const ScrapedSample> samples)
{
    frame_.time = scrape.time;
    if (scrape.outcome == Scrape::Outcome::Succeeded) {
        addScrape(scrape, samples);
    } else {
        addOutage(scrape);
    }
    directory_.update(frame_);
    listed_.clear();
    return std::make_shared<const Frame>(std::exchange(frame_, {}));
}

void ScrapeFrames::addOutage(const Scrape& scrape)
{
    static const Reading failed = Gap{GapReason::Failed, "Prometheus could not scrape this host",
                                      "Its Targets page says why. Check that loadline-cli serve runs there."};
    static const Reading silent = Gap{GapReason::Late, "Prometheus has no samples of this host", {}};
    const Reading& gap = scrape.outcome == Scrape::Outcome::Failed ? failed : silent;
    declareSource(SourceStatus::from(link_.id, *gap.gap()));
    for (auto& [id, series] : running_) {
        frame_.samples.push_back({id, scrape.time - series.sampled, gap});
        series = {scrape.time, std::nullopt};
    }
}

void ScrapeFrames::addScrape(const Scrape& scrape, std::span<const ScrapedSample> samples)
{
    declareSource(link_);
    const std::optional<double> tickBefore = std::exchange(tick_, std::nullopt);
    std::map<Key, Found> found;
    for (const ScrapedSample& sample : samples) {
        take(sample, found);
    }
    const bool repeated = tick_ && tick_ == tickBefore; // It was scraped twice within one of its ticks.
    const double seconds = tick_ && tickBefore ? *tick_ - *tickBefore : 0;

    std::map<SeriesId, Running> running;
    for (const auto& [key, series] : found) {
        if (!series.value && series.gap == nullptr) {
            continue;
        }
        const SeriesId id = declareSeries(key, *series.labels);
        const auto known = running_.find(id);
        const Running before = known != running_.end() ? known->second : Running{scrape.time - scrape.span, {}};
        if (repeated && series.value && known != running_.end()) {
            running[id] = before;
            continue;
        }
        frame_.samples.push_back({id, scrape.time - before.sampled, readingOf(*key.first, series, before, seconds)});
        running[id] = {scrape.time, series.gap == nullptr ? series.integral : std::nullopt};
    }
    running_ = std::move(running);
    std::ranges::sort(frame_.samples, {}, &Sample::series);
}

void ScrapeFrames::take(const ScrapedSample& sample, std::map<Key, Found>& found)
{
    const ScrapedSeries* series = sample.series;
    if (const auto* value = std::get_if<scraped::Value>(series)) {
        Found& entry = entryFor(value->family->metric, value->series, found);
        entry.labels = &value->series;
        entry.value = value->family->fromBaseUnit(sample.value);
    } else if (const auto* integral = std::get_if<scraped::Integral>(series)) {
        // A process that changed its name within the window has two, and the newer is the larger.
        auto& sum = entryFor(integral->family->metric, integral->series, found).integral;
        sum = std::max(sum, std::optional(integral->family->fromBaseUnit(sample.value)));
    } else if (const auto* gap = std::get_if<GapLabels>(series)) {
        entryFor(gap->metric, gap->series, found).gap = &gap->gap;
    } else if (const auto* source = std::get_if<SourceStatus>(series)) {
        declareSource(withExportersRemedy(*source));
    } else if (const auto* device = std::get_if<DeviceInfo>(series)) {
        declare(frame_.devices, *device, directory_.device(device->id));
    } else if (const auto* process = std::get_if<ProcessInfo>(series)) {
        declare(frame_.processes, *process, directory_.process(process->id));
    } else if (const auto* method = std::get_if<MethodLabels>(series)) {
        if (methods_.insert_or_assign({method->metric, method->device}, method->method).second) {
            charge(method->device.size() + method->method.size());
        }
    } else if (const auto* events = std::get_if<scraped::Events>(series)) {
        countEvents(*events, sample.value);
    } else if (std::holds_alternative<scraped::Tick>(*series)) {
        tick_ = std::max(tick_, std::optional(sample.value));
    } else if (std::holds_alternative<scraped::OmittedThreads>(*series)) {
        omittedThreads_ = omittedThreads_ || sample.value > 0;
    }
}

ScrapeFrames::Found& ScrapeFrames::entryFor(const Metric* metric, const SeriesLabels& labels,
                                            std::map<Key, Found>& found)
{
    return found.try_emplace({metric, labels.subject}, Found{.labels = &labels}).first->second;
}

void ScrapeFrames::countEvents(const scraped::Events& events, double count)
{
    const auto [known, isNew] = eventCounts_.try_emplace({events.kind, events.device}, count);
    if (isNew) {
        charge(events.device.size());
    }
    const double before = std::exchange(known->second, count);
    const double more = count < before ? count : count - before; // It starts again at 0 with the exporter.
    if (more >= 1) {
        Event& event = frame_.events.emplace_back();
        event.kind = events.kind;
        event.time = frame_.time;
        event.device = events.device;
        event.text = fmt::format("{}: {:g} since the scrape before",
                                 events.kind == Event::Kind::Device ? "Device errors, arrivals or removals"
                                                                    : "Out of memory, processes killed",
                                 more);
    }
}

/// A scrape shows a rate over the exporter's last tick only. Its counter tells whether the ticks before were alike.
Reading ScrapeFrames::readingOf(const Metric& metric, const Found& found, const Running& before, double seconds)
{
    if (!found.value) {
        return *found.gap;
    }
    const Qualifier own = found.labels->qualifier;
    const Qualifier inexact = own == Qualifier::None ? Qualifier::Approximate : own;
    if (found.gap != nullptr) { // For a part of the window.
        return rounded(metric, *found.value, inexact);
    }
    if (before.integral && found.integral >= before.integral && seconds >= minSecondsForMean) {
        const double mean = (*found.integral - *before.integral) / seconds;
        if (std::abs(mean - *found.value) > std::max(mean, *found.value) * slackSeconds / seconds) {
            return rounded(metric, std::min(mean, metric.maximum.value_or(mean)), inexact);
        }
    }
    return rounded(metric, *found.value, own);
}

SeriesId ScrapeFrames::declareSeries(const Key& key, const SeriesLabels& labels)
{
    const auto& [metric, subject] = key;
    // Relabelling may have dropped the series that describe these.
    if (subject.process && directory_.process(subject.process) == nullptr) {
        declare<ProcessInfo>(frame_.processes, {.id = subject.process, .name = labels.process}, nullptr);
    }
    if (metric->isOfGpu() && !subject.device.empty() && directory_.device(subject.device) == nullptr) {
        const auto index = static_cast<int>(directory_.devices().size() + frame_.devices.size());
        declare<DeviceInfo>(frame_.devices, {.id = subject.device, .name = subject.device, .index = index}, nullptr);
    }
    if (subject.thread) {
        declare(frame_.threads, {subject.thread, subject.process, labels.thread}, directory_.thread(subject.thread));
    }
    const SeriesId id = ids_.try_emplace(key, static_cast<SeriesId>(ids_.size())).first->second;
    const auto method = methods_.find({metric, subject.device});
    const std::string_view name = method != methods_.end() ? std::string_view(method->second) : "Prometheus";
    if (const SeriesInfo* known = directory_.series(id); known == nullptr || known->method != name) {
        frame_.series.push_back({id, metric, subject, std::string(name)});
        if (known == nullptr) {
            charge(textOf(frame_.series.back()));
        }
    }
    return id;
}

void ScrapeFrames::declareSource(const SourceStatus& source)
{
    const auto& sources = directory_.sources();
    const auto known = std::ranges::find(sources, source.id, &SourceStatus::id);
    if (known != sources.end() || sources.size() + frame_.sources.size() < maxSources) {
        declare(frame_.sources, source, known != sources.end() ? &*known : nullptr);
    }
}

/// A window in which a description changed has both, and the one that is not known yet is the newer.
template <typename Info>
void ScrapeFrames::declare(std::vector<Info>& list, const Info& info, const Info* known)
{
    if ((known == nullptr || *known != info) && listed_.emplace(&list, info.id).second) {
        list.push_back(info);
        if (known == nullptr || textOf(info) > textOf(*known) + smallText) {
            charge(textOf(info));
        }
    }
}

void ScrapeFrames::charge(std::size_t text)
{
    text_ += text;
    if (++names_ > maxNames || text_ > maxText) {
        throw Failure("a host has more than the limit of 200,000 series and processes, or 16 MiB of their names. "
                      "Choose a shorter time range");
    }
}

} // namespace loadline::prometheus
