#pragma once

#include "core/formats/kept/kept_recordings.h"
#include "core/formats/kept/spool_owner.h"

namespace loadline::kept {

/// The small JSON file that goes with a spool or a kept recording.
struct Sidecar {
    KeptRecording description;       ///< Without its path, size and writer. A spool's has only the note and the pin.
    std::optional<SpoolOwner> owner; ///< Of a spool, or of a file that is being extended.
    bool removeCommandLines = false; ///< The spool has some that its capture must not have.
};

/// None if it is missing or damaged.
std::optional<Sidecar> readSidecar(const std::string& path);
/// Whole or not at all. Throws Failure.
void writeSidecar(const std::string& path, const Sidecar& sidecar);

} // namespace loadline::kept
