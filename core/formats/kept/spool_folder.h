#pragma once

#include "core/formats/capture/spool_contents.h"
#include "core/formats/kept/sidecar.h"

// Spools as others see them, whoever writes or wrote them. Every error is a Failure.
namespace loadline::kept {

inline constexpr std::string_view spoolPrefix = "spool-";
inline constexpr std::string_view captureEnding = ".loadline";

std::string spoolLockPath(const std::string& spool);
std::string spoolSidecarPath(const std::string& spool);
/// The letters and digits after the prefix, which its kept capture has in its name too.
std::string spoolId(const std::string& spool);
/// The paths of its pieces, in order.
std::vector<std::string> spoolPieces(const std::string& spool);

struct FoundSpool {
    std::string path;
    Sidecar sidecar;                       ///< Its description is complete if there are contents.
    std::optional<SpoolContents> contents; ///< None if it holds no frame.
};

/// Those in `folder`, but for any that cannot be read, which may be a newer Loadline's. Where only the clock says that
/// a recorder is gone, it watches the spool for a few seconds first. Given an `id`, only those that have it.
std::vector<FoundSpool> findSpools(const std::string& folder, std::string_view id = {});
/// Fills in what `contents` tell of themselves, and a command if the note has none.
void describe(const SpoolContents& contents, KeptRecording& description);
/// Nobody sees a part of it meanwhile.
void removeSpool(const std::string& spool);
/// What a kill during removeSpool() leaves in `folder`.
void removeSpoolRemains(const std::string& folder);

} // namespace loadline::kept
