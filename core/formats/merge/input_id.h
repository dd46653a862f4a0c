#pragma once

#include <cstddef>

namespace loadline::merging {

/// The place of a recording among those of one host that are being merged.
using InputId = std::size_t;

} // namespace loadline::merging
