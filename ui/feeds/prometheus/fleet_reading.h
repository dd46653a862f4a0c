#pragma once

#include "ui/feeds/prometheus/fleet_request.h"
#include "ui/feeds/stored_recording.h"

namespace loadline::ui {

// Call these on a QThread other than the GUI's. They throw Failure, also when they are stopped.

/// The names of all hosts that have samples in the request's time range.
std::vector<std::string> listFleet(const FleetRequest& request, const std::stop_token& stop);

/// One recording for each chosen host, all with the same start.
std::vector<StoredRecording> readFleet(const FleetRequest& request, const std::stop_token& stop,
                                       const std::function<void(double)>& progress);

} // namespace loadline::ui
