#pragma once

#include "core/model/time.h"

#include <optional>
#include <string_view>

namespace loadline::ui {

/// The least round value of `unit`, with a round half, that is not below `value`.
double roundCeiling(double value, std::string_view unit);

/// The top of a scale that starts at zero. It grows at once and shrinks slowly, so that a chart does not pump.
class ValueScale {
public:
    static constexpr std::chrono::seconds shrinkDelay{5};

    /// Makes room for `needed`. It gives room back only after needing less for `shrinkDelay`, by the clock `now`.
    void fit(double needed, Nanoseconds now);
    double top() const { return top_; }

private:
    double top_ = 0;
    Nanoseconds lastNeeded_{};
};

} // namespace loadline::ui
