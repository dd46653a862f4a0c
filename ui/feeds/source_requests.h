#pragma once

#include "core/model/source.h"

namespace loadline::ui {

class Feed;

/// The one source that is off until the user asks for it.
inline constexpr std::string_view hardwareCountersSource = "counters";

void switchSource(Feed& feed, const std::string& id, bool on);

/// Whether enableDram() could fix what `status` reports.
bool needsEnabling(const SourceStatus& status);
/// Asks, once more, for the memory-controller counters to be opened through polkit. The source's status answers.
void enableDram(Feed& feed);

} // namespace loadline::ui
