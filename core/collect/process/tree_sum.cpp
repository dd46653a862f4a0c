#include "core/collect/process/tree_sum.h"

namespace loadline {

void TreeSum::add(const Reading& member)
{
    if (const auto value = member.value()) {
        sum_ = sum_.value_or(0) + *value;
        qualifier_ = qualifier_ == Qualifier::None ? member.qualifier() : qualifier_;
    } else if (!firstGap_) {
        firstGap_ = member;
    }
}

std::optional<Reading> TreeSum::total() const
{
    if (!sum_) {
        return firstGap_;
    }
    return Reading(*sum_, firstGap_ ? Qualifier::LowerBound : qualifier_);
}

} // namespace loadline
