#include "tests/gui/registry.h"
#include "tests/gui/shown_tracks.h"
#include "ui/models/processes/process_cells.h"

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::gib;
using test::Timeline;

namespace {

void toggle(Timeline& timeline, const QString& title)
{
    timeline.chart(title).header().click();
    timeline.tick();
}

/// Where in column `x` of a chart the pixels of `color` are highest, as a y coordinate; -1 if there are none.
int rowOf(const QImage& image, int x, const QColor& color)
{
    for (int y = 0; y < image.height(); ++y) {
        if (image.pixel(x, y) == color.rgb()) {
            return y;
        }
    }
    return -1;
}

} // namespace

class GpuViewTest : public QObject {
    Q_OBJECT

private slots:
    void detailsStartFoldedAndOpenOnEveryPart()
    {
        Timeline timeline;
        timeline.addGpu(0, 90);
        const TaskId player = timeline.history.addProcess(9, "mpv", false);
        timeline.history.hold("gpu.power", {"GPU-0"}, 320);
        timeline.history.hold("gpu.clock", {.device = "GPU-0", .part = "graphics"}, 900);
        timeline.history.hold("gpu.clock", {.device = "GPU-0", .part = "memory"}, 800);
        timeline.history.hold("process.gpu.engine.utilization", {"GPU-0", player, {}, "video"}, 30);
        timeline.tick(2);
        QCOMPARE(timeline.titles(), QStringList({"GPU 0", "GPU 0 memory", "GPU 0 details"}));
        QCOMPARE(timeline.chart("GPU 0 details").header().note(), "power 320 W · graphics 900 MHz");

        toggle(timeline, "GPU 0 details");
        QCOMPARE(timeline.titles().mid(3), QStringList({"GPU 0 power", "GPU 0 clock", "GPU 0 engines"}));
        QCOMPARE(timeline.legend("GPU 0 clock"), QStringList({"graphics: 900 MHz", "memory: 800 MHz"}));
        QCOMPARE(timeline.legend("GPU 0 engines"), QStringList({"mpv video: 30 %"}));
    }

    void everyGpuMetricHasAPlaceOnATrack()
    {
        for (const Metric& each : allMetrics()) {
            if (each.id.text().find("gpu.") != std::string_view::npos) {
                QVERIFY2(each.track != nullptr && each.role != Metric::Role::Detail,
                         std::string(each.id.text()).c_str());
            }
        }
    }

    void eightGpusAreStripsAndOnlyTheStragglerIsMarked()
    {
        Timeline timeline;
        for (int index = 0; const double busy : {95, 95, 95, 60, 95, 90, 95, 0}) {
            timeline.addGpu(index++, busy);
        }
        timeline.tick(12);
        QCOMPARE(timeline.titles().size(), 8);
        for (const TrackChart* strip : timeline.shown<TrackChart>()) {
            QVERIFY(strip->height() < 3 * strip->fontMetrics().height());
            QCOMPARE(strip->header().note(),
                     strip->header().text() == "GPU 3" ? "behind: 60 % against a median of 95 %" : "");
        }
        QCOMPARE(timeline.chart("GPU 3").header().figures(), "60 % · 10 GiB");

        timeline.history.hold("process.gpu.utilization", {"GPU-7", timeline.history.addProcess(9, "hung")}, 0);
        toggle(timeline, "GPU 3");
        QCOMPARE(timeline.titles().mid(3, 3), QStringList({"GPU 3", "GPU 3 memory", "GPU 4"}));
        QVERIFY(timeline.chart("GPU 7").header().note().startsWith("behind: 0 %"));
    }

    void memoryIsStackedWithoutGapsAndTheRestIsUnattributed()
    {
        Timeline timeline;
        timeline.addGpu(0, 90);
        timeline.history.hold("gpu.memory.used", {"GPU-0"}, 70 * gib);
        const TaskId first = timeline.history.addProcess(1, "a", false);
        const TaskId second = timeline.history.addProcess(2, "b", false);
        timeline.history.hold("process.gpu.memory", {"GPU-0", first}, 20 * gib);
        timeline.history.hold("process.gpu.memory", {"GPU-0", second}, 20 * gib);
        timeline.tick(10);
        QCOMPARE(timeline.legend("GPU 0 memory").last(), "unattributed: 30 GiB");
        timeline.history.hold("process.gpu.memory", {"GPU-0", first}, Gap{GapReason::Unsupported, "WSL", {}});
        timeline.tick(10);
        QCOMPARE(timeline.legend("GPU 0 memory").last(), "unattributed: 50 GiB");

        const QImage image = timeline.chart("GPU 0 memory").grab().toImage();
        const int at20 = rowOf(image, timeline.xOf(7s), timeline.colors.color(first));
        const int at40 = rowOf(image, timeline.xOf(7s), timeline.colors.color(second));
        QVERIFY(at40 > 0 && at40 < at20 - 10);
        QCOMPARE(rowOf(image, timeline.xOf(17s), timeline.colors.color(second)), at20);
    }

