#pragma once

#include "core/model/frame.h"

#include <map>

/// What Loadline's data is called in Prometheus, in both directions. docs/remote.md lists the result.
/// No series but `hostInfo` names its host: the others belong to it by the `job` and `instance` that Prometheus adds.
namespace loadline::prometheus {

/// Values are valid UTF-8 and not escaped. An empty one is left out, as Prometheus does. Readers ignore unknown labels.
using Labels = std::map<std::string, std::string, std::less<>>;

/// The series of one Prometheus name.
struct Family {
    const Metric* metric = nullptr;
    std::string name; ///< "loadline_gpu_utilization_ratio": the newest reading. A counter for a Total, else a gauge.
    /// "loadline_gpu_utilization_seconds_total": the sum of value times span, so that rate() of it is the mean of
    /// `name`. Only a Rate has one, and not every Rate. Its series have no qualifier.
    std::string integralName;
    std::string help;
    std::string integralHelp;
    double multiplier = 1; ///< With `divisor`, from the catalogue's unit to the base unit.
    double divisor = 1;

    double toBaseUnit(double value) const { return value * multiplier / divisor; }
    /// Not rounded to the metric's resolution.
    double fromBaseUnit(double value) const { return value * divisor / multiplier; }
};

/// In the catalogue's order. It leaves out the probe's one-off readings, which only mean something in their frame.
std::span<const Family> allFamilies();
/// Null for a metric that is not published.
const Family* familyOf(const Metric& metric);
/// By Family::name only. Null for any other name.
const Family* familyNamed(std::string_view name);

// Gauges that are always 1, and whose labels are those of the functions below.
inline constexpr std::string_view hostInfo = "loadline_host_info";
inline constexpr std::string_view sourceInfo = "loadline_source_info";
inline constexpr std::string_view deviceInfo = "loadline_device_info";
inline constexpr std::string_view processInfo = "loadline_process_info";
inline constexpr std::string_view methodInfo = "loadline_method_info";
inline constexpr std::string_view gapInfo = "loadline_gap_info"; ///< Stands in for each series that has no value.

inline constexpr std::string_view sourceUp = "loadline_source_up"; ///< By `source`: 1 if it works in full, else 0.
/// Unix time of the tick that a scrape shows. While it stands still, the values are not new.
inline constexpr std::string_view lastTick = "loadline_last_tick_timestamp_seconds";
inline constexpr std::string_view interval = "loadline_interval_seconds";
inline constexpr std::string_view threadsOmitted = "loadline_threads_omitted";
inline constexpr std::string_view oomKills = "loadline_oom_kills_total";
inline constexpr std::string_view deviceEvents = "loadline_device_events_total"; ///< By `device`.

/// What the labels of a Family's series say.
struct SeriesLabels {
    Subject subject;
    std::string process; ///< The names.
    std::string thread;
    Qualifier qualifier = Qualifier::None;

    bool operator==(const SeriesLabels&) const = default;
};

struct MethodLabels {
    const Metric* metric = nullptr;
    std::string device;
    std::string method;

    bool operator==(const MethodLabels&) const = default;
};

struct GapLabels {
    const Metric* metric = nullptr;
    SeriesLabels series;
    Gap gap; ///< The remedy is not published; the source's status has one.

    bool operator==(const GapLabels&) const = default;
};

Labels labelsOf(const SeriesLabels& series);
Labels labelsOf(const Recording& host); ///< Without the start.
Labels labelsOf(const SourceStatus& source);
Labels labelsOf(const DeviceInfo& device);
Labels labelsOf(const ProcessInfo& process); ///< Never the command line.
Labels labelsOf(const MethodLabels& method);
Labels labelsOf(const GapLabels& gap);

// The way back. Each gives none if a label that it needs is missing, or one that it knows is malformed.
std::optional<SeriesLabels> seriesFrom(const Labels& labels);
std::optional<Recording> hostFrom(const Labels& labels);
std::optional<SourceStatus> sourceFrom(const Labels& labels);
std::optional<DeviceInfo> deviceFrom(const Labels& labels);
std::optional<ProcessInfo> processFrom(const Labels& labels);
std::optional<MethodLabels> methodFrom(const Labels& labels);
std::optional<GapLabels> gapFrom(const Labels& labels);

} // namespace loadline::prometheus
