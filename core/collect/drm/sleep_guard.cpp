#include "core/collect/drm/sleep_guard.h"

#include "core/model/text.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds maxIdleTime = 5min;
constexpr Nanoseconds timeToSuspend = 2s;

bool drivesDisplay(const FileRoot& root, const DrmDevice& device)
{
    const std::string prefix = device.node("card") + "-";
    return std::ranges::any_of(root.list("/sys/class/drm").valueOr({}), [&](const std::string& name) {
        const auto attribute = [&](std::string_view file) {
            return root.readTrimmed(fmt::format("/sys/class/drm/{}/{}", name, file)).valueOr("");
        };
        return name.starts_with(prefix) && attribute("enabled") == "enabled" && attribute("dpms") != "Off";
    });
}

/// None if the device would stay awake anyway. A negative delay forbids autosuspend.
std::optional<Nanoseconds> autosuspendDelay(const FileRoot& root, const DrmDevice& device)
{
    if (root.readTrimmed(device.folder + "/power/control").valueOr("") != "auto" || drivesDisplay(root, device)) {
        return std::nullopt;
    }
    const int delay =
        parseNumber<int>(root.read(device.folder + "/power/autosuspend_delay_ms").valueOr("")).value_or(0);
    return delay < 0 ? std::nullopt : std::optional<Nanoseconds>(std::chrono::milliseconds(delay));
}

} // namespace

SleepGuard::State SleepGuard::check(const FileRoot& root, const DrmDevice& device, Nanoseconds now)
{
    const std::string status = root.readTrimmed(device.folder + "/power/runtime_status").valueOr("");
    if (status == "suspended" || status == "suspending" || status == "resuming") {
        *this = {};
        return State::Suspended;
    }
    if (restEnds_ && now >= *restEnds_) { // Something else keeps it awake, so the next try can wait.
        idleTime_ = std::min(idleTime_ * 4, maxIdleTime);
        noteWork(now);
    }
    idleSince_ = idleSince_.value_or(now);
    if (!restEnds_ && status == "active" && now - *idleSince_ >= idleTime_) {
        idleSince_ = now;
        if (const auto delay = autosuspendDelay(root, device)) {
            restEnds_ = now + *delay + timeToSuspend;
            log::debug(fmt::format("GPU {} is idle, and is left alone so that it can suspend", device.info.id));
        }
    }
    return restEnds_ ? State::Resting : State::Awake;
}

void SleepGuard::noteWork(Nanoseconds now)
{
    idleSince_ = now;
    restEnds_.reset();
}

} // namespace loadline
