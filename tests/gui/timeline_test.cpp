#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/gui/shown_timeline.h"
#include "ui/models/threads/thread_model.h"
#include "ui/shell/status_line.h"
#include "ui/theme/process_colors.h"
#include "ui/timeline/chart/trace.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/summary/summary_tiles.h"
#include "ui/timeline/threads/thread_table.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/empty_state.h"
#include "ui/timeline/tracks/notice_row.h"
#include "ui/timeline/tracks/track_header.h"

#include <QLabel>
#include <QSignalSpy>
#include <QTest>
#include <QToolButton>

#include <cmath>

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::gib;
using test::Timeline;

namespace {

/// The pixels of column `x` that have exactly `color`.
int pixelsOf(const QImage& image, int x, const QColor& color)
{
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
        count += image.pixel(x, y) == color.rgb() ? 1 : 0;
    }
    return count;
}

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private slots:
    void eachChosenDeviceHasItsTracks()
    {
        Timeline timeline;
        timeline.addGpu(0, 90);
        timeline.addGpu(1, 10, false);
        timeline.addGpu(2, 50);
        const TaskId xorg = timeline.history.addProcess(7, "Xorg", false);
        timeline.history.hold("process.gpu.memory", {"GPU-2", xorg}, 2 * gib);
        timeline.history.hold("cpu.utilization", {}, 25);
        timeline.tick(2);

        QCOMPARE(timeline.titles(), QStringList({"GPU 0", "GPU 0 memory", "GPU 2", "GPU 2 memory", "Machine CPU"}));
        QCOMPARE(timeline.legend("GPU 2 memory"),
                 QStringList({"device: 10 GiB", "size: 80 GiB", "Xorg 7: 2 GiB", "unattributed: 8 GiB"}));
        QCOMPARE(timeline.chart("GPU 2 memory").scaleTop(), 80 * gib);
        QCOMPARE(timeline.chart("Machine CPU").scaleTop(), 100.0);
        QCOMPARE(timeline.tiles(), QStringList({"GPU: 70 % mean of 2", "VRAM: 20 GiB / 160 GiB", "DRAM: not available",
                                                "CPU: 4.0 / 16 cores"}));
    }

    void theHeadlineLeavesOutADeviceWithAGap()
    {
        Timeline timeline;
        timeline.addGpu(0, Reading(90, Qualifier::LowerBound));
        timeline.addGpu(1, Gap{GapReason::Failed, "the GPU is lost", {}});
        timeline.tick();
        QCOMPARE(timeline.tiles().front(), "GPU, 1 of 2 devices: ≥ 90 %");
        QCOMPARE(timeline.legend("GPU 0"), QStringList({"device: ≥ 90 %"}));
    }

    void invitesUntilAProcessIsWatched()
    {
        Timeline timeline;
        timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(5, "top-ten", false)}, 99);
        timeline.tick();
        QCOMPARE(timeline.titles(), QStringList());
        QCOMPARE(timeline.shown<EmptyState>().size(), 1);

        const TaskId job = timeline.history.addProcess(6, "job");
        timeline.history.hold("process.cpu", {.process = job}, 40);
        timeline.tick(2);
        QCOMPARE(timeline.shown<EmptyState>().size(), 0);
        QCOMPARE(timeline.legend("Process CPU"), QStringList({"job 6: 40 %"}));

        timeline.history.exit(job);
        timeline.tick();
        QCOMPARE(timeline.legend("Process CPU"), QStringList({"job 6: exited"}));
    }

    void anUntickedProcessStaysWhileItsPastIsInView()
    {
        Timeline timeline;
        const TaskId job = timeline.history.addProcess(6, "job");
        timeline.history.hold("process.cpu", {.process = job}, 40);
        const SeriesId peak = timeline.history.hold("process.memory.peak", {.process = job}, gib);
        timeline.tick(5);
        timeline.history.addProcess(6, "job", false);
        timeline.history.release(peak);
        timeline.tick(19);
        QCOMPARE(timeline.titles(), QStringList({"Process CPU"}));
        timeline.tick(2);
        QCOMPARE(timeline.titles(), QStringList());
    }

    void manyProcessesBecomeTheLargestAndTheSumOfTheRest()
    {
        Timeline timeline;
        for (Pid pid = 1; pid <= 50; ++pid) {
            timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(pid, "p")}, pid * pid);
        }
        timeline.tick(2);
        const QStringList rows = timeline.legend("Process CPU");
        QCOMPARE(rows.first(), "p 44: 1936 %");
        QCOMPARE(rows.mid(6), QStringList({"p 50: 2500 %", "43 others off scale: 27434 %"}));
    }

    void anUnavailableSourceIsOneShortRowWithALink()
    {
        Timeline timeline;
        const Gap denied{GapReason::Denied, "perf_event_paranoid is 3", "Lower it to 0."};
        timeline.history.next.sources.push_back(SourceStatus::from("dram", denied));
        timeline.history.hold("dram.total", {"all"}, denied);
        timeline.tick(2);

        QCOMPARE(timeline.titles(), QStringList());
        QCOMPARE(timeline.shown<NoticeRow>().size(), 1);
        const NoticeRow* row = timeline.shown<NoticeRow>().front();
        QCOMPARE(row->notice().cause, "perf_event_paranoid is 3.");
        QCOMPARE(row->notice().remedy, "Lower it to 0.");
        QVERIFY(row->height() < 4 * row->fontMetrics().height());
        const QSignalSpy requests(&timeline.view, &TimelineView::sourcesRequested);
        test::clickButton(timeline.view, "Sources…");
        QCOMPARE(requests.count(), 1);

        timeline.history.next.sources.push_back(SourceStatus::working("dram", "8 counters"));
        timeline.history.hold("dram.total", {"all"}, 142e9);
        timeline.tick();
        QCOMPARE(timeline.shown<NoticeRow>().size(), 0);
        QCOMPARE(timeline.legend("DRAM bandwidth"), QStringList({"total: 142 GB/s"}));
    }

    void theLackOfAnotherVendorsGpuIsNotCountedAsUnavailable()
    {
        test::ScriptedHistory history;
        StatusLine line(true);
        const auto textAfter = [&](const SourceStatus& source) {
            history.next.sources.push_back(source);
            history.tick();
            line.present(*history.snapshot());
            QString text;
            for (const QLabel* label : line.findChildren<QLabel*>()) {
                text += label->text();
            }
            return text;
        };
        QVERIFY(textAfter({"drm", GapReason::Unsupported}).contains("1 source unavailable"));
        QVERIFY(!textAfter(SourceStatus::working("nvidia", "1 GPU")).contains("unavailable"));
        QVERIFY(textAfter({"drm", GapReason::Denied}).contains("1 source unavailable"));
    }

    void theCursorReadsEveryTrackAndTheReasonForAGap()
    {
        Timeline timeline;
        timeline.addGpu(0, 30);
        timeline.history.hold("cpu.utilization", {}, 10);
        timeline.tick(5);
        timeline.history.hold("gpu.utilization", {"GPU-0"}, Gap{GapReason::Late, "the driver hangs", {}});
        timeline.history.hold("cpu.utilization", {}, 20);
        timeline.tick(5);
        timeline.history.hold("gpu.utilization", {"GPU-0"}, 60);
        timeline.history.hold("cpu.utilization", {}, 50);
        timeline.tick(5);
        const TrackChart& cpu = timeline.chart("Machine CPU");
        const TrackChart& gpu = timeline.chart("GPU 0");

        timeline.pointAt(cpu, timeline.xOf(7500ms));
        QCOMPARE(timeline.legend("Machine CPU"), QStringList({"all cores: 20 %"}));
        QCOMPARE(timeline.legend("GPU 0"), QStringList({"device: late"}));
        QVERIFY(gpu.header().note().contains("late: the driver hangs"));

        timeline.pointAt(cpu, 5);
        QCOMPARE(timeline.legend("GPU 0"), QStringList({"device: 60 %"}));
        QCOMPARE(gpu.header().note(), "");

        const QImage image = timeline.chart("GPU 0").grab().toImage();
        QCOMPARE(pixelsOf(image, timeline.xOf(2500ms), gpu.legend().front().color), 1);
        QCOMPARE(pixelsOf(image, timeline.xOf(7500ms), gpu.legend().front().color), 0);
    }

    void threadRowsLineUpWithThePlots()
    {
        Timeline timeline;
        const TaskId job = timeline.history.addProcess(6, "job");
        const Subject thread{.process = job, .thread = timeline.history.addThread(job, 6, "job")};
        for (const double percent : {0, 100}) {
            timeline.history.hold("process.cpu", {.process = job}, percent);
            timeline.history.hold("thread.cpu", thread, percent);
            timeline.tick(12);
        }
        const QImage image = timeline.view.grab().toImage();
        const int step = timeline.xOf(12s);
        const QTableView* table = timeline.shown<ThreadTable>().front();
        const QImage charts = image.copy(0, 0, image.width(), table->mapTo(&timeline.view, QPoint()).y());
        QCOMPARE(pixelsOf(charts, step - 20, timeline.colors.color(job)), 1); // Zero is a line.
        QVERIFY(pixelsOf(charts, step, timeline.colors.color(job)) > 30);
        QCOMPARE(pixelsOf(charts, step + 1, timeline.colors.color(job)), 1);

        const int y = table->viewport()->mapTo(&timeline.view, QPoint(0, table->rowHeight(0) / 2)).y();
        QCOMPARE(image.pixel(step - 2, y), image.pixel(step - 20, y)); // A cell of heat is up to two pixels wide.
        QCOMPARE(image.pixel(step + 2, y), image.pixel(step + 20, y));
        QVERIFY(image.pixel(step + 2, y) != image.pixel(step - 2, y));
        QCOMPARE(table->columnViewportPosition(ThreadModel::ActivityColumn), timeline.xOf(4s));
    }

    void collapsedAndOffScreenTracksAreNotDrawn()
    {
        Timeline timeline(300);
        for (int index = 0; index < 16; ++index) {
            timeline.addGpu(index, 50);
        }
        timeline.history.hold("cpu.utilization", {}, 25);
        timeline.tick(2);
        QVERIFY(timeline.chart("Machine CPU").legend().empty());

        timeline.view.resize(1000, 900);
        timeline.tick();
        TrackChart& cpu = timeline.chart("Machine CPU");
        QTest::mouseClick(&cpu.header(), Qt::LeftButton, {}, {TrackHeader::indent, 10});
        timeline.tick();
        QVERIFY(cpu.height() < cpu.header().height() + 5);
        QCOMPARE(cpu.header().note(), "all cores · 25 %");
    }

    void aScaleGrowsAtOnceAndShrinksLate()
    {
        Timeline timeline;
        const Subject job{.process = timeline.history.addProcess(6, "job")};
        timeline.history.hold("process.cpu", job, 3);
        timeline.tick();
        const TrackChart& chart = timeline.chart("Process CPU");
        QCOMPARE(chart.scaleTop(), 100.0);
        timeline.history.hold("process.cpu", job, 750);
        timeline.tick();
        QCOMPARE(chart.scaleTop(), 800.0);

        timeline.history.hold("process.cpu", job, 3);
        timeline.tick(19);
        timeline.tick(3); // The peak has left the view.
        QCOMPARE(chart.scaleTop(), 800.0);
        timeline.tick(5);
        QCOMPARE(chart.scaleTop(), 100.0);
    }

    void aScaleReachesBelowZeroForANegativeValue()
    {
        Timeline timeline;
        const TaskId job = timeline.history.addProcess(6, "job");
        timeline.history.hold("probe.value", {.process = job, .part = "log-likelihood"}, -250);
        timeline.tick(2);
        const TrackChart& chart = timeline.chart(timeline.titles().last());
        QCOMPARE(chart.scaleBottom(), -300.0);
        QCOMPARE(chart.scaleTop(), 0.0);

        timeline.history.hold("probe.value", {.process = job, .part = "reward"}, 350);
        timeline.tick(2);
        QCOMPARE(chart.scaleBottom(), -400.0);
        QCOMPARE(chart.scaleTop(), 400.0);
    }

    void aTraceKeepsOneSpikeAndOneGapInTwoVerticesAColumn()
    {
        test::ScriptedHistory history;
        SeriesId series = 0;
        for (int i = 0; i < 5000; ++i) {
            series = history.hold("cpu.utilization", {},
                                  i == 1000   ? Reading(99)
                                  : i == 4000 ? Reading(Gap{})
                                              : Reading(i % 7));
            history.tick();
        }
        const Trace trace = traceOf(*history.snapshot(), series, {{0s, 5000s}, 100});
        QVERIFY(trace.vertices.size() <= std::size_t{2} * (100 + 2));
        const Trace::Band spike = std::ranges::max(trace.bands, {}, &Trace::Band::maximum);
        QCOMPARE(spike.maximum, 99.0);
        QVERIFY(std::abs(spike.columns.from - 20) <= 2);
        QCOMPARE(trace.gaps.size(), 1U);
        QVERIFY(std::abs(trace.gaps.front().from - 80) <= 2);
    }

    void processesInUseKeepDistinctColours()
    {
        ProcessColors colors;
        const QColor kept = colors.color({1});
        for (Pid pid = 2; pid < 20000; ++pid) {
            QVERIFY(colors.color({pid}) != kept);
            QCOMPARE(colors.color({1}), kept);
        }
    }
};

LOADLINE_REGISTER_TEST(TimelineTest)
#include "timeline_test.moc"
