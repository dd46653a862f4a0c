#pragma once

#include "core/model/metric.h"
#include "core/model/time.h"

#include <cstdint>
#include <string>
#include <string_view>

/// The spelling of single cells, which is the same under every locale.
namespace loadline::csv {

struct Dialect {
    char separator = ',';
    char point = '.';

    static constexpr Dialect of(bool semicolons) { return semicolons ? Dialect{';', ','} : Dialect{}; }
};

/// As valid UTF-8, quoted where RFC 4180 asks for it, and behind an apostrophe if a spreadsheet would run it.
void appendText(std::string& out, std::string_view text);

/// `steps` × 10^-`decimals`, with at least `keptDecimals` places and no more trailing zeros.
void appendFixed(std::string& out, std::int64_t steps, int decimals, int keptDecimals = 0, char point = '.');
/// With the decimals that the metric has, and no zeros at the end.
void appendValue(std::string& out, const Metric& metric, double value, char point = '.');

/// "2026-03-01T10:15:00.250Z"
void appendTime(std::string& out, std::chrono::sys_time<std::chrono::milliseconds> time);

/// The cells `time` and `elapsed_s`.
void appendTimeCells(std::string& out, WallTime start, Nanoseconds elapsed, Dialect dialect);

} // namespace loadline::csv
