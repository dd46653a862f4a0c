#include "core/sampling/source_runner.h"

#include <fmt/format.h>

namespace loadline {
namespace {

/// Values from a run that began longer ago than this would be old ones shown as new.
constexpr std::chrono::seconds longestRun{2};
constexpr Nanoseconds idlePeriod = std::chrono::seconds(1);

template <typename T>
void prepend(std::vector<T>& to, const std::vector<T>& earlier)
{
    to.insert(to.begin(), earlier.begin(), earlier.end());
}

/// A future cannot be woken, so a wait that may be stopped is made in steps.
bool await(const std::future<Batch>& run, Nanoseconds timeout, const std::stop_token& stop)
{
    constexpr Nanoseconds step = std::chrono::milliseconds(50);
    for (; stop.stop_possible() && timeout > step; timeout -= step) {
        if (stop.stop_requested() || isReady(run, step)) {
            return isReady(run);
        }
    }
    return isReady(run, timeout);
}

} // namespace

SourceRunner::SourceRunner(const CollectorEntry& entry, const Machine& machine)
    : source_(entry.source),
      shortestPeriod_(entry.shortestPeriod),
      collector_(entry.make(machine)),
      worker_(entry.canBlock ? std::make_unique<Worker>(std::string(entry.source)) : nullptr)
{
}

SourceRunner::~SourceRunner()
{
    run_ = {};
    if (worker_) { // Letting go of a driver can block too.
        worker_->run([collector = std::move(collector_)]() mutable { collector.reset(); });
    }
}

void SourceRunner::restart()
{
    needsBaseline_ = true;
    runIsBaseline_ = true;
}

void SourceRunner::begin(const Tick& tick, Nanoseconds now)
{
    const Nanoseconds shortest = idle_ ? std::max(shortestPeriod_, idlePeriod) : shortestPeriod_;
    period_ = std::max(tick.interval, shortest);
    answeredAt_ = answeredAt_.value_or(now);
    if (isReady(run_) && (runIsBaseline_ || now - begunAt_ > longestRun)) {
        overdue_ = take(now).batch; // So that this tick can still get values.
    }
    const bool due = needsBaseline_ || now - begunAt_ >= shortest - tick.interval / 2;
    if (run_.valid() || !due) {
        return;
    }
    Tick wanted = tick;
    wanted.baseline = runIsBaseline_ = std::exchange(needsBaseline_, false);
    begunAt_ = now;
    justBegun_ = true;
    auto job = [collector = collector_, wanted = std::move(wanted), expected = measurements_] {
        Batch batch;
        batch.measurements.reserve(expected + expected / 4);
        collector->collect(wanted, batch);
        return batch;
    };
    run_ = worker_ ? worker_->run(std::move(job)) : std::async(std::launch::deferred, std::move(job));
}

SourceRunner::Outcome SourceRunner::finish(Nanoseconds now, Nanoseconds timeout, const std::stop_token& stop)
{
    const bool justBegun = std::exchange(justBegun_, false);
    Outcome outcome;
    if (worker_ ? await(run_, justBegun ? timeout : Nanoseconds{0}, stop) : run_.valid()) {
        outcome = take(now);
    }
    if (overdue_ && outcome.batch) {
        prepend(outcome.batch->processes, overdue_->processes);
        prepend(outcome.batch->events, overdue_->events);
    } else if (overdue_) {
        outcome.batch = std::move(overdue_);
        outcome.baseline = true;
    }
    overdue_.reset();
    // The second period in a row has passed with no answer, give or take the jitter of the ticks.
    const bool late = now - *answeredAt_ > period_ * 19 / 10 && (run_.valid() || outcome.baseline);
    if (late && !outcome.interruption) {
        outcome.interruption = {GapReason::Late, fmt::format("the {} source is not answering in time", source_),
                                "If it lasts, look for driver errors in the kernel log (dmesg)."};
    }
    return outcome;
}

SourceRunner::Outcome SourceRunner::take(Nanoseconds now)
{
    starting_ = false;
    const bool overdue = now - begunAt_ > longestRun;
    if (!overdue || runIsBaseline_) {
        answeredAt_ = now;
    }
    try {
        Batch batch = run_.get();
        idle_ = batch.idle;
        measurements_ = batch.measurements.size();
        return {.batch = std::move(batch), .baseline = runIsBaseline_ || overdue};
    } catch (const std::exception& error) {
        needsBaseline_ = true;
        return {.interruption = Gap{GapReason::Failed, error.what(), {}}};
    }
}

} // namespace loadline
