#pragma once

#include "core/history/snapshot.h"

#include <QWidget>

namespace loadline::ui {

class TimeAxis;

/// Summary tiles for the instant that the legends show: GPU, VRAM, DRAM and CPU.
class SummaryTiles : public QWidget {
    Q_OBJECT

public:
    struct Tile {
        Subsystem subsystem;
        QString label;
        QString value;  ///< Empty if there is none.
        QString suffix; ///< The limit after the value, or the reason in place of it.
        QString toolTip;
    };

    SummaryTiles(const TimeAxis& axis, QWidget* parent);

    const std::vector<Tile>& tiles() const { return tiles_; }
    QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct Total;

    void readValues();
    void findSeries();
    Total totalOf(MetricId metricId) const;
    Tile gpu() const;
    Tile memory(const QString& pool, MetricId usedId) const;
    Tile dram() const;
    Tile cpu() const;
    QString explainCpuLimit(double allowed) const;
    int cellWidth() const;

    const TimeAxis& axis_;
    std::shared_ptr<const Directory> directory_;
    std::vector<const SeriesInfo*> series_; ///< Those about the whole machine or a whole chosen device.
    std::vector<const SeriesInfo*> cpuLimits_;
    std::vector<const SeriesInfo*> cpuQuotas_;
    std::vector<const SeriesInfo*> treeCpus_;
    std::vector<Tile> tiles_;
};

} // namespace loadline::ui
