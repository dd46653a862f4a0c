#pragma once

#include "core/analysis/phases.h"

#include <nlohmann/json_fwd.hpp>

namespace loadline {

/// A table of bounded length, after a blank line. Empty if there are no phases.
std::string phasesText(std::span<const Phase> phases);
nlohmann::ordered_json phasesJson(std::span<const Phase> phases);

} // namespace loadline
