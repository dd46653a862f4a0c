#include "core/collect/cpu_share.h"

#include <algorithm>

namespace loadline {

void CpuShare::restartAt(Nanoseconds total, Nanoseconds now)
{
    last_ = {total, now};
    carried_ = {};
}

std::optional<double> CpuShare::advanceTo(Nanoseconds total, Nanoseconds now, int cores, Nanoseconds maxCarried)
{
    if (!last_ || total < last_->total) {
        restartAt(total, now);
        return std::nullopt;
    }
    const Nanoseconds passed = now - last_->time;
    if (passed <= Nanoseconds{0}) {
        return std::nullopt;
    }
    const Nanoseconds used = total - last_->total + carried_;
    const Nanoseconds excess = std::max(used - passed * std::max(cores, 1), Nanoseconds{0});
    carried_ = excess <= maxCarried ? excess : Nanoseconds{0};
    last_ = {total, now};
    return 100 * toSeconds(used - carried_) / toSeconds(passed);
}

} // namespace loadline
