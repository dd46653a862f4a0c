#pragma once

#include "core/collect/dram/dram_collector.h"
#include "core/collect/dram/helper_grant.h"

#include <future>
#include <thread>

namespace loadline {

/// Opens memory-controller counters with our own rights, and failing that takes them from the privileged helper.
/// It outlives the collectors, so that switching the source off and on asks for no password. Use it from one thread
/// at a time. Destroying it takes an unanswered prompt away.
class DramAccess {
public:
    using Ask = std::function<HelperGrant(DramAuthorisation::Through, const std::stop_token&)>;

    explicit DramAccess(PerfCounterOpener opener = openPerfCounter, Ask ask = askPerfHelper);

    Result<File> open(const PerfEvent& event) const;

    /// Starts the helper on another thread, once for each attempt. One made while a prompt is open joins that prompt.
    void request(const DramAuthorisation& authorisation);
    /// As request(), but on this thread, until there is an answer or `stop`.
    void requestAndWait(const DramAuthorisation& authorisation, const std::stop_token& stop);
    /// Counts the attempt as made, so that no prompt can come of it later.
    void forgo(const DramAuthorisation& authorisation) { last_ = authorisation; }
    /// Takes the helper's answer if it has come. True if it brought counters.
    bool takeAnswer();

    /// What to say in place of the kernel's refusal: that a prompt is open, or why the last attempt failed.
    std::optional<Gap> obstacle() const;

private:
    bool isNew(const DramAuthorisation& authorisation);
    bool accept(HelperGrant grant);

    PerfCounterOpener opener_;
    Ask ask_;
    DramAuthorisation last_;
    HelperGrant grant_;
    std::future<HelperGrant> answer_;
    std::jthread asker_;
};

/// The DRAM collector, acting on SourceOptions::dramAuthorisation.
std::unique_ptr<Collector> makeAuthorisedDramCollector(const Machine& machine, std::shared_ptr<DramAccess> access);

/// For CollectorEntry::make. All that it makes share `access`.
decltype(CollectorEntry::make) dramCollectorsSharing(std::shared_ptr<DramAccess> access);

} // namespace loadline
