#pragma once

#include "core/history/snapshot.h"

#include <stop_token>

namespace loadline {

/// Which figure of a series is compared.
enum class Statistic : std::uint8_t { None, Mean, Peak, Total };

/// One figure in run A, the baseline, and in run B.
struct Difference {
    std::string_view id;    ///< A metric's or a phase figure's, or "duration".
    std::string_view label; ///< For people: a phase figure's label, else the id.
    Unit unit = Unit::One;
    const Metric* metric = nullptr;        ///< Of a series. Else null.
    Statistic statistic = Statistic::None; ///< None unless it is of a series.
    std::string owner; ///< Printable, and free of ids: "python #2, thread loader". Empty for the machine.
    std::optional<Subject> subjectA;
    std::optional<Subject> subjectB;
    std::optional<Reading> a; ///< None if that run has no such thing.
    std::optional<Reading> b;
    double weight = 0; ///< How telling it is, from 0 to 1.

    /// (b - a) / |a|. None unless both are values and a is not zero.
    std::optional<double> change() const;
};

/// The whole runs, or one phase of them.
struct ComparedSpan {
    std::optional<std::string> phase;
    int occurrence = 1;                  ///< Among the phases of that name.
    std::vector<Difference> differences; ///< The duration, the phase table's figures, then series by weight.
};

struct Comparison {
    std::vector<ComparedSpan> spans; ///< The whole runs, B's phases in order, then those that only A has.
};

/// Empty if it was stopped.
Comparison compareRuns(const Snapshot& a, const Snapshot& b, const std::stop_token& stop = {});

/// What a table of bounded size shows: the durations, the phase figures that have a value, and the telling series.
/// With more than `phases` phases, it keeps those whose durations differ most.
Comparison abridged(const Comparison& comparison, std::size_t seriesOverall, std::size_t seriesByPhase,
                    std::size_t phases);

/// "+12 %", "-3.5 %", "x14", "same" or "from 0". Empty unless both are values.
std::string changeText(const Difference& difference);

} // namespace loadline
