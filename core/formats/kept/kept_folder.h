#pragma once

#include "core/formats/kept/spool_folder.h"

// The files in the folder of kept recordings. Every error is a Failure.
namespace loadline::kept {

/// What ties a kept file to the spool that it was. Empty if `path` is not named as a kept file is.
std::string keptId(const std::string& path);
/// True if `outer` has all the time that `inner` has.
bool covers(const KeptRecording& outer, const KeptRecording& inner);

/// Other files that the user has put into `folder` are not among them. Given an `id`, only those that have it.
std::vector<KeptRecording> findKeptFiles(const std::string& folder, std::string_view id = {});
/// Whole or not at all. Returns the path.
std::string addKeptFile(const std::string& folder, const KeptRecording& description, std::string_view id,
                        std::string_view ending, const std::function<void(ByteSink&)>& write);
void writeKeptSidecar(const KeptRecording& recording, const std::optional<SpoolOwner>& extender = std::nullopt);
void removeKeptFile(const std::string& path);
/// Drafts and sidecars that a kill has left in `folder`.
void removeKeptRemains(const std::string& folder);

/// Sees to it that `folder` has a capture of `spool`, which has contents, and then the spool may be removed. Doing it
/// again, or twice at once, gives no second capture. With `mayMove`, a sole piece on disk is moved and not copied.
/// `progress` is called while it copies, and may be empty.
void keepSpool(const std::string& folder, const FoundSpool& spool, bool mayMove,
               const std::function<void(double)>& progress = {});

} // namespace loadline::kept
