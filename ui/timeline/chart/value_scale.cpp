#include "ui/timeline/chart/value_scale.h"

#include <algorithm>
#include <cmath>

namespace loadline::ui {

double roundCeiling(double value, std::string_view unit)
{
    if (unit == "B") {
        value = std::max(value, 1024.0 * 1024);
        const double power = std::exp2(std::ceil(std::log2(value)));
        return value <= power * 0.75 ? power * 0.75 : power;
    }
    value = std::max(value, unit == "%" ? 100.0 : 1.0);
    const double power = std::pow(10, std::floor(std::log10(value)));
    for (const double step : {1, 2, 3, 4, 6, 8}) {
        if (value <= step * power) {
            return step * power;
        }
    }
    return 10 * power;
}

void ValueScale::fit(double needed, Nanoseconds now)
{
    if (needed >= top_ || now < lastNeeded_ || now - lastNeeded_ >= shrinkDelay) {
        top_ = needed;
        lastNeeded_ = now;
    }
}

} // namespace loadline::ui
