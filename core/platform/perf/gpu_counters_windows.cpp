#include "core/platform/perf/gpu_counters.h"

#include "core/platform/system/shared_library.h"
#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

#include <pdh.h>
#include <pdhmsg.h>

namespace loadline {
namespace {

struct Counter {
    const wchar_t* path;
    std::vector<CounterValue> GpuCounterValues::* values;
};

constexpr Counter counters[] = {
    {LR"(\GPU Engine(*)\Running Time)", &GpuCounterValues::runningTime},
    {LR"(\GPU Process Memory(*)\Local Usage)", &GpuCounterValues::local},
    {LR"(\GPU Process Memory(*)\Non Local Usage)", &GpuCounterValues::nonLocal},
    {LR"(\GPU Process Memory(*)\Dedicated Usage)", &GpuCounterValues::dedicated},
    {LR"(\GPU Adapter Memory(*)\Dedicated Usage)", &GpuCounterValues::adapterDedicated},
};

Gap gapFor(DWORD status)
{
    switch (status) {
    case PDH_CSTATUS_NO_OBJECT:
    case PDH_CSTATUS_NO_COUNTER:
    case PDH_NO_DATA:
        return {GapReason::Unsupported, "Windows has no GPU performance counters here",
                "They need Windows 10 version 1709 or later, and a GPU with a WDDM 2 driver."};
    case PDH_ACCESS_DENIED:
    case ERROR_ACCESS_DENIED:
        return {GapReason::Denied, "the GPU performance counters may not be read",
                "Join the group Performance Monitor Users, or run Loadline as an administrator."};
    default:
        return {GapReason::Failed, fmt::format("PDH gave error {:#x} for the GPU performance counters", status),
                "See whether Task Manager shows GPU use; \"lodctr /r\" rebuilds damaged counters."};
    }
}

} // namespace

class GpuCounters::Query {
public:
    Query()
    {
        if (!open_ || !add_ || !collect_ || !rawArray_ || !close_) {
            return;
        }
        status_ = open_(nullptr, 0, &query_);
        for (std::size_t index = 0; index < std::size(counters) && status_ == ERROR_SUCCESS; ++index) {
            // Other calls take the names in the language of the installation.
            status_ = add_(query_, counters[index].path, 0, &handles_[index]);
        }
    }
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query()
    {
        if (query_ != nullptr) {
            close_(query_);
        }
    }

    bool isOpen() const { return status_ == ERROR_SUCCESS; }

    std::variant<GpuCounterValues, Gap> read()
    {
        GpuCounterValues values;
        DWORD status = isOpen() ? collect_(query_) : status_;
        for (std::size_t index = 0; index < std::size(counters) && status == ERROR_SUCCESS; ++index) {
            status = copy(handles_[index], values.*counters[index].values);
        }
        if (status != ERROR_SUCCESS) {
            return gapFor(status);
        }
        return values;
    }

private:
    DWORD copy(PDH_HCOUNTER counter, std::vector<CounterValue>& values)
    {
        DWORD bytes = 0;
        DWORD count = 0;
        DWORD status = rawArray_(counter, &bytes, &count, nullptr);
        if (status != PDH_MORE_DATA) {
            return status == PDH_NO_DATA || status == PDH_CSTATUS_NO_INSTANCE ? ERROR_SUCCESS : status;
        }
        // The names lie in the same buffer, after the items.
        std::vector<PDH_RAW_COUNTER_ITEM_W> items(bytes / sizeof(PDH_RAW_COUNTER_ITEM_W) + 1);
        status = rawArray_(counter, &bytes, &count, items.data());
        for (DWORD index = 0; status == ERROR_SUCCESS && index < count; ++index) {
            const PDH_RAW_COUNTER& raw = items[index].RawValue;
            if (raw.CStatus == PDH_CSTATUS_VALID_DATA || raw.CStatus == PDH_CSTATUS_NEW_DATA) {
                values.push_back({toUtf8(items[index].szName), raw.FirstValue});
            }
        }
        return status;
    }

    // Linking it would let a pdh.dll beside the program take its place.
    SharedLibrary library_{"pdh.dll"};
    decltype(PdhOpenQueryW)* open_ = library_.function<decltype(PdhOpenQueryW)>("PdhOpenQueryW");
    decltype(PdhAddEnglishCounterW)* add_ = library_.function<decltype(PdhAddEnglishCounterW)>("PdhAddEnglishCounterW");
    decltype(PdhCollectQueryData)* collect_ = library_.function<decltype(PdhCollectQueryData)>("PdhCollectQueryData");
    decltype(PdhGetRawCounterArrayW)* rawArray_ =
        library_.function<decltype(PdhGetRawCounterArrayW)>("PdhGetRawCounterArrayW");
    decltype(PdhCloseQuery)* close_ = library_.function<decltype(PdhCloseQuery)>("PdhCloseQuery");
    DWORD status_ = PDH_CSTATUS_NO_OBJECT;
    PDH_HQUERY query_ = nullptr;
    PDH_HCOUNTER handles_[std::size(counters)]{};
};

GpuCounters::GpuCounters() = default;
GpuCounters::~GpuCounters() = default;

std::variant<GpuCounterValues, Gap> GpuCounters::read()
{
    if (!query_ || !query_->isOpen()) {
        query_ = std::make_unique<Query>();
    }
    return query_->read();
}

} // namespace loadline
