#include "core/formats/import/frame_builder.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace loadline::importing {
namespace {

/// Orders what the file puts in one millisecond, and vanishes again in an export.
constexpr Nanoseconds nudge = std::chrono::microseconds(1);
constexpr std::size_t maxEventText = std::size_t{1} << 20;
/// Well below the time after which Directory::advance() forgets a task.
constexpr Nanoseconds lastReadingsAfterExit = std::chrono::seconds(5);

} // namespace

FrameBuilder::FrameBuilder(const SeriesPlan& plan, Format format, Nanoseconds shift)
    : plan_(plan), format_(format), shift_(shift), tick_(plan.tick())
{
}

FramePtr FrameBuilder::take()
{
    auto frame = ready_.take(finished_);
    return frame ? std::make_shared<const Frame>(std::move(*frame)) : nullptr;
}

void FrameBuilder::finish()
{
    close();
    finished_ = true;
}

void FrameBuilder::add(const Record& record)
{
    const Nanoseconds time = record.time + shift_;
    if (!frame_.samples.empty() && time > frame_.time) {
        close();
    }
    if (format_ != Format::Long && record.entries.empty() && frame_.samples.empty()) {
        previous_ = std::max(time, previous_.value_or(time)); // A tick with only gaps, or with no process.
    }
    if (record.device != nullptr) {
        declare(*record.device);
    }
    std::ranges::move(ids_.begin(record), std::back_inserter(dropped_));
    for (const Entry& entry : record.entries) {
        const SeriesId id = ids_.idOf(entry);
        if (id >= plan_.size()) {
            throw BadRow("the file changed while it was read");
        }
        if (entry.metric != nullptr) {
            addSample(entry, id, time);
        } else {
            addEvent(entry, time);
        }
    }
}

void FrameBuilder::addSample(const Entry& entry, SeriesId id, Nanoseconds time)
{
    Series& series = series_[id];
    if (series.inFrame) {
        close();
    }
    if (frame_.samples.empty()) {
        frame_.time = std::max({time, frame_.time, previous_.value_or(-nudge) + nudge});
        // These events were listed before the readings of their time.
        for (Event& event : frame_.events) {
            event.time = std::min(event.time, std::max(frame_.time - nudge, Nanoseconds{0}));
        }
    }
    // Only a task can change, by its name.
    if (!series.declared || entry.subject.process || entry.subject.thread) {
        auto [subject, outlived] = declare(entry);
        if (!std::exchange(series.declared, true) || outlived) {
            frame_.series.push_back({id, entry.metric, std::move(subject), std::string(entry.method)});
        }
    }
    series.inFrame = true;
    frame_.samples.push_back({id, {}, entry.reading});
    if (format_ == Format::Long && entry.reading.gap() != nullptr) {
        gapChanges_.emplace(id, LastingGap{entry.reading, declare(entry).subject});
    } else if (gaps_.contains(id)) {
        gapChanges_.emplace(id, std::nullopt);
    }
}

void FrameBuilder::addEvent(const Entry& entry, Nanoseconds time)
{
    // A start listed after the readings of its millisecond came after them.
    if ((entry.kind == Event::Kind::Start && !frame_.samples.empty()) || eventText_ > maxEventText) {
        close();
    }
    frame_.time = std::max({time, frame_.time, previous_.value_or(-nudge) + nudge});
    const Subject subject = declare(entry).subject;
    if (entry.kind == Event::Kind::Exit && subject.process) {
        auto& exited = (subject.thread ? threads_[subject.thread] : processes_[subject.process]).exited;
        exited = exited.value_or(frame_.time);
    }
    frame_.events.push_back({entry.kind, frame_.time, subject.process, subject.thread, entry.text, subject.device});
    eventText_ += sizeof(Event) + entry.text.size() + subject.device.size();
}

/// Declares what is new or renamed. A file can also go on with a task after its exit, as when it has no start times and
/// a PID is reused. Whoever reads the frames forgets such a task, so it is declared with each of its rows.
FrameBuilder::Declared FrameBuilder::declare(const Entry& entry)
{
    Subject subject = entry.subject;
    subject.process = plan_.processOf(subject);
    keepOldNames(entry, subject);
    bool outlived = false;
    const auto needsDeclaring = [&](Tasks& tasks, TaskId id, const std::string& name) {
        const auto [place, isNew] = tasks.try_emplace(id);
        Task& task = place->second;
        outlived = outlived || (task.exited && frame_.time - *task.exited > lastReadingsAfterExit);
        const bool renamed = !name.empty() && task.name != name;
        if (renamed) {
            task.name = name;
        }
        return isNew || renamed || outlived;
    };
    if (subject.process && needsDeclaring(processes_, subject.process, entry.processName)) {
        std::erase_if(frame_.processes, [&](const ProcessInfo& other) { return other.id == subject.process; });
        frame_.processes.push_back(
            {.id = subject.process, .name = entry.processName, .watched = plan_.isWatched(subject.process)});
    }
    if (subject.thread && needsDeclaring(threads_, subject.thread, entry.threadName)) {
        frame_.threads.push_back({subject.thread, subject.process, entry.threadName});
    }
    const bool aboutGpu = entry.metric != nullptr ? entry.metric->isOfGpu() : entry.kind == Event::Kind::Device;
    if (aboutGpu && !subject.device.empty() && !devices_.contains(subject.device)) {
        declare(DeviceInfo{.id = subject.device, .index = plan_.indexOf(subject.device, devices_.size())});
    }
    return {std::move(subject), outlived};
}

