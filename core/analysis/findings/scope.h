#pragma once

#include "core/analysis/findings/finding.h"

#include <functional>

namespace loadline {

/// One figure for each window of a Scope; none where nothing was measured.
using Profile = std::vector<std::optional<double>>;
using SeriesList = std::vector<const SeriesInfo*>;

/// The windows from `first` up to, but without, `end`.
struct Stretch {
    std::size_t first = 0;
    std::size_t end = 0;
    TimeRange range;
};

/// What the rules look at: a range of a snapshot, cut into equal windows of a second or more. There are 120 at most, so
/// a day costs no more than two minutes do.
class Scope {
public:
    Scope(const Snapshot& snapshot, TimeRange range, std::stop_token stop = {});

    const Snapshot& snapshot() const { return snapshot_; }
    const Directory& directory() const { return *snapshot_.directory(); }
    TimeRange range() const { return range_; } ///< Cut to what the snapshot holds.
    std::size_t windows() const { return windows_; }
    TimeRange window(std::size_t index) const;
    /// Once it is true, profiles come back empty of values, and a rule's answer is thrown away.
    bool stopped() const { return stop_.stop_requested(); }

    /// The metric's series that are about the machine, a device or a watched process, and not about other processes.
    const SeriesList& series(std::string_view metricId) const;
    /// Those of series() with this part; an empty part gives the wholes.
    SeriesList series(std::string_view metricId, std::string_view part) const;
    /// Null if there is none.
    const SeriesInfo* find(std::string_view metricId, const Subject& subject = {}) const;

    /// The series' mean in each window. A null series has no values.
    Profile means(const SeriesInfo* series) const;
    /// The sum in each window, in which a task that lived for a part of the window counts for that part.
    Profile total(const SeriesList& list) const;

    /// The longest stretch in which `holds` is true of most windows. None if that is under 4 s, or if it is true of
    /// less than a fifth of the range.
    std::optional<Stretch> stretchWhere(const std::function<bool(std::size_t window)>& holds) const;

    /// "`what` was not recorded", or the reason of the gap that the metric has in its place.
    std::string whyMissing(std::string_view metricId, std::string_view what) const;
    /// "loader-0 (4130)" for a thread or process, "GPU 0" for a GPU.
    std::string nameOf(const Subject& subject) const;

private:
    struct Cell;
    std::vector<Cell> cellsOf(const SeriesInfo& series) const;

    const Snapshot& snapshot_;
    TimeRange range_;
    std::size_t windows_;
    std::stop_token stop_;
    std::map<std::string_view, SeriesList> byMetric_;
};

bool hasValues(const Profile& profile);
/// Of the windows of `stretch` that have a value; none if none has.
std::optional<double> meanOver(const Profile& profile, const Stretch& stretch);
std::vector<SeriesId> idsOf(const SeriesList& list);

} // namespace loadline
