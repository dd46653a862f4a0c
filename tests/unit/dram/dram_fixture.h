#pragma once

#include "core/collect/dram/dram_collector.h"
#include "tests/support/manual_clock.h"
#include "tests/unit/dram/imc_tree.h"

#include <gtest/gtest.h>

#include <map>

#include <sys/mman.h>
#include <unistd.h>

namespace loadline::test {

/// The collector on a synthetic server. A file in memory stands for each counter.
class Dram : public testing::Test {
protected:
    using Key = std::tuple<std::uint32_t, int, std::uint64_t>; // PMU type, CPU, config
    static constexpr std::uint64_t reads = 0x0304;
    static constexpr std::uint64_t writes = 0x0c04;
    struct Step {
        std::uint64_t count = 0;
        Nanoseconds running = std::chrono::seconds(1);
    };

    void addChannel(int number, std::string_view cpus = "0") const
    {
        addImcPmu(tree, fmt::format("uncore_imc_{}", number), 20 + number, cpus,
                  {{"cas_count_read", "event=0x04,umask=0x03"}, {"cas_count_write", "event=0x04,umask=0x0c"}});
    }

    /// The first call takes the baseline. Counters left out of `steps` run all the time and count nothing.
    void collect(const std::map<Key, Step>& steps = {}, Nanoseconds time = std::chrono::seconds(1))
    {
        clock->advance(time);
        for (auto& [key, counter] : counters) {
            const Step step = steps.contains(key) ? steps.at(key) : Step{0, time};
            if (!counter.detached) {
                counter.totals[0] += step.count;
                counter.totals[1] += time.count();
                counter.totals[2] += step.running.count();
            }
            counter.publish();
        }
        batch = {};
        collector->collect({.baseline = std::exchange(first, false), .options = options}, batch);
    }

    /// "640", "640 unreliable", "denied: ..." or "absent".
    std::string shown(MetricId metricId, const std::string& device = "all") const
    {
        const Reading* reading = batch.find(metricId, {.device = device});
        if (reading == nullptr || reading->gap() != nullptr) {
            return reading == nullptr ? "absent" : describe(*reading->gap());
        }
        const std::string_view qualifier = nameOf(reading->qualifier());
        return fmt::format("{:.12g}{}{}", *reading->value(), qualifier.empty() ? "" : " ", qualifier);
    }

    struct Counter {
        File file; ///< It shares its offset with the collector's descriptor.
        std::array<std::uint64_t, 3> totals{123'456, 7'000'000'000, 5'000'000'000};
        bool detached = false;

        /// Enough copies for all the reads of one tick.
        void publish() const
        {
            const std::array copies{totals, totals, totals};
            EXPECT_EQ(pwrite(file.descriptor(), copies.data(), sizeof copies, 0), 72);
            lseek(file.descriptor(), 0, SEEK_SET);
        }
    };
    Result<File> open(const PerfEvent& event)
    {
        if (const auto refusal = refusals.find(event.cpu); refusal != refusals.end()) {
            return std::make_error_code(refusal->second);
        }
        if (absentChannel == std::pair(event.type, event.cpu)) {
            return std::make_error_code(std::errc::invalid_argument);
        }
        ++opens;
        Counter& counter = counters[{event.type, event.cpu, event.config[0]}];
        counter = {File(memfd_create("counter", MFD_CLOEXEC))};
        counter.publish();
        return File(dup(counter.file.descriptor()));
    }

    ScratchTree tree;
    std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
    std::map<int, std::errc> refusals;                          ///< By CPU.
    std::optional<std::pair<std::uint32_t, int>> absentChannel; ///< PMU type and CPU.
    int opens = 0;
    SourceOptions options;
    std::map<Key, Counter> counters;
    std::unique_ptr<Collector> collector =
        makeDramCollectorWith({tree.root(), clock}, [this](const PerfEvent& event) { return open(event); });
    bool first = true;
    Batch batch;
};

} // namespace loadline::test
