#pragma once

#include "core/collect/collector.h"
#include "core/platform/system/worker.h"

#include <stop_token>

namespace loadline {

/// Runs one collector at its own pace, on a thread of its own if it can block.
class SourceRunner {
public:
    struct Outcome {
        std::optional<Batch> batch;
        bool baseline = false;           ///< The batch's measurements are not to be used.
        std::optional<Gap> interruption; ///< Why the source's series have no value now, though one is due.
    };

    SourceRunner(const CollectorEntry& entry, const Machine& machine);
    SourceRunner(const SourceRunner&) = delete;
    SourceRunner& operator=(const SourceRunner&) = delete;
    ~SourceRunner();

    bool canBlock() const { return worker_ != nullptr; }
    /// It has not answered once yet.
    bool isStarting() const { return starting_; }
    /// The next run is a baseline, and what is under way is too old to use.
    void restart();

    /// Starts a run if one is due and none is under way.
    void begin(const Tick& tick, Nanoseconds now);
    /// Waits up to `timeout` or `stop`, but only for a run that this tick began.
    Outcome finish(Nanoseconds now, Nanoseconds timeout, const std::stop_token& stop = {});

private:
    Outcome take(Nanoseconds now);

    std::string_view source_;
    Nanoseconds shortestPeriod_;
    std::shared_ptr<Collector> collector_;
    std::unique_ptr<Worker> worker_;
    std::future<Batch> run_;
    std::optional<Batch> overdue_; ///< Its descriptions and events still hold.
    bool starting_ = true;
    bool needsBaseline_ = true;
    bool runIsBaseline_ = false;
    bool justBegun_ = false;
    bool idle_ = false;            ///< As the last batch said.
    std::size_t measurements_ = 0; ///< In the last batch.
    Nanoseconds period_{};
    Nanoseconds begunAt_{};
    std::optional<Nanoseconds> answeredAt_;
};

} // namespace loadline
