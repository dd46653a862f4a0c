#pragma once

#include "core/platform/system/log.h"

#include <set>

namespace loadline::nvidia {

/// Logs a decision the first time that it is made, since most are made again on every tick or retry.
class LogOnce {
public:
    void operator()(const std::string& message)
    {
        if (logged_.insert(message).second) {
            log::info("NVIDIA: " + message);
        }
    }

private:
    std::set<std::string> logged_;
};

} // namespace loadline::nvidia
