#pragma once

#include <cstdint>
#include <functional>

class QWidget;

namespace loadline::ui {

/// Asks before a window closes while `bytes` of its recording are only in memory. Calls one of the two, or neither.
void askAboutUnwritten(QWidget& window, std::uint64_t bytes, const std::function<void()>& save,
                       const std::function<void()>& close);

} // namespace loadline::ui
