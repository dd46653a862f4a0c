#include "core/sampling/sampler.h"

#include "core/collect/host/host_collector.h"
#include "core/platform/system/log.h"
#include "core/platform/system/os.h"
#include "core/platform/system/system.h"
#include "core/sampling/device_list.h"
#include "core/sampling/process_lister.h"
#include "core/sampling/source_board.h"
#include "core/sampling/source_runner.h"

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using RealClock = std::chrono::steady_clock; // Waits are real, whatever clock the machine has.

/// The two clocks are read one after the other, so their difference wavers by far less than this.
constexpr Nanoseconds shortestSuspend = 500ms;
constexpr Nanoseconds longestWaitForSources = 1s;
constexpr Nanoseconds longestWaitForCommandLines = 20ms;

/// On Windows every program with a window holds some of a GPU.
bool showsGpuWork(const Measurement& measurement)
{
    constexpr double minUtilization = 10;
    constexpr double minMemory = 512 << 20;
    if (!onWindows) {
        return true;
    }
    const MetricId id = measurement.metric->id;
    const auto value = measurement.reading.value();
    return (id == "process.gpu.utilization" && value >= minUtilization) ||
           (id == "process.gpu.memory" && value >= minMemory);
}

/// On Windows, `gpu-process` has a collector of its own, which lists every vendor's GPUs.
bool findsGpus(std::string_view source)
{
    return source == "nvidia" || source == "drm" || source == "gpu-process";
}

} // namespace

/// Points on the monotonic clock, a whole number of intervals from the start, so that ticks do not drift.
class TickGrid {
public:
    void start(Nanoseconds now, Nanoseconds interval)
    {
        interval_ = interval;
        next_ = now + interval;
    }

    Nanoseconds next() const { return next_; }
    std::int64_t missed() const { return missed_; }

    /// A tick is being taken. Points that were passed without one are counted, never made up for.
    void advance(Nanoseconds now)
    {
        if (now >= next_) {
            const std::int64_t passed = (now - next_) / interval_;
            missed_ += passed;
            next_ += (passed + 1) * interval_;
        }
    }

private:
    Nanoseconds interval_{1};
    Nanoseconds next_{};
    std::int64_t missed_ = 0;
};

class Sampler::State {
public:
    State(Machine machine, std::vector<CollectorEntry> collectors)
        : machine_(std::move(machine)), clock_(*machine_.clock), processes_(machine_)
    {
        for (CollectorEntry& entry : collectors) {
            sources_.push_back({std::move(entry), nullptr});
        }
    }

    void apply(Settings settings)
    {
        settings.interval = std::clamp(settings.interval, shortestInterval, longestInterval);
        if (settings.interval != settings_.interval) {
            grid_.start(std::max(tickedAt_, clock_.monotonic() - settings.interval), settings.interval);
        }
        if (settings.processList != settings_.processList) {
            lister_ = {};
        }
        if (settings.processList != settings_.processList || settings.watch != settings_.watch) {
            listedAt_.reset(); // A tick box should answer at once.
        }
        if (!settings.options.hardwareCounters) { // The one source that is off until it is asked for.
            settings.without.emplace_back("counters");
        }
        settings_ = std::move(settings);
        processes_.configure(settings_.watch, settings_.processList);
        processes_.describeCommandLines(settings_.commandLines);
        devices_.choose(settings_.devices);
        for (auto& [entry, runner] : sources_) {
            if (isOn(entry.source) && !runner) {
                runner = std::make_unique<SourceRunner>(entry, machine_);
            } else if (!isOn(entry.source) && runner) {
                runner.reset();
                board_.forget(entry.source);
            }
        }
        frames_.switchOff([this](std::string_view source, const Metric& metric, const Subject& subject) {
            return !isOn(source) || isLeftOut(metric, subject);
        });
    }

    void start(Nanoseconds timeout, const std::stop_token& stop)
    {
        // The first round loads drivers, finds the GPU processes and may be slow. The second is the true baseline.
        collect(true, timeout, timeout, stop);
        collect(true, std::min(timeout, longestWaitForCommandLines), std::min(timeout, tickTimeout()));
        recording_ = describeHost(machine_);
        startedAt_ = tickedAt_ = clock_.monotonic();
        processes_.startRecording(startedAt_, recording_.logicalCpus);
        suspendedBefore_ = clock_.sinceBoot() - startedAt_;
        frames_.setStart(startedAt_ + suspendedBefore_);
        ownCpu_.restartAt(ownCpuTime(), startedAt_);
        grid_.start(startedAt_, settings_.interval);
    }

