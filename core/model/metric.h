#pragma once

#include "core/model/units.h"

#include <compare>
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

/// A metric's id. In code it is written as a literal, "gpu.utilization", which must be in catalogue.inc to compile.
class MetricId {
public:
    consteval MetricId(const char* literal) : text_(literal)
    {
        while (index_ < std::size(catalogueIds) && catalogueIds[index_] != text_) {
            ++index_;
        }
        if (index_ == std::size(catalogueIds)) {
            thisMetricIsNotInTheCatalogue();
        }
    }

    constexpr std::string_view text() const { return text_; }
    /// Its place in allMetrics(). Those that only a newer Loadline knows come after.
    constexpr std::size_t index() const { return index_; }

    constexpr bool operator==(const MetricId& other) const { return index_ == other.index_; }
    /// Alphabetical, as lists for people are.
    constexpr std::strong_ordering operator<=>(const MetricId& other) const
    {
        return index_ == other.index_ || text_ == other.text_ ? index_ <=> other.index_ : text_ <=> other.text_;
    }

private:
    friend class ForeignMetrics;

    constexpr MetricId(std::string_view text, std::size_t index) : text_(text), index_(index) {}
    static void thisMetricIsNotInTheCatalogue(); ///< Not constexpr, so the compiler names it in its error.

    static constexpr std::string_view catalogueIds[] = {
#define METRIC(id, ...) {id, sizeof(id) - 1},
#include "core/model/catalogue.inc"
    };

    std::string_view text_;
    std::size_t index_ = 0;
};

struct Metric {
    // Captures store the numbers of these enums: append only.
    enum class Kind : std::uint8_t {
        Rate,  ///< A mean over the reading's span.
        Level, ///< The state at the end of the span.
        Total, ///< A running sum.
    };
    /// What one of its series is about.
    enum class Scope : std::uint8_t {
        Machine,
        Core,   ///< All the machine's cores, or the one that the part names.
        Socket, ///< The socket that the device names, or "all".
        Gpu,
        GpuProcess, ///< One process on one GPU, watched or not.
        Process,
        Tree, ///< A watched process with its descendants.
        Thread,
        Cgroup,     ///< The cgroup that the part names.
        Watched,    ///< All watched processes together.
        Probe,      ///< The probe in a process.
        Checkpoint, ///< One checkpoint of a probe, which the part numbers.
    };
    /// How the series of several subjects make one figure.
    enum class Aggregation : std::uint8_t {
        Max,  ///< Limits, clocks, ratios, shares of different wholes, and cgroups, which can be nested.
        Sum,  ///< Amounts.
        None, ///< A CPU's number or a moment, which has no mean either.
    };
    enum class Role : std::uint8_t {
        Line,   ///< Drawn on its track.
        Limit,  ///< Drawn as a dashed ceiling.
        Detail, ///< Recorded and exported, but not drawn by default.
        Band,   ///< Shades its track while above zero; the series' part names the cause.
    };

    MetricId id;
    std::string_view label; ///< A word or two for a legend.
    Unit unit;
    Kind kind;
    int decimals; ///< Values are whole multiples of 10^-decimals, unless the metric isForeign(): see decimalsFor().
    Scope scope;
    Aggregation aggregation;
    const Track* track; ///< Null if it is on none.
    Role role;
    std::string_view meaning;
    std::optional<double> maximum; ///< The range runs from 0 to this.
    std::optional<MetricId> limit; ///< The metric that bounds this one.
    std::optional<MetricId> total; ///< For a Rate, the Total that counts the same thing exactly.
    bool userDefined = false;      ///< The program's own figure: the part is its name, and it can be negative.

    /// Whether its series name a GPU.
    bool isOfGpu() const { return scope == Scope::Gpu || scope == Scope::GpuProcess; }

    /// `value` as a count of the metric's resolution, and back.
    std::int64_t toSteps(double value) const;
    double fromSteps(std::int64_t steps) const;
};

/// The catalogue. Its entries live for the whole run, so their addresses identify them.
std::span<const Metric> allMetrics();
std::span<const Track> allTracks(); ///< From top to bottom.
const Metric& metric(MetricId id);
/// For an id from a file or from the user. Null if the catalogue lacks it.
const Metric* findMetric(std::string_view id);

} // namespace loadline
