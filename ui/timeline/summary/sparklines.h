#pragma once

#include "core/history/snapshot.h"

#include <QString>

namespace loadline::ui {

/// A coarse summary of a whole recording: how busy its GPUs and its watched processes were, and their memory. It is
/// kept on a grid fixed in time, so a new frame costs only the last few cells.
class Sparklines {
public:
    struct Layer {
        QString name;
        Subsystem subsystem = Subsystem::Cpu;
        const Metric* metric = nullptr;
        std::vector<SeriesId> series;
        /// The series added up: their means, or for a level their peaks. None where nothing was measured.
        std::vector<std::optional<double>> cells;

        /// The value that is drawn at full height.
        double ceiling() const;
    };

    /// Brings it up to date, in `columns` cells or up to half as many.
    void update(const Snapshot& snapshot, int columns);

    /// The most relevant first.
    const std::vector<Layer>& layers() const { return layers_; }
    TimeRange rangeOf(std::size_t cell) const;

private:
    /// True if the layers are now of other metrics than before.
    bool chooseSeries();
    void fill(Layer& layer, const Snapshot& snapshot, std::size_t firstCell) const;
    std::size_t cellOf(Nanoseconds time) const;

    std::shared_ptr<const Directory> directory_;
    std::vector<Layer> layers_;
    TimeRange extent_;
    Nanoseconds cell_{};
};

} // namespace loadline::ui
