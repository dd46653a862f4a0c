#pragma once

#include "ui/feeds/prometheus/fleet_request.h"

#include <stop_token>

namespace loadline::ui {

/// Posts range queries to `server`. Make, call and destroy it on one QThread other than the GUI's, since it blocks.
/// Certificates are always verified, and a redirect is followed only within the server. Throws Failure.
prometheus::Fetch makeHttpFetch(const PrometheusServer& server, const std::stop_token& stop);

} // namespace loadline::ui
