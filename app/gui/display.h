#pragma once

#include <memory>

class QApplication;

namespace loadline {

/// Starts Qt, and sends its messages to the log. With no display to reach, it tells the user why in one line and ends
/// the process with status 1: Qt offers no way back from there, and would abort. The same goes for a
/// display that is lost later, as at logout, after a call of `onLoss`, which may come from any thread.
std::unique_ptr<QApplication> openDisplay(void (*onLoss)());

} // namespace loadline
