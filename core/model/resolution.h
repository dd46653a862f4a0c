#pragma once

#include "core/model/metric.h"

// Files hold a value as a 63-bit count of steps of 10^-decimals.
namespace loadline {

inline constexpr int maxDecimals = 18;
inline constexpr double maxStepCount = 9e18;

double stepsPerUnit(int decimals);
std::int64_t toSteps(double value, int decimals);
double fromSteps(std::int64_t steps, int decimals);

/// How many decimals to write `value` with: those that the catalogue gives the metric. Files can disagree about a
/// metric that it lacks, and a CSV file does not say, so that gets the fewest that hold the value.
int decimalsFor(const Metric& metric, double value);

} // namespace loadline
