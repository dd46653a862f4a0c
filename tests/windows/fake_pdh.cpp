// A pdh.dll with GPU counters, which Wine's lacks. The file that LOADLINE_FAKE_PDH names is read at each collection:
//     {"error": 0, "counters": {PATH: {INSTANCE: [START, RISE A SECOND]}}}
// A counter that is not in the file does not exist, and "error" is what a collection returns.
#include <nlohmann/json.hpp>

#include <chrono>
#include <fstream>
#include <list>

#include <windows.h>

#include <pdh.h>
#include <pdhmsg.h>

namespace {

using Json = nlohmann::json;

struct Counter {
    std::string path;
    std::vector<std::pair<std::wstring, LONGLONG>> instances;
};

struct Query {
    std::list<Counter> counters;
    std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();
};

Json scenario()
{
    const char* path = std::getenv("LOADLINE_FAKE_PDH");
    return path != nullptr ? Json::parse(std::ifstream(path)) : Json{{"counters", Json::object()}};
}

} // namespace

PDH_FUNCTION PdhOpenQueryW(LPCWSTR /*source*/, DWORD_PTR /*user*/, PDH_HQUERY* query)
{
    *query = new Query;
    return ERROR_SUCCESS;
}

PDH_FUNCTION PdhCloseQuery(PDH_HQUERY query)
{
    delete static_cast<Query*>(query);
    return ERROR_SUCCESS;
}

PDH_FUNCTION PdhAddEnglishCounterW(PDH_HQUERY query, LPCWSTR widePath, DWORD_PTR /*user*/, PDH_HCOUNTER* counter)
{
    const std::string path(widePath, widePath + std::wcslen(widePath));
    if (!scenario().at("counters").contains(path)) {
        return PDH_CSTATUS_NO_OBJECT;
    }
    *counter = &static_cast<Query*>(query)->counters.emplace_back(Counter{path});
    return ERROR_SUCCESS;
}

PDH_FUNCTION PdhCollectQueryData(PDH_HQUERY handle)
{
    Query& query = *static_cast<Query*>(handle);
    const Json now = scenario();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - query.opened).count();
    for (Counter& counter : query.counters) {
        counter.instances.clear();
        for (const auto& [name, line] : now.at("counters").at(counter.path).items()) {
            counter.instances.emplace_back(std::wstring(name.begin(), name.end()),
                                           line.at(0).get<double>() + line.at(1).get<double>() * seconds);
        }
    }
    return static_cast<PDH_STATUS>(now.value("error", 0U));
}

PDH_FUNCTION PdhGetRawCounterArrayW(PDH_HCOUNTER counter, LPDWORD bytes, LPDWORD count, PPDH_RAW_COUNTER_ITEM_W items)
{
    const auto& instances = static_cast<Counter*>(counter)->instances;
    std::size_t needed = 0;
    for (const auto& instance : instances) {
        needed += sizeof *items + (instance.first.size() + 1) * sizeof(wchar_t);
    }
    *count = static_cast<DWORD>(instances.size());
    if (std::exchange(*bytes, static_cast<DWORD>(needed)) < needed) {
        return PDH_MORE_DATA;
    }
    auto* text = reinterpret_cast<wchar_t*>(items + instances.size());
    for (const auto& [name, value] : instances) {
        *items++ = {.szName = text, .RawValue = {.CStatus = PDH_CSTATUS_VALID_DATA, .FirstValue = value}};
        text = std::copy_n(name.c_str(), name.size() + 1, text);
    }
    return ERROR_SUCCESS;
}
