#pragma once

#include "core/formats/kept/kept_recordings.h"

class QString;
class QWidget;

namespace loadline::ui {

/// Names the recordings over `parent`'s window, and calls `onConfirmed` if the user agrees to lose them. `%1` in
/// `question` stands for their number and size.
void askToDelete(QWidget& parent, const QString& question, const std::vector<KeptRecording>& recordings,
                 const std::function<void()>& onConfirmed);

} // namespace loadline::ui
