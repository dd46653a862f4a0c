#pragma once

#include "core/model/metric.h"

#include <map>
#include <set>
#include <string>

namespace loadline {

/// What a file or an agent says of a metric. None of it is trusted.
struct MetricDescription {
    std::string_view id;
    std::string_view label;
    std::string_view unit;
    Metric::Kind kind = Metric::Kind::Level;
    int decimals = 0; ///< From 0 to 18.
    Metric::Scope scope = Metric::Scope::Machine;
    Metric::Aggregation aggregation = Metric::Aggregation::Max;
    std::string_view track;
    Metric::Role role = Metric::Role::Detail;
    std::string_view meaning;
    std::optional<double> maximum;
};

inline bool isForeign(const Metric& metric)
{
    return metric.id.index() >= allMetrics().size();
}

/// The metrics of one file or link that only a newer Loadline has in its catalogue.
/// Like the catalogue's, they live for the whole run, and two files that agree about one share its address.
/// Those that agree only about its id and unit, as a capture and its CSV export do, share its MetricId.
class ForeignMetrics {
public:
    static constexpr std::size_t maxInOneFile = 100;
    static constexpr std::size_t maxInAllFiles = 2000;

    /// Has no effect on a metric that is known already, past the limits, with decimals out of range, or if the id or
    /// the unit could not be written to a CSV file as it is.
    void describe(const MetricDescription& description);
    /// The catalogue's metric, or else the one described. Null if there is neither, and the id is then in skipped().
    const Metric* find(std::string_view id);
    const std::set<std::string>& skipped() const { return skipped_; }

    /// For metric() and infoOf(), by the place after the catalogue's last.
    static const Metric& metricAt(std::size_t index);
    static const UnitInfo& unitAt(std::size_t index);

private:
    static const Metric* intern(const MetricDescription& description);

    std::map<std::string_view, const Metric*> described_;
    std::set<std::string> skipped_;
};

} // namespace loadline
