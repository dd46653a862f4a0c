#pragma once

#include "core/model/reading.h"

#include <span>

namespace loadline {

/// The sources that the user can switch off, in the order they are listed. `process` is always on.
std::span<const std::string_view> optionalSources();

/// Whether a source works, and if not, why and what to do.
struct SourceStatus {
    std::string id;
    std::optional<GapReason> problem; ///< None: it works.
    std::string detail;               ///< Worded like Gap::detail. For a working source, what it found.
    std::string remedy;
    bool enabled = true; ///< False while the user has it switched off. Set by the sampler.

    static SourceStatus working(std::string id, std::string detail)
    {
        return {std::move(id), std::nullopt, std::move(detail), {}};
    }
    static SourceStatus from(std::string id, const Gap& gap)
    {
        return {std::move(id), gap.reason, gap.detail, gap.remedy};
    }
    bool operator==(const SourceStatus&) const = default;
};

} // namespace loadline