    void aSlowLayerReachesTheNewestTimeUntilItIsOverdue()
    {
        test::ScriptedHistory history;
        const SeriesId slow = history.hold("process.gpu.memory", {"GPU-0", history.addProcess(1, "a")}, gib);
        history.release(slow);
        history.tick(3);
        history.next.samples.push_back({slow, 4s, gib});
        history.tick(3);
        const auto lastColumn = [&] {
            return heldTraceOf(*history.snapshot(), slow, {{0s, 100s}, 100}, history.now()).vertices.back().x();
        };
        QCOMPARE(lastColumn(), 6.0);
        const auto whileAnotherHostGoesOn = heldTraceOf(*history.snapshot(), slow, {{0s, 100s}, 100}, 9s);
        QCOMPARE(whileAnotherHostGoesOn.vertices.back().x(), 6.0);
        history.tick(20);
        QCOMPARE(lastColumn(), 4.0);
    }

    void throttlingIsABandThatNamesItsCause()
    {
        Timeline timeline;
        timeline.addGpu(0, 90);
        timeline.history.hold("gpu.throttle", {.device = "GPU-0", .part = "thermal"}, 0);
        for (const double percent : {0, 100, 0, 0}) {
            timeline.history.hold("gpu.throttle", {.device = "GPU-0", .part = "power-cap"}, percent);
            timeline.tick(5);
        }
        TrackChart& chart = timeline.chart("GPU 0");
        QCOMPARE(chart.marks().bands.size(), 1U);
        QCOMPARE(chart.marks().bands.front().text, "power cap");
        const QImage image = chart.grab().toImage();
        const auto shadeAt = [&](Nanoseconds time) { return image.pixel(timeline.xOf(time), image.height() / 3); };
        QVERIFY(shadeAt(5300ms) != shadeAt(4700ms));
        QCOMPARE(shadeAt(9700ms), shadeAt(5300ms));
        QCOMPARE(shadeAt(10300ms), shadeAt(4700ms));

        QCOMPARE(chart.header().note(), "");
        timeline.pointAt(chart, timeline.xOf(7s));
        QCOMPARE(chart.header().note(), "throttled: power cap");
    }

    void anEventIsOnItsOwnDevicesTrackEvenWithNoValues()
    {
        Timeline timeline;
        timeline.addGpu(0, 90);
        timeline.addGpu(1, Gap{GapReason::Failed, "the GPU is lost", {}});
        timeline.tick(4);
        timeline.history.next.events.push_back(
            {.kind = Event::Kind::Device, .time = 5s, .text = "Xid 79", .device = "GPU-1"});
        timeline.tick();
        timeline.tick(3);
        QVERIFY(timeline.chart("GPU 0").marks().events.empty());
        const TrackChart& lost = timeline.chart("GPU 1");
        QCOMPARE(lost.marks().events.size(), 1U);
        timeline.pointAt(lost, timeline.xOf(5s));
        QVERIFY(lost.header().note().startsWith("Xid 79"));
    }

    void aLongNoteLeavesTheNewestValuesInSight()
    {
        Timeline timeline;
        timeline.addGpu(0, 100);
        timeline.tick(20);
        TrackChart& chart = timeline.chart("GPU 0");
        const QRect newest(timeline.xOf(18s), 0, 1, chart.header().height());
        const QImage before = chart.grab(newest).toImage();
        chart.header().setNote(QString(300, u'x'), true);
        QCOMPARE(chart.grab(newest).toImage(), before);
    }

