#pragma once

#include "core/analysis/findings/finding.h"
#include "core/analysis/findings/slice.h"

namespace loadline {

/// A kind of number that a rule keeps.
struct Quantity {
    std::string_view label; ///< Identifies it. As evidence, its owner's name follows: "CPU of ".
    Unit unit;
};

/// A quantity over the slices in which it had a value.
struct Figure {
    Quantity quantity;
    std::string owner; ///< A thread or a GPU, by name; may be empty.
    double seconds = 0;
    double mean = 0;
    double minimum = 0;
    double maximum = 0;
    std::vector<SeriesId> series; ///< A few in which it can be seen.

    Evidence evidence() const;
};

/// The figures of the slices in which a rule's condition held. Of very many, the briefest are dropped.
class Tally {
public:
    /// What is added from now on is of a slice of this length.
    void beginSlice(Nanoseconds length);
    /// Does nothing without a value. `shown` may hold nulls.
    void add(const Quantity& quantity, std::optional<double> value, const RecentList& shown = {},
             const std::string& owner = {});
    void merge(const Tally& other);

    double seconds() const { return seconds_; }
    /// Null if it never had a value.
    const Figure* find(const Quantity& quantity, std::string_view owner = {}) const;
    std::optional<double> mean(const Quantity& quantity, std::string_view owner = {}) const;
    /// Whether it had a value for half of the time or more, whatever the owner.
    bool mostly(const Quantity& quantity) const;
    /// Of its owners, those that had a value at least half as long as any other, in order of appearance.
    std::vector<const Figure*> usual(const Quantity& quantity) const;
    /// Appends the figure to the evidence, if there is one.
    void cite(Finding& finding, const Quantity& quantity, std::string_view owner = {}) const;

private:
    void add(const Figure& figure);

    std::vector<Figure> figures_;
    double seconds_ = 0;
    double sliceSeconds_ = 0;
};

std::vector<std::string> ownersOf(const std::vector<const Figure*>& figures);
/// The mean of their means; there must be some.
double meanOf(const std::vector<const Figure*>& figures);

} // namespace loadline