    FramePtr tick()
    {
        tickedAt_ = clock_.monotonic();
        grid_.advance(tickedAt_);
        const Nanoseconds suspended = clock_.sinceBoot() - tickedAt_ - suspendedBefore_;
        const bool resumed = suspended - suspended_ >= shortestSuspend;
        suspended_ = resumed ? suspended : suspended_;
        frames_.begin(tickedAt_ - startedAt_ + suspended_);
        if (resumed) {
            markSuspend();
        }
        collect(resumed, std::min(settings_.interval / 8, longestWaitForCommandLines), tickTimeout());
        addOwnReport();
        return frames_.finish(board_.statuses(settings_.without), devices_.devices());
    }

    std::optional<Nanoseconds> untilNextProcessList() const
    {
        if (!settings_.processList) {
            return std::nullopt;
        }
        if (!listedAt_) {
            return 0ns;
        }
        // Ticks that come often survey the processes anyway, so the list follows one of those.
        const bool surveyed = processes_.table().surveyedAt() >= *listedAt_ + surveyPeriod - freshSurvey;
        const Nanoseconds wait = surveyed ? 0ns : settings_.interval <= 1s ? settings_.interval + 50ms : 50ms;
        return *listedAt_ + surveyPeriod + wait - clock_.monotonic();
    }

    ProcessListChanges processList()
    {
        processes_.prepareList();
        listedAt_ = clock_.monotonic();
        return lister_.changes(processes_, frames_);
    }

private:
    friend class Sampler;

    struct Source {
        CollectorEntry entry;
        std::unique_ptr<SourceRunner> runner; ///< Null while switched off.
    };

    /// A collector named "host/network" keeps its own pace, but is switched with `host`.
    bool isOn(std::string_view source) const
    {
        return std::ranges::count(settings_.without, source.substr(0, source.find('/'))) == 0;
    }

    Nanoseconds tickTimeout() const { return std::min(settings_.interval / 2, longestWaitForSources); }

    bool isLeftOut(const Metric& metric, const Subject& subject) const
    {
        return !subject.device.empty() && (std::ranges::count(devices_.skipped(), subject.device) > 0 ||
                                           (metric.scope == Metric::Scope::GpuProcess && !isOn("gpu-process")));
    }

    void markSuspend()
    {
        log::info("the machine was suspended; taking new baselines");
        const Gap gap{GapReason::Asleep, "the machine was suspended", {}};
        frames_.interrupt("process", gap);
        frames_.interrupt("monitor", gap);
        for (const Source& source : sources_) {
            frames_.interrupt(source.entry.source, gap);
        }
    }

    void collect(bool baseline, Nanoseconds commandLineTimeout, Nanoseconds sourceTimeout,
                 const std::stop_token& stop = {})
    {
        const auto deadline = RealClock::now() + sourceTimeout;
        const Nanoseconds now = clock_.monotonic();
        Batch batch;
        const Tick tick{.interval = settings_.interval,
                        .gpuProcesses = isOn("gpu-process"),
                        .watched = processes_.collect(baseline, commandLineTimeout, batch),
                        .skippedDevices = devices_.skipped(),
                        .options = settings_.options};
        accept("process", {.batch = std::move(batch), .baseline = baseline});
        for (const auto& [entry, runner] : sources_) {
            if (runner && baseline) {
                runner->restart();
            }
            if (runner) {
                runner->begin(tick, now);
            }
        }
        for (const bool blocking : {false, true}) {
            for (const auto& [entry, runner] : sources_) {
                if (runner && runner->canBlock() == blocking) {
                    auto outcome = runner->finish(now, deadline - RealClock::now(), stop);
                    if (runner->isStarting()) {
                        markStarting(entry.source, outcome.interruption);
                    } else {
                        accept(entry.source, std::move(outcome));
                    }
                }
            }
        }
        checkDeviceChoice();
    }

    /// For a source that has never answered. Without persistence mode, NVML can take half a minute to start.
    void markStarting(std::string_view source, const std::optional<Gap>& late)
    {
        const Gap starting{GapReason::Late, "still starting", late ? late->remedy : ""};
        std::vector statuses{SourceStatus::from(std::string(source), starting)};
        if (findsGpus(source) && source != "gpu-process") {
            statuses.push_back(SourceStatus::from("gpu-process", starting));
        }
        board_.report(source, std::move(statuses));
        if (findsGpus(source) && late) { // No GPU is known yet, so a series with no device carries the reason.
            Batch batch;
            batch.add("gpu.utilization", {}, Gap{GapReason::Late, "the GPU driver is still starting", {}}, {"sampler"});
            frames_.add(source, std::move(batch));
        }
    }

    /// A choice that could not be checked at the start is checked once every driver has answered.
    void checkDeviceChoice()
    {
        const bool complete = std::ranges::none_of(sources_, [](const Source& source) {
            return findsGpus(source.entry.source) && source.runner && source.runner->isStarting();
        });
        devices_.setComplete(complete);
        if (std::exchange(awaitsDrivers_, !complete) && complete) {
            for (const std::string& selector : devices_.unknownSelectors()) {
                const std::string text = "--device: no GPU matches '" + selector + "'";
                log::fault(text);
                markers_.push_back({.kind = Event::Kind::Device, .text = text});
            }
        }
    }