    void aStripLabelsAnEventWithoutItsExplanation()
    {
        const auto stripWith = [](const std::string& text) {
            Timeline timeline;
            for (int index = 0; index < 8; ++index) {
                timeline.addGpu(index, 90);
            }
            timeline.tick(4);
            timeline.history.next.events.push_back(
                {.kind = Event::Kind::Device, .time = 5s, .text = text, .device = "GPU-1"});
            timeline.tick();
            return timeline.chart("GPU 1").grab().toImage();
        };
        QCOMPARE(stripWith("Xid 74: NVLink error"), stripWith("Xid 74"));
        QVERIFY(stripWith("Xid 79") != stripWith("Xid 74"));
    }

    void instancesFollowTheirGpuAndAreNotCountedTwice()
    {
        Timeline timeline;
        timeline.addGpu(0, 40);
        timeline.addGpu(1, 60);
        for (int index = 0; const char* id : {"MIG-z", "MIG-a"}) {
            timeline.history.next.devices.push_back({.id = id, .index = index++, .parent = "GPU-0"});
            timeline.history.hold("gpu.utilization", {id}, 100);
            timeline.history.hold("gpu.memory.used", {id}, 4 * gib);
            timeline.history.hold("gpu.memory.total", {id}, 20 * gib);
        }
        timeline.tick(2);
        QCOMPARE(timeline.titles(), QStringList({"GPU 0", "GPU 0.0", "GPU 0.1", "GPU 1"}));
        QCOMPARE(timeline.tiles().first(2), QStringList({"GPU: 50 % mean of 2", "VRAM: 20 GiB / 160 GiB"}));

        for (const MetricId id : {MetricId("gpu.memory.used"), MetricId("gpu.memory.total")}) {
            timeline.history.hold(id, {"GPU-0"}, Gap{GapReason::Denied, "MIG is on", {}});
        }
        timeline.tick();
        QCOMPARE(timeline.tiles().at(1), "VRAM: 18 GiB / 120 GiB");
    }

    void aSharedPoolIsLabelledAndCountedOnce()
    {
        Timeline timeline;
        for (const int index : {0, 1}) {
            timeline.addGpu(index, 50);
            timeline.history.next.devices.back().sharedMemory = true;
        }
        timeline.tick(2);
        QCOMPARE(timeline.legend("GPU 0 memory").last(), "shared pool: 80 GiB");
        QCOMPARE(timeline.tiles().at(1), "GPU memory, shared: 20 GiB / 80 GiB");
    }

    void anApuShowsBothPools()
    {
        Timeline timeline;
        timeline.addGpu(0, 50);
        timeline.history.hold("gpu.memory.system.used", {"GPU-0"}, 30 * gib);
        timeline.history.hold("gpu.memory.system.total", {"GPU-0"}, 124 * gib);
        timeline.tick(2);
        QCOMPARE(timeline.titles(), QStringList({"GPU 0", "GPU 0 memory", "GPU 0 system memory"}));
        QCOMPARE(timeline.legend("GPU 0 system memory"), QStringList({"device: 30 GiB", "size: 124 GiB"}));
        QCOMPARE(timeline.tiles().mid(1, 2),
                 QStringList({"VRAM: 10 GiB / 80 GiB", "GPU system memory: 30 GiB / 124 GiB"}));
    }

    void aNamelessProcessSaysWhy()
    {
        Timeline timeline;
        timeline.addGpu(0, 50);
        timeline.history.next.processes.push_back({.id = {77}});
        timeline.history.hold("process.gpu.utilization", {"GPU-0", {77}}, 50);
        timeline.tick(2);
        QCOMPARE(timeline.legend("GPU 0").last(), "not visible here 77: 50 %");
        QVERIFY(timeline.chart("GPU 0").legend().back().description.contains("PID namespace"));

        ProcessNode node;
        node.update({.id = {77}, .gpuMemory = gib});
        QCOMPARE(ProcessCells::text(node, ProcessColumn::Name, node.figure(ProcessColumn::Name)), "not visible here");
        QCOMPARE(ProcessCells::text(node, ProcessColumn::GpuMemory, node.figure(ProcessColumn::GpuMemory)), "1 GiB");
        QVERIFY(ProcessCells::explanation(node, node.figure(ProcessColumn::Name)).contains("PID namespace"));
    }
};

LOADLINE_REGISTER_TEST(GpuViewTest)
#include "gpu_view_test.moc"
