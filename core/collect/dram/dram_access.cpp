#include "core/collect/dram/dram_access.h"

#include "core/platform/system/log.h"
#include "core/platform/system/system.h"
#include "core/platform/system/worker.h"

#include <algorithm>

namespace loadline {
namespace {

/// The kernel detaches an event for good when the last CPU of its socket goes offline, and its time then stands still.
bool isAttached(const File& counter)
{
    const auto first = readPerfCounter(counter);
    const auto second = readPerfCounter(counter);
    return first && second && second->enabled > first->enabled;
}

class AuthorisedDramCollector final : public Collector {
public:
    AuthorisedDramCollector(const Machine& machine, std::shared_ptr<DramAccess> access)
        : access_(std::move(access)),
          counters_(makeDramCollectorWith(machine, [this](const PerfEvent& event) { return access_->open(event); }))
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        counters_->collect(tick, batch);
        const SourceStatus* status = batch.status("dram");
        const bool denied = status != nullptr && status->problem == GapReason::Denied;
        if (denied) {
            access_->request(tick.options.dramAuthorisation);
        } else { // A password would change nothing.
            access_->forgo(tick.options.dramAuthorisation);
        }
        const auto before = access_->obstacle();
        const bool granted = access_->takeAnswer();
        if (denied) {
            // With the counters just granted, this tick still has no rates: it is their baseline.
            explain(granted ? before : access_->obstacle(), batch);
        }
        if (granted && denied) {
            Tick afresh = tick;
            afresh.baseline = true;
            Batch baseline;
            counters_->collect(afresh, baseline);
            batch.statuses = std::move(baseline.statuses);
        }
    }

private:
    static void explain(const std::optional<Gap>& obstacle, Batch& batch)
    {
        if (!obstacle) {
            return;
        }
        batch.statuses = {SourceStatus::from("dram", *obstacle)};
        for (Measurement& measurement : batch.measurements) {
            if (const Gap* gap = measurement.reading.gap(); gap != nullptr && gap->reason == GapReason::Denied) {
                measurement.reading = *obstacle;
            }
        }
    }

    std::shared_ptr<DramAccess> access_;
    std::unique_ptr<Collector> counters_;
};

} // namespace

DramAccess::DramAccess(PerfCounterOpener opener, Ask ask) : opener_(std::move(opener)), ask_(std::move(ask)) {}

Result<File> DramAccess::open(const PerfEvent& event) const
{
    auto own = opener_(event);
    const auto passed = std::ranges::find(grant_.counters, event, &PassedCounter::event);
    if (!isDenial(own.error()) || passed == grant_.counters.end()) {
        return own;
    }
    if (!passed->file) {
        return passed->file.error();
    }
    // The denial stands for a dead counter, so that the user is offered the helper again.
    return isAttached(*passed->file) ? duplicate(*passed->file) : own.error();
}

void DramAccess::request(const DramAuthorisation& authorisation)
{
    if (!isNew(authorisation)) {
        return;
    }
    std::packaged_task<HelperGrant(const std::stop_token&)> task(
        [ask = ask_, through = authorisation.through](const std::stop_token& stop) {
            becomeBackgroundThread("authorise");
            return ask(through, stop);
        });
    answer_ = task.get_future();
    asker_ = std::jthread(std::move(task));
}

void DramAccess::requestAndWait(const DramAuthorisation& authorisation, const std::stop_token& stop)
{
    if (isNew(authorisation)) {
        accept(ask_(authorisation.through, stop));
    }
}

bool DramAccess::takeAnswer()
{
    return isReady(answer_) && accept(answer_.get());
}

std::optional<Gap> DramAccess::obstacle() const
{
    if (answer_.valid()) {
        return Gap{GapReason::Denied, "waiting for authorisation", "Answer the password prompt."};
    }
    return grant_.refusal;
}

bool DramAccess::isNew(const DramAuthorisation& authorisation)
{
    return std::exchange(last_, authorisation) != authorisation &&
           authorisation.through != DramAuthorisation::Through::Nothing && !answer_.valid();
}

bool DramAccess::accept(HelperGrant grant)
{
    grant_ = std::move(grant);
    log::info(grant_.refusal ? "DRAM counters: " + grant_.refusal->detail : "DRAM counters: the helper opened them");
    return !grant_.refusal;
}

std::unique_ptr<Collector> makeAuthorisedDramCollector(const Machine& machine, std::shared_ptr<DramAccess> access)
{
    return std::make_unique<AuthorisedDramCollector>(machine, std::move(access));
}

decltype(CollectorEntry::make) dramCollectorsSharing(std::shared_ptr<DramAccess> access)
{
    return
        [shared = std::move(access)](const Machine& machine) { return makeAuthorisedDramCollector(machine, shared); };
}

} // namespace loadline
