#include "tests/bench/window/plain_plot.h"

#include "ui/session/time_axis.h"
#include "ui/timeline/chart/trace.h"

#include <qcustomplot.h>

namespace loadline::bench {

std::vector<Lap> timePlainPlot(const ui::TimeAxis& axis, int frames)
{
    QCustomPlot plot;
    for (const auto& [id, info] : axis.snapshot()->directory()->series()) {
        if (info.subject.thread) {
            continue;
        }
        const ui::Trace trace = ui::traceOf(*axis.snapshot(), id, axis.scale());
        const int lane = plot.graphCount();
        QCPGraph* graph = plot.addGraph();
        for (const QPointF& vertex : trace.vertices) {
            graph->addData(vertex.x(), lane + vertex.y() / trace.peak);
        }
    }
    plot.rescaleAxes();
    showAtBenchSize(plot);

    std::vector<Lap> laps;
    for (int frame = 0; frame < frames; ++frame) {
        const Lap start = Lap::now();
        plot.xAxis->moveRange(frame % 2 == 0 ? 8 : -8);
        plot.replot(QCustomPlot::rpImmediateRefresh);
        QGuiApplication::sync();
        laps.push_back(Lap::now() - start);
    }
    return laps;
}

} // namespace loadline::bench