    void accept(std::string_view source, SourceRunner::Outcome outcome)
    {
        if (outcome.batch) {
            Batch& batch = *outcome.batch;
            board_.report(source, std::move(batch.statuses));
            noteDevices(batch);
            noteFileWaits(batch);
            outcome.baseline ? frames_.addBaseline(source, std::move(batch)) : frames_.add(source, std::move(batch));
        }
        if (outcome.interruption) {
            board_.report(source, {SourceStatus::from(std::string(source), *outcome.interruption)});
            frames_.interrupt(source, *outcome.interruption);
        }
    }

    void noteFileWaits(const Batch& batch)
    {
        for (const Measurement& each : batch.measurements) {
            if (each.metric->id == "process.disk.wait" && each.reading.value() > 0.0) {
                processes_.noteFileWait(each.subject.process, each.subject.part == "server");
            }
        }
    }

    void noteDevices(Batch& batch)
    {
        devices_.add(batch.devices);
        std::erase_if(batch.events,
                      [this](const Event& event) { return std::ranges::count(devices_.skipped(), event.device) > 0; });
        std::erase_if(batch.measurements, [this](const Measurement& measurement) {
            const Subject& subject = measurement.subject;
            if (subject.device.empty() || isLeftOut(*measurement.metric, subject)) {
                return !subject.device.empty();
            }
            // A refusal is given for any watched process, and says nothing of whether it uses the GPU.
            const Gap* gap = measurement.reading.gap();
            if (subject.process && (gap == nullptr || gap->reason != GapReason::Denied)) {
                processes_.noteGpuProcess(subject.process, showsGpuWork(measurement));
            }
            return false;
        });
    }

    /// Loadline's own cost, and the markers.
    void addOwnReport()
    {
        Batch batch;
        batch.events = std::exchange(markers_, {});
        if (const auto share = ownCpu_.advanceTo(ownCpuTime(), clock_.monotonic(), 1, 0ns)) {
            batch.add("monitor.cpu", {}, *share, {"CPU clock"});
        }
        batch.add("monitor.ticks.missed", {}, static_cast<double>(grid_.missed()), {"sampler"});
        frames_.add("monitor", std::move(batch));
    }

    Machine machine_;
    const Clock& clock_;
    Settings settings_;
    Recording recording_;
    ProcessSource processes_;
    std::vector<Source> sources_;
    SourceBoard board_;
    DeviceList devices_;
    FrameBuilder frames_;
    ProcessLister lister_;
    TickGrid grid_;
    CpuShare ownCpu_;
    std::vector<Event> markers_;
    bool awaitsDrivers_ = false;
    Nanoseconds startedAt_{};
    Nanoseconds tickedAt_{};
    Nanoseconds suspendedBefore_{}; ///< From boot to the start of the recording.
    Nanoseconds suspended_{};       ///< Since then.
    std::optional<Nanoseconds> listedAt_;
};

Sampler::Sampler(Machine machine, Settings settings) : Sampler(std::move(machine), std::move(settings), allCollectors())
{
}

Sampler::Sampler(Machine machine, Settings settings, std::vector<CollectorEntry> collectors)
    : state_(std::make_unique<State>(std::move(machine), std::move(collectors)))
{
    state_->apply(std::move(settings));
}

Sampler::~Sampler() = default;

void Sampler::start(Nanoseconds timeout, const std::stop_token& stop)
{
    state_->start(timeout, stop);
}

const Recording& Sampler::recording() const
{
    return state_->recording_;
}

std::vector<SourceStatus> Sampler::sources() const
{
    return state_->board_.statuses(state_->settings_.without);
}

std::vector<DeviceInfo> Sampler::devices() const
{
    return state_->devices_.devices();
}

std::vector<std::string> Sampler::unknownDevices() const
{
    return state_->devices_.unknownSelectors();
}

void Sampler::apply(Settings settings)
{
    state_->apply(std::move(settings));
}

void Sampler::mark(std::string label, Event::Kind kind)
{
    const Nanoseconds now = elapsed();
    state_->markers_.push_back({.kind = kind, .time = now, .text = std::move(label)});
}

Nanoseconds Sampler::untilNextTick() const
{
    return state_->grid_.next() - state_->clock_.monotonic();
}

FramePtr Sampler::tick()
{
    return state_->tick();
}

bool Sampler::namedProcessesEnded(bool lookAgain) const
{
    return state_->processes_.namedProcessesEnded(lookAgain);
}

Nanoseconds Sampler::elapsed() const
{
    return state_->clock_.monotonic() - state_->startedAt_ + state_->suspended_;
}

std::optional<Nanoseconds> Sampler::untilNextProcessList() const
{
    return state_->untilNextProcessList();
}

ProcessListChanges Sampler::processList()
{
    return state_->processList();
}

} // namespace loadline
