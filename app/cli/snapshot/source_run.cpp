#include "app/cli/snapshot/source_run.h"

#include "app/cli/snapshot/lines.h"

#include <algorithm>

namespace loadline {

std::vector<CollectorEntry> snapshotCollectors()
{
    std::vector<CollectorEntry> entries = allCollectors();
    std::erase_if(entries, [](const CollectorEntry& entry) {
        const std::string_view source = entry.source.substr(0, entry.source.find('/'));
        return source != "nvidia" && source != "drm" && source != "dram";
    });
    return entries;
}

SourceRun::SourceRun(std::string_view source, std::shared_ptr<const Clock> clock, Nanoseconds start,
                     Nanoseconds interval)
    : source_(source), clock_(std::move(clock)), start_(start), tick_{.baseline = true, .interval = interval}
{
}

void SourceRun::tick(Collector& collector)
{
    {
        const std::scoped_lock lock(mutex_);
        ticks_.push_back(microsecondsOf(clock_->monotonic() - start_));
    }
    Batch batch;
    try {
        collector.collect(tick_, batch);
    } catch (const std::exception& error) {
        batch = {.statuses = {SourceStatus::from(source_, {GapReason::Failed, error.what(), {}})}};
    }
    keep(batch);
    tick_.baseline = false;
}

void SourceRun::keep(const Batch& batch)
{
    const std::scoped_lock lock(mutex_);
    statuses_ = batch.statuses;
    for (const DeviceInfo& device : batch.devices) {
        devices_[device.id] = device;
    }
    for (const Event& event : batch.events) {
        if (event.kind == Event::Kind::Device) {
            readings_.try_emplace({"event.device", event.device, 0, "", event.text});
        }
    }
    for (const Measurement& measurement : batch.measurements) {
        const TaskId process = measurement.subject.process;
        if (process.started != TaskId::unknownStart &&
            std::ranges::count(tick_.watched, process, &WatchedProcess::id) == 0) {
            tick_.watched.push_back({.id = process, .root = process});
        }
        if (tick_.baseline) {
            continue;
        }
        const Reading& reading = measurement.reading;
        std::string note =
            reading.gap() != nullptr ? describe(*reading.gap()) : std::string(nameOf(reading.qualifier()));
        auto& values = readings_[{std::string(measurement.metric->id.text()), measurement.subject.device, process.id,
                                  measurement.subject.part, std::move(note)}];
        if (const auto value = reading.value()) {
            values.push_back(*value);
        }
    }
}

std::string SourceRun::lines() const
{
    const std::scoped_lock lock(mutex_);
    Json statuses = Json::array();
    for (const SourceStatus& status : statuses_) {
        statuses.push_back({{"id", status.id},
                            {"status", status.problem ? nameOf(*status.problem) : "ok"},
                            {"detail", status.detail}});
    }
    std::string text = lineOf({{"source", source_}, {"statuses", statuses}, {"ticks_us", ticks_}});
    for (const auto& [id, device] : devices_) {
        text += lineOf({{"gpu", id}, {"name", device.name}, {"driver", device.driver}});
    }
    for (const auto& [series, values] : readings_) {
        const auto& [metricId, device, pid, part, note] = series;
        text += lineOf({{"metric", metricId},
                        {"device", device},
                        {"pid", pid},
                        {"part", part},
                        {"note", note},
                        {"values", values}});
    }
    return text;
}

} // namespace loadline
