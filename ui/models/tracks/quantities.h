#pragma once

#include "core/model/metric.h"

#include <QColor>

namespace loadline::ui {

/// Which of the several things that a track shows of each process a metric is, such as reads or writes.
struct Quantity {
    std::size_t position = 0;
    std::string_view label; ///< The same for a process and for its tree.
    bool ofTree = false;

    /// None on a track that shows one thing of each process.
    static std::optional<Quantity> of(const Metric& metric);

    /// The process's colour, a little darker or paler. The line's style does the rest, so that the hue is still known.
    QColor shade(const QColor& color) const;
};

} // namespace loadline::ui