void FrameBuilder::declare(const DeviceInfo& device)
{
    if (devices_.insert(device.id).second) {
        frame_.devices.push_back(device);
        frame_.devices.back().name = device.name.empty() ? device.id : device.name;
    }
}

void FrameBuilder::close()
{
    if (frame_.samples.empty() && frame_.events.empty()) {
        return;
    }
    endSilentGaps();
    repeatGaps();
    if (!std::ranges::is_sorted(frame_.samples, {}, &Sample::series)) {
        std::ranges::sort(frame_.samples, {}, &Sample::series);
    }
    for (Sample& sample : frame_.samples) {
        sample.span = advance(sample.series);
    }
    previous_ = frame_.time;
    eventText_ = 0;
    const std::size_t samples = frame_.samples.size();
    ready_.add(std::exchange(frame_, {}));
    frame_.samples.reserve(samples);
    forgetDropped();
}

/// A task that turns out to be alive is declared again.
void FrameBuilder::forgetDropped()
{
    for (const auto& [id, subject] : std::exchange(dropped_, {})) {
        series_.erase(id);
        gaps_.erase(id);
        threads_.erase(subject.thread);
        processes_.erase(plan_.processOf(subject));
    }
}

/// While every series has a gap, the file has no rows. A frame one tick before the next value carries the gaps there.
void FrameBuilder::endSilentGaps()
{
    const Nanoseconds time = frame_.time - tick_;
    if (!previous_ || time - *previous_ <= tick_ / 2 || time <= sentAhead_) {
        return;
    }
    Frame filler{.time = time};
    for (const auto& [id, change] : gapChanges_) {
        if (const auto gap = gaps_.find(id); gap != gaps_.end()) {
            filler.samples.push_back({id, time - *std::exchange(series_[id].last, time), gap->second.reading});
        }
    }
    if (filler.samples.empty()) {
        return;
    }
    sendAhead(std::move(filler));
}

/// Completes a frame before the open one, with the events up to its time.
void FrameBuilder::sendAhead(Frame early)
{
    const auto later = std::ranges::upper_bound(frame_.events, early.time, {}, &Event::time);
    early.events.assign(frame_.events.begin(), later);
    frame_.events.erase(frame_.events.begin(), later);
    early.processes.swap(frame_.processes);
    early.threads.swap(frame_.threads);
    sentAhead_ = early.time;
    ready_.add(std::move(early));
}

/// Names hold for a whole frame, so events from before a change of name need a frame of their own.
void FrameBuilder::keepOldNames(const Entry& entry, const Subject& subject)
{
    const auto differs = [](const auto& names, TaskId task, const std::string& name) {
        const auto known = names.find(task);
        return !name.empty() && known != names.end() && known->second.name != name;
    };
    const auto later = std::ranges::lower_bound(frame_.events, frame_.time, {}, &Event::time);
    if (later != frame_.events.begin() && (differs(processes_, subject.process, entry.processName) ||
                                           differs(threads_, subject.thread, entry.threadName))) {
        const Nanoseconds time = std::prev(later)->time;
        if (time > previous_ && time > sentAhead_) {
            sendAhead({.time = time});
        }
    }
}

void FrameBuilder::repeatGaps()
{
    for (auto& [id, change] : std::exchange(gapChanges_, {})) {
        if (change) {
            gaps_.insert_or_assign(id, std::move(*change));
        } else {
            gaps_.erase(id);
        }
    }
    std::set<std::pair<TaskId, TaskId>> exits;
    for (const Event& event : frame_.events) {
        if (event.kind == Event::Kind::Exit && event.process) {
            exits.emplace(event.process, event.thread);
        }
    }
    std::erase_if(gaps_, [&exits](const auto& gap) {
        const Subject& subject = gap.second.subject;
        return exits.contains({subject.process, subject.thread}) || exits.contains({subject.process, {}});
    });
    for (const auto& [id, gap] : gaps_) {
        const Series& series = series_[id];
        if (!series.inFrame && frame_.time - *series.last >= plan_.period(id).value_or(Nanoseconds{0}) / 4 * 3) {
            frame_.samples.push_back({id, {}, gap.reading});
        }
    }
}

/// Moves a series on to the open frame, and returns the span of its sample there.
Nanoseconds FrameBuilder::advance(SeriesId id)
{
    Series& series = series_[id];
    series.inFrame = false;
    const Nanoseconds period = plan_.period(id).value_or(tick_);
    const auto last = std::exchange(series.last, frame_.time);
    if (!last) {
        const Nanoseconds tick = frame_.time - previous_.value_or(Nanoseconds{0});
        return std::chrono::abs(tick - period) < period / 2 ? tick : std::min(period, frame_.time);
    }
    const Nanoseconds step = frame_.time - *last;
    const Nanoseconds usual = std::max(period, std::exchange(series.lastStep, step));
    // Loadline's readings cover the time since the tick before, but nvidia-smi may simply not have been running.
    const bool unbroken = step <= usual / 4 * 7 || gaps_.contains(id) ||
                          (last == previous_ && (format_ != Format::Smi || step / 3 <= usual));
    return unbroken ? step : period;
}

} // namespace loadline::importing
