#include "core/collect/host/kernel_counter.h"

#include "core/collect/read_failure.h"

#include <utility>

namespace loadline {

Gap gapForMachineFile(std::string_view path, std::error_code error)
{
    if (isAbsence(error)) {
        return {GapReason::Unsupported, "there is no " + std::string(path), {}};
    }
    Gap gap = gapForRead(path, error);
    gap.remedy.clear();
    return gap;
}

std::optional<Reading> KernelCounter::advanceTo(const Count& count, Nanoseconds now, double scale)
{
    if (const Gap* gap = std::get_if<Gap>(&count)) {
        last_.reset();
        return *gap;
    }
    const std::uint64_t after = std::get<std::uint64_t>(count);
    const auto before = std::exchange(last_, after);
    const double seconds = toSeconds(now - std::exchange(readAt_, now));
    if (!before || seconds <= 0) {
        return std::nullopt;
    }
    if (after < *before) {
        return Gap{GapReason::Failed, "the counter was reset", {}};
    }
    return static_cast<double>(after - *before) * scale / seconds;
}

} // namespace loadline
