#pragma once

#include "core/history/snapshot.h"

#include <QWidget>

namespace loadline::ui {

class TimeAxis;

/// Summary tiles for the instant that the legends show: GPU, VRAM, DRAM and CPU.
class Headline : public QWidget {
    Q_OBJECT

public:
    struct Figure {
        Subsystem subsystem;
        QString label;
        QString value; ///< Empty if there is none.
        QString tail;  ///< The limit after the value, or the reason in place of it.
        QString toolTip;
    };

    Headline(const TimeAxis& axis, QWidget* parent);

    const std::vector<Figure>& figures() const { return figures_; }
    QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct Total;

    void readValues();
    void findSeries();
    Total totalOf(std::string_view metricId) const;
    Figure gpu() const;
    Figure memory(const QString& pool, std::string_view usedId, std::string_view sizeId) const;
    Figure dram() const;
    Figure cpu() const;
    QString explainCpuLimit(double allowed) const;
    int cellWidth() const;

    const TimeAxis& axis_;
    std::shared_ptr<const Directory> directory_;
    std::vector<const SeriesInfo*> series_; ///< Those about the whole machine or a whole chosen device.
    std::vector<const SeriesInfo*> cpuLimits_;
    std::vector<const SeriesInfo*> cpuQuotas_;
    std::vector<const SeriesInfo*> treeCpus_;
    std::vector<Figure> figures_;
};

} // namespace loadline::ui
