#pragma once

#include "core/collect/batch.h"

namespace loadline {

/// The probe source gives the times of its markers, and those that are values of series, since boot: a collector does
/// not know when the recording began. This makes them times of the recording, no later than `frameTime`.
void placeProbeTimes(Batch& batch, Nanoseconds startSinceBoot, Nanoseconds frameTime);

} // namespace loadline
