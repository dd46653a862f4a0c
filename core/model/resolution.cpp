#include "core/model/resolution.h"

#include "core/model/foreign_metrics.h"

#include <array>
#include <cmath>
#include <limits>

namespace loadline {
namespace {

constexpr std::array<double, maxDecimals + 1> powersOfTen{1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                                          1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

/// The last bits are noise from converting, as in 0.30000000000000004.
bool holds(int decimals, double value)
{
    return std::abs(fromSteps(toSteps(value, decimals), decimals) - value) <=
           std::abs(value) * 2 * std::numeric_limits<double>::epsilon();
}

} // namespace

double stepsPerUnit(int decimals)
{
    return powersOfTen.at(decimals);
}

std::int64_t toSteps(double value, int decimals)
{
    return std::llround(value * stepsPerUnit(decimals));
}

double fromSteps(std::int64_t steps, int decimals)
{
    return static_cast<double>(steps) / stepsPerUnit(decimals);
}

std::int64_t Metric::toSteps(double value) const
{
    return loadline::toSteps(value, decimals);
}

double Metric::fromSteps(std::int64_t steps) const
{
    return loadline::fromSteps(steps, decimals);
}

int decimalsFor(const Metric& metric, double value)
{
    if (!isForeign(metric)) {
        return metric.decimals;
    }
    int decimals = 0;
    while (decimals < maxDecimals && !holds(decimals, value)) {
        ++decimals;
    }
    return decimals;
}

} // namespace loadline
