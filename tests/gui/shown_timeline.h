#pragma once

#include "tests/support/scripted_history.h"
#include "ui/session/time_axis.h"
#include "ui/theme/process_colors.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/summary/summary_tiles.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_header.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAbstractItemModelTester>
#include <QTest>

namespace loadline::test {

inline constexpr double gib = 1024.0 * 1024 * 1024;

/// The view on the screen, showing the last 20 s of a scripted history.
struct Timeline {
    ScriptedHistory history;
    ui::ProcessColors colors;
    ui::TimeAxis axis;
    ui::TimelineView view{axis, colors};
    QAbstractItemModelTester tester{&view.tracks().model()};

    explicit Timeline(int height = 900)
    {
        view.setGeometry(0, 0, 1000, height);
        view.show();
    }

    void present(const SnapshotPtr& snapshot, TimeRange visible)
    {
        axis.present(snapshot, visible, true, snapshot->extent());
    }
    void tick(int count = 1)
    {
        history.tick(count);
        present(history.snapshot(), {history.now() - std::chrono::seconds(20), history.now()});
        QCoreApplication::processEvents(); // Lays the tracks out,
        QCoreApplication::processEvents(); // and paints them.
    }
    void addGpu(int index, const Reading& utilization, bool chosen = true)
    {
        const std::string id = "GPU-" + std::to_string(index);
        history.next.devices.push_back({.id = id, .name = "H100", .index = index, .chosen = chosen});
        history.hold("gpu.utilization", {id}, utilization);
        history.hold("gpu.memory.used", {id}, 10 * gib);
        history.hold("gpu.memory.total", {id}, 80 * gib);
    }
    template <typename Widget>
    QList<Widget*> shown() const
    {
        auto widgets = view.findChildren<Widget*>();
        widgets.removeIf([](const Widget* widget) { return !widget->isVisible(); });
        std::ranges::sort(widgets, {}, [](const Widget* widget) { return widget->y(); });
        return widgets;
    }
    QStringList titles() const
    {
        QStringList texts;
        for (const ui::TrackChart* each : shown<ui::TrackChart>()) {
            texts << each->header().text();
        }
        return texts;
    }
    ui::TrackChart& chart(const QString& title) const
    {
        const qsizetype index = titles().indexOf(title);
        if (index < 0) {
            qFatal("No chart is titled %s.", qUtf8Printable(title));
        }
        return *shown<ui::TrackChart>().at(index);
    }
    QStringList legend(const QString& title) const
    {
        QStringList rows;
        for (const ui::LegendRow& row : chart(title).legend()) {
            rows << (row.name() + ": " + row.value).trimmed();
        }
        return rows;
    }
    QStringList tiles() const
    {
        QStringList texts;
        for (const ui::SummaryTiles::Tile& tile : view.findChild<ui::SummaryTiles*>()->tiles()) {
            texts << QStringList{tile.label + ':', tile.value, tile.suffix}.join(' ').simplified();
        }
        return texts;
    }
    int xOf(Nanoseconds time) const { return axis.left() + qRound(axis.scale().columnOf(time)); }
    void pointAt(const QWidget& widget, int x) const
    {
        QTest::mouseMove(view.windowHandle(), widget.mapTo(&view, QPoint(x, widget.height() / 2)));
    }
};

} // namespace loadline::test
