#pragma once

#include "core/formats/prometheus/targets.h"
#include "core/model/frame_stream.h"

namespace loadline::prometheus {

/// What Prometheus holds of one exporter, as a frame for each window that has a scrape. It fetches as it is read, so a
/// long range needs no more memory than a short one. Throws Failure.
std::unique_ptr<FrameSource> makeHostReader(const Fetch& fetch, const Target& target, const Windows& windows);

} // namespace loadline::prometheus
