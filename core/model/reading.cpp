#include "core/model/reading.h"

#include <algorithm>
#include <array>

namespace loadline {
namespace {

constexpr std::array<std::string_view, 6> reasonNames{"unsupported", "denied", "asleep", "failed", "late", "partial"};
constexpr std::array<std::string_view, 4> qualifierNames{"", "unreliable", "lower-bound", "approximate"};
constexpr std::string_view switchedOffDetail = "switched off";

template <typename Enum, typename Names>
std::optional<Enum> lookUp(const Names& names, std::string_view name)
{
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

} // namespace

std::string_view nameOf(GapReason reason)
{
    return reasonNames.at(static_cast<std::size_t>(reason));
}

std::string_view nameOf(Qualifier qualifier)
{
    return qualifierNames.at(static_cast<std::size_t>(qualifier));
}

std::optional<GapReason> gapReasonNamed(std::string_view name)
{
    return lookUp<GapReason>(reasonNames, name);
}

std::optional<Qualifier> qualifierNamed(std::string_view name)
{
    return lookUp<Qualifier>(qualifierNames, name);
}

Gap Gap::ofSwitchedOffSource()
{
    return decode(GapReason::Unsupported, std::string(switchedOffDetail));
}

Gap Gap::decode(GapReason reason, std::string detail, std::string remedy)
{
    const bool switchedOff = reason == GapReason::Unsupported && detail == switchedOffDetail;
    return {reason, std::move(detail), std::move(remedy), switchedOff};
}

std::string describe(const Gap& gap)
{
    return std::string(nameOf(gap.reason)) + ": " + gap.detail;
}

bool Reading::operator==(const Reading& other) const
{
    if (gap_ && other.gap_) {
        return gap_ == other.gap_ || *gap_ == *other.gap_;
    }
    return !gap_ && !other.gap_ && value_ == other.value_ && qualifier_ == other.qualifier_;
}

} // namespace loadline
