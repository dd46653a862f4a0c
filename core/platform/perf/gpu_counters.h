#pragma once

#include "core/model/reading.h"

#include <variant>
#include <vector>

namespace loadline {

/// One instance of a performance counter.
struct CounterValue {
    std::string instance;
    std::int64_t value = 0;
};

/// The raw values of Windows' GPU counters at one moment.
struct GpuCounterValues {
    std::vector<CounterValue> runningTime; ///< GPU Engine, in steps of 100 ns.
    std::vector<CounterValue> local;       ///< These three are of GPU Process Memory, in bytes.
    std::vector<CounterValue> nonLocal;
    std::vector<CounterValue> dedicated;
    std::vector<CounterValue> adapterDedicated; ///< GPU Adapter Memory, in bytes.
};

/// Windows only: a PDH query. The first read loads pdh.dll, and each can block.
class GpuCounters {
public:
    GpuCounters();
    ~GpuCounters();

    std::variant<GpuCounterValues, Gap> read();

private:
    class Query;

    std::unique_ptr<Query> query_;
};

} // namespace loadline
