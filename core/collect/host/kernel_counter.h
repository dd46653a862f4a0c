#pragma once

#include "core/model/reading.h"
#include "core/model/time.h"
#include "core/platform/files/files.h"

#include <system_error>
#include <variant>

namespace loadline {

/// A figure from a kernel file. Counters of bytes outgrow the whole numbers that a Reading holds.
using Count = std::variant<std::uint64_t, Gap>;

/// Like gapForRead, for a file that belongs to no job and that a machine need not have.
Gap gapForMachineFile(std::string_view path, std::error_code error);

/// The number after `key` on the line that starts with `line`; with no key, the number after that start.
Count figureIn(const Result<std::string_view>& text, std::string_view path, std::string_view line,
               std::string_view key = {});

/// Turns a running count into a rate.
class KernelCounter {
public:
    /// The growth in a second, times `scale`. None if there is no earlier count to compare with.
    std::optional<Reading> advanceTo(const Count& count, Nanoseconds now, double scale = 1);

private:
    std::optional<std::uint64_t> last_;
    Nanoseconds readAt_{};
};

} // namespace loadline
