#include "core/collect/nvidia/xid_listener.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace loadline::nvidia {
namespace {

constexpr int maxPerCall = 32; // A failing GPU can report without end.

std::string describeXid(std::uint64_t xid)
{
    static const std::map<std::uint64_t, std::string_view> meanings{
        {13, "graphics engine exception"},
        {31, "GPU memory page fault"},
        {43, "the GPU stopped processing"},
        {45, "a program's work was stopped and removed"},
        {48, "double-bit ECC error"},
        {63, "faulty memory was marked for retirement"},
        {64, "faulty memory could not be retired"},
        {74, "NVLink error"},
        {79, "the GPU has fallen off the bus"},
        {92, "many single-bit ECC errors"},
        {94, "contained memory error"},
        {95, "uncontained memory error"},
        {119, "GSP timeout"},
        {120, "GSP error"},
    };
    const auto found = meanings.find(xid);
    return found == meanings.end() ? fmt::format("Xid {}", xid) : fmt::format("Xid {}: {}", xid, found->second);
}

/// Those that NVIDIA's Xid catalog answers with a reset or a reboot, and 63, whose remedy takes effect with a reset.
bool needsReset(std::uint64_t xid)
{
    constexpr auto xids = std::to_array<std::uint64_t>({48, 62, 63, 64, 74, 79, 95, 119, 120});
    return std::ranges::count(xids, xid) > 0;
}

} // namespace

XidListener::XidListener(const nvml::Api& api) : api_(api)
{
    if (api.createEventSet(&set_) != nvml::Status::Success) {
        set_ = nullptr;
    }
}

XidListener::~XidListener()
{
    if (set_ != nullptr) {
        api_.freeEventSet(set_);
    }
}

void XidListener::listenTo(nvml::Handle handle, const std::string& uuid)
{
    if (set_ != nullptr && !uuids_.contains(handle) &&
        api_.registerEvents(handle, nvml::eventTypeXid, set_) == nvml::Status::Success) {
        uuids_.emplace(handle, uuid);
    }
}

std::vector<XidListener::Error> XidListener::take()
{
    std::vector<Error> errors;
    for (int number = 0; number < maxPerCall && !uuids_.empty(); ++number) {
        nvml::EventData data{};
        if (api_.waitForEvent(set_, &data, 0) != nvml::Status::Success) {
            break;
        }
        const auto uuid = uuids_.find(data.device);
        if (data.eventType != nvml::eventTypeXid || uuid == uuids_.end()) {
            continue;
        }
        Event event{.kind = Event::Kind::Device, .text = describeXid(data.eventData), .device = uuid->second};
        if (std::ranges::find(errors, event, &Error::event) == errors.end()) {
            errors.push_back({std::move(event), data.eventData, needsReset(data.eventData)});
        }
    }
    return errors;
}

} // namespace loadline::nvidia
