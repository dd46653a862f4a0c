#pragma once

#include "app/cli/json.h"
#include "core/model/time.h"

namespace loadline {

/// A snapshot has one JSON object on each line, and its times are microseconds.
inline std::string lineOf(const Json& object)
{
    return jsonText(object, -1);
}

inline std::int64_t microsecondsOf(Nanoseconds time)
{
    return std::chrono::floor<std::chrono::microseconds>(time).count();
}

} // namespace loadline
