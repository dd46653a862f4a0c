#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace loadline {

/// Tracks of one subsystem share a hue.
enum class Subsystem : std::uint8_t { Gpu, GpuMemory, Dram, Cpu, Memory, Io, Program };

/// One chart of the timeline. All its metrics have one unit.
struct Track {
    enum class Layout : std::uint8_t {
        Single,
        PerDevice, ///< One chart for each GPU.
        PerThread, ///< One thin row for each thread.
    };

    std::string_view id;
    std::string_view title;
    Subsystem subsystem;
    Layout layout;
    /// The sources whose statuses explain the track when it has no series, joined by spaces.
    /// Empty for a track that is simply left out then.
    std::string_view sources;
    bool stacked = false; ///< The processes are drawn on top of each other, up to the device's line.
    bool startsCollapsed = false;
    bool startsHidden = false; ///< Shown only once the user asks for it.
};

struct Metric {
    enum class Kind : std::uint8_t {
        Rate,  ///< A mean over the reading's span.
        Level, ///< The state at the end of the span.
        Total, ///< A running sum.
    };
    enum class Role : std::uint8_t {
        Line,   ///< Drawn on its track.
        Limit,  ///< Drawn as a dashed ceiling.
        Detail, ///< Recorded and exported, but not drawn by default.
        Band,   ///< Shades its track while above zero; the series' part names the cause.
    };

    std::string_view id;
    std::string_view label; ///< A word or two for a legend.
    std::string_view unit;
    Kind kind;
    int decimals;                  ///< The resolution: values are whole multiples of 10^-decimals.
    std::optional<double> maximum; ///< The range runs from 0 to this.
    std::string_view track;        ///< A Track::id, or empty.
    Role role;
    std::string_view meaning;

    /// `value` as a count of the metric's resolution, and back.
    std::int64_t toSteps(double value) const;
    double fromSteps(std::int64_t steps) const;
};

/// The catalogue. Its entries live for the whole run, so their addresses identify them.
std::span<const Metric> allMetrics();
std::span<const Track> allTracks(); ///< From top to bottom.
const Metric* findMetric(std::string_view id);
/// For ids written in code; an unknown one is a bug and throws std::logic_error.
const Metric& metric(std::string_view id);

} // namespace loadline
