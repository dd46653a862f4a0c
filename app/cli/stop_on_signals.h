#pragma once

#include "core/platform/process/signals.h"
#include "core/platform/system/log.h"
#include "core/sampling/sampling_loop.h"

#include <stop_token>

namespace loadline {

/// Both arguments must outlive the result.
inline SignalWatcher stopOnSignals(SamplingLoop& loop, std::stop_source& starting)
{
    return SignalWatcher([&loop, &starting](std::string_view name) {
        starting.request_stop();
        loop.stop();
        log::info("got " + std::string(name));
    });
}

} // namespace loadline
