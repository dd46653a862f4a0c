#pragma once

#include <string>
#include <string_view>

namespace loadline::test {

std::string mutated(std::string bytes);
/// Goes down into a field as long as `dice` say so, and keeps the lengths around the change true.
std::string mutatedRecord(std::string_view record, unsigned dice);

} // namespace loadline::test
