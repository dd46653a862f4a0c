#pragma once

#include "core/formats/kept/kept_recordings.h"

#include <QString>

// What the window says of kept recordings. All of it is plain text on one line.
namespace loadline::ui {

/// Cut to `maxLength` characters. A recording that has no command is called by what it does hold.
QString commandText(const KeptRecording& recording, qsizetype maxLength);
/// "train.py --epochs 3, 2026-03-01 10:15"
QString recordingTitle(const KeptRecording& recording);
/// "Exited with status 3", "Interrupted"
QString outcomeText(const KeptRecording& recording);
/// To the second.
QString lengthText(const KeptRecording& recording);
QString sizeText(std::uint64_t bytes);
/// "1 recording (2 MiB)", "3 recordings (9 MiB)"
QString amountText(const std::vector<KeptRecording>& recordings);

} // namespace loadline::ui
