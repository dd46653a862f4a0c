#include "tests/gui/live_feeds.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/gui/shown_tracks.h"
#include "ui/dialogs/export/series_choice.h"
#include "ui/dialogs/preferences_dialog.h"
#include "ui/models/threads/thread_model.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"
#include "ui/timeline/tracks/notice_row.h"

#include <QApplication>
#include <QCheckBox>
#include <QHelpEvent>
#include <QLabel>
#include <QToolTip>

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::clickButton;
using test::gib;
using test::Timeline;
using test::timeout;

namespace {

/// Delivers the statuses that a test gives it, and takes requests without acting on them.
class StatusFeed final : public Feed {
public:
    explicit StatusFeed(bool steering) : Feed({}), steering_(steering) {}

    Abilities abilities() const override { return {.live = true, .steering = steering_, .launching = steering_}; }
    const Recording& recording() const override { return recording_; }
    void start() override {}
    Replay replay() const override { return {}; }
    void report(const SourceStatus& status)
    {
        now_ += 1s;
        emit frameArrived(std::make_shared<const Frame>(Frame{.time = now_, .sources = {status}}));
    }

private:
    void steer(const Settings& /*settings*/) override {}

    bool steering_;
    Nanoseconds now_{};
    Recording recording_{.host = "node7", .logicalCpus = 128, .topology = {.cores = 64, .packages = 1, .numaNodes = 4}};
};

SourceStatus dramThatIs(GapReason reason, const std::string& detail)
{
    return SourceStatus::from("dram", {reason, detail, {}});
}

qsizetype countButtons(const QWidget& parent, const QString& text)
{
    return std::ranges::count_if(parent.findChildren<QAbstractButton*>(), [&](const QAbstractButton* button) {
        return button->isVisible() && button->text() == text;
    });
}

QString noticeIn(const QWidget& window)
{
    for (const NoticeRow* row : window.findChildren<NoticeRow*>()) {
        if (row->isVisible()) {
            return row->notice().cause;
        }
    }
    return {};
}

void clickBox(QCheckBox* box)
{
    QTest::mouseClick(box, Qt::LeftButton, {}, {6, box->height() / 2});
}

/// As the pointer gets it over the last figure.
QString cpuToolTip(const Timeline& timeline)
{
    auto* headline = timeline.view.findChild<SummaryTiles*>();
    const QPoint place(headline->width() * 3 / 4 + 10, 20);
    QHelpEvent help(QEvent::ToolTip, place, headline->mapToGlobal(place));
    QApplication::sendEvent(headline, &help);
    return QToolTip::text();
}

Subject addJob(Timeline& timeline, Pid pid, double percent)
{
    const Subject job{.process = timeline.history.addProcess(pid, "job")};
    timeline.history.hold("tree.cpu", job, percent);
    timeline.history.hold("process.memory.rss", job, gib);
    return job;
}

/// Types `figure` into the preferences, or with none goes back to the estimate.
void choosePeak(const MainWindow& window, const QString& figure)
{
    window.findChild<QAction*>("preferences")->trigger();
    PreferencesDialog* dialog = window.findChildren<PreferencesDialog*>().last();
    QVERIFY(QTest::qWaitForWindowActive(dialog));
    if (figure.isEmpty()) {
        clickBox(dialog->findChild<QCheckBox*>("ownDramPeak"));
    } else {
        dialog->editDramPeak();
        QTest::keyClicks(QApplication::focusWidget(), figure);
    }
    clickButton(*dialog, "OK");
}

} // namespace

class LimitsViewTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup()
    {
        Preferences preferences = Preferences::load();
        preferences.dramPeak.reset();
        QVERIFY(preferences.store());
    }

    void enableAsksPolkitAnewWithEachClickAndGoesOnceThereIsNothingToAsk()
    {
        StatusFeed feed(true);
        MainWindow window(feed);
        window.show();
        feed.report(dramThatIs(GapReason::Denied, "perf_event_paranoid is 3"));
        clickButton(*window.findChild<TimelineView*>(), "Enable…");
        QVERIFY(
            (feed.settings().options.dramAuthorisation == DramAuthorisation{DramAuthorisation::Through::Polkit, 1}));

        feed.report(dramThatIs(GapReason::Denied, "the authorisation was refused"));
        QTRY_COMPARE_WITH_TIMEOUT(noticeIn(window), "The authorisation was refused.", timeout);
        clickButton(window, "Sources…");
        clickButton(*window.findChild<QWidget*>("source:dram"), "Enable…");
        QCOMPARE(feed.settings().options.dramAuthorisation.attempt, 2);

        feed.report(dramThatIs(GapReason::Denied, "pkexec is not installed"));
        QTRY_COMPARE_WITH_TIMEOUT(noticeIn(window), "pkexec is not installed.", timeout);

        feed.report(dramThatIs(GapReason::Unsupported, "this is a virtual machine"));
        QTRY_COMPARE_WITH_TIMEOUT(noticeIn(window), "This is a virtual machine.", timeout);
        QCOMPARE(countButtons(window, "Enable…"), 0);
    }

    void aRecordingTellsItsTopologyAndOffersNoEnabling()
    {
        StatusFeed feed(false);
        MainWindow window(feed);
        window.show();
        feed.report(dramThatIs(GapReason::Denied, "perf_event_paranoid is 3"));
        clickButton(window, "Sources…");
        QCOMPARE(countButtons(window, "Enable…"), 0);
        const auto* topology = window.findChild<QLabel*>("topology");
        QVERIFY(topology->isVisible());
        QCOMPARE(topology->text(), "128 logical CPUs, 64 cores, 1 package, 4 NUMA nodes");
    }

    void hardwareCountersAreAnOptionAndNoFaultWhileOff()
    {
        StatusFeed feed(true);
        MainWindow window(feed);
        window.show();
        clickButton(window, "Sources");
        feed.report({"counters", GapReason::Unsupported, "switched off", {}, false});
        QTRY_COMPARE_WITH_TIMEOUT(countButtons(window, "Hardware counters"), 1, timeout);
        QCOMPARE(window.findChild<QLabel*>("statusSources")->text(), "");
        auto* box = window.findChild<QWidget*>("source:counters")->findChild<QCheckBox*>();
        for (const bool on : {true, false}) {
            clickBox(box);
            QCOMPARE(feed.settings().options.hardwareCounters, on);
            QVERIFY(feed.settings().without.empty());
        }
    }

    void thePeakIsAnEstimateUntilTheUserSetsIt()
    {
        Timeline timeline;
        timeline.history.hold("dram.total", {"all"}, {142e9, Qualifier::Approximate});
        timeline.history.hold("dram.peak", {"all"}, {204.8e9, Qualifier::Approximate});
        timeline.history.hold("dram.peak", {"socket0"}, {204.8e9, Qualifier::Approximate});
        timeline.tick(2);
        QCOMPARE(timeline.legend("DRAM bandwidth"), QStringList({"total: ≈ 142 GB/s", "peak estimate: ≈ 205 GB/s"}));
        QCOMPARE(timeline.chart("DRAM bandwidth").legend().back().style, Line::Style::Limit);
        QCOMPARE(timeline.tiles().at(2), "DRAM: ≈ 142 / 205 GB/s est.");

        timeline.history.hold("dram.total", {"all"}, 800e6);
        timeline.history.hold("dram.peak", {"all"}, 180e9);
        timeline.tick();
        QCOMPARE(timeline.legend("DRAM bandwidth").last(), "peak: 180 GB/s");
        QCOMPARE(timeline.tiles().at(2), "DRAM: 800 MB/s / 180 GB/s");

        timeline.history.hold("dram.peak", {"all"}, Gap{GapReason::Unsupported, "the memory's speed is unknown", {}});
        timeline.tick();
        QCOMPARE(timeline.tiles().at(2), "DRAM: 800 MB/s");
        QCOMPARE(timeline.chart("DRAM bandwidth").header().note(), "");
    }

    void thePeakCanBeSetFromTheSources()
    {
        StatusFeed feed(true);
        MainWindow window(feed);
        window.show();
        clickButton(window, "Sources");
        feed.report(SourceStatus::working("dram", "8 channels"));
        clickButton(window, "Set Peak…");
        auto* dialog = window.findChild<PreferencesDialog*>();
        QTRY_COMPARE_WITH_TIMEOUT(QApplication::activeWindow(), dialog, timeout);
        QTest::keyClicks(QApplication::focusWidget(), "57.6");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
        QCOMPARE(Preferences::load().dramPeak, 57.6e9);
    }

    void thePreferredPeakSteersTheRecordingUnlessTheCommandLineGaveOne()
    {
        const auto show = [](Workspace& workspace, const Settings& settings) {
            auto feed = test::startLiveFeed(settings);
            const Feed* shown = feed.get();
            return std::pair(&workspace.showLive(std::move(feed)), shown);
        };
        {
            const Settings given{.commandLines = false, .options = {.dramPeak = 30e9}};
            Workspace workspace(given);
            const auto [window, feed] = show(workspace, given);
            choosePeak(*window, "410");
            QCOMPARE(feed->settings().options.dramPeak, 30e9);
            QVERIFY(!feed->settings().commandLines);
        }
        Workspace workspace;
        const auto [window, feed] = show(workspace, {});
        QCOMPARE(feed->settings().options.dramPeak, 410e9);
        choosePeak(*window, {});
        QVERIFY(!feed->settings().options.dramPeak);
    }

    void theHeadlineCountsTheCoresThatTheJobMayUse()
    {
        Timeline timeline;
        timeline.history.hold("cpu.utilization", {}, 75);
        addJob(timeline, 6, 120);
        const Subject second = addJob(timeline, 7, 70);
        timeline.tick(2);
        QCOMPARE(timeline.tiles().last(), "CPU: 12.0 / 16 cores");
        timeline.history.hold("watched.cpu.limit", {}, 1600);
        timeline.tick();
        QCOMPARE(timeline.tiles().last(), "CPU: 12.0 / 16 cores");

        timeline.history.hold("watched.cpu.limit", {}, 400);
        timeline.tick();
        QCOMPARE(timeline.tiles().last(), "CPU, watched: 1.9 / 4 cores");
        QVERIFY(cpuToolTip(timeline).contains("affinity"));

        timeline.history.hold("watched.cpu.limit", {}, 250);
        timeline.history.hold("cgroup.cpu.quota", {.part = "/<b>job"}, 250);
        timeline.history.hold("tree.cpu", second, Gap{GapReason::Denied, "hidepid", {}});
        timeline.tick();
        QCOMPARE(timeline.tiles().last(), "CPU, watched: ≥ 1.2 / 2.5 cores");
        QVERIFY(cpuToolTip(timeline).contains("/&lt;b&gt;job has a quota of 2.5 cores"));
        QVERIFY(!cpuToolTip(timeline).contains("affinity"));
    }

    void aQuotaIsALimitAndThrottlingABand()
    {
        Timeline timeline;
        addJob(timeline, 6, 45);
        const Subject group{.part = "/batch/job_7-a"};
        timeline.history.hold("cgroup.cpu.quota", group, 50);
        for (const double percent : {0, 80, 0}) {
            timeline.history.hold("cgroup.cpu.throttled", group, percent);
            timeline.tick(5);
        }
        QCOMPARE(timeline.legend("Process CPU"), QStringList({"job 6: 45 %", "quota job_7-a: 50 %"}));
        const TrackChart& chart = timeline.chart("Process CPU");
        QCOMPARE(chart.marks().bands.size(), 1U);
        QCOMPARE(chart.marks().bands.front().text, "throttled");
        timeline.pointAt(chart, timeline.xOf(7s));
        QCOMPARE(chart.header().note(), "throttled: /batch/job_7-a");
    }

    void onlyTheTightestLimitsShowAndAFarOneFlattensNothing()
    {
        Timeline timeline;
        for (const int size : {900, 500, 700, 800}) {
            timeline.history.hold("cgroup.memory.limit", {.part = "/pod" + std::to_string(size)}, size * gib);
        }
        timeline.tick(2);
        QCOMPARE(timeline.titles(), QStringList());

        addJob(timeline, 6, 45);
        timeline.tick(2);
        QCOMPARE(timeline.legend("Process memory"),
                 QStringList({"job 6: 1 GiB", "limit pod500: 500 GiB", "limit pod700: 700 GiB"}));
        QVERIFY(timeline.chart("Process memory").scaleTop() <= 2 * gib);
        timeline.history.hold("cgroup.memory.limit", {.part = "/pod900"}, 3 * gib);
        timeline.tick(25);
        QCOMPARE(timeline.chart("Process memory").scaleTop(), 3 * gib);
    }

    void anOutOfMemoryKillIsMarkedOnTheMemoryTrackAlone()
    {
        Timeline timeline;
        timeline.addGpu(0, 50);
        addJob(timeline, 6, 45);
        timeline.tick(4);
        timeline.history.next.events.push_back(
            {.kind = Event::Kind::OutOfMemory, .time = 5s, .text = "1 kill in /job"});
        timeline.tick(4);
        for (const TrackChart* chart : timeline.shown<TrackChart>()) {
            QCOMPARE(chart->marks().events.size(), chart->header().text() == "Process memory" ? 1U : 0U);
        }
        const TrackChart& memory = timeline.chart("Process memory");
        timeline.pointAt(memory, timeline.xOf(5s));
        QCOMPARE(memory.header().note(), "Out of memory: 1 kill in /job");
    }

    void diskReadsAndWritesAreToldApart()
    {
        Timeline timeline(3000);
        const Subject job = addJob(timeline, 6, 45);
        timeline.history.hold("tree.disk.read", job, 40e6);
        timeline.history.hold("tree.disk.write", job, 20e6);
        timeline.history.hold("process.disk.read", job, 30e6);
        timeline.history.hold("process.disk.write", job, 10e6);
        timeline.tick(2);
        const TrackChart& disk = timeline.chart("Process disk");
        QCOMPARE(disk.header().note(), "job · read 40 MB/s · write 20 MB/s");

        disk.findChild<TrackHeader*>()->click();
        timeline.tick(2);
        QTRY_COMPARE_WITH_TIMEOUT(timeline.legend("Process disk"),
                                  QStringList({"job read, with children: 40 MB/s", "job write, with children: 20 MB/s",
                                               "job read, 6: 30 MB/s", "job write, 6: 10 MB/s"}),
                                  timeout);
        for (const std::size_t read : {0U, 2U}) {
            QVERIFY(disk.legend().at(read).color != disk.legend().at(read + 1).color);
            QVERIFY(disk.legend().at(read).style != disk.legend().at(read + 1).style);
        }
    }

    void tracksStartAsTheCatalogueSaysAndCoresGetNoLines()
    {
        Timeline timeline(3000);
        const Subject job{.process = timeline.history.addProcess(6, "job")};
        for (const Metric& each : allMetrics()) {
            const bool ofProcess = each.id.text().starts_with("process.") || each.id.text().starts_with("tree.");
            timeline.history.hold(each.id, ofProcess ? job : Subject(), 1);
        }
        timeline.history.hold("cpu.utilization", {.part = "cpu3"}, 1);
        timeline.tick(2);
        QVERIFY(timeline.legend("Machine CPU").filter("cpu3").isEmpty());
        for (const Track& track : allTracks()) {
            if (track.layout != Track::Layout::Single) {
                continue;
            }
            const QString title = QString::fromUtf8(track.title.data(), std::ssize(track.title));
            QVERIFY2(timeline.titles().contains(title) != track.startsHidden, qPrintable(title));
            if (!track.startsHidden) {
                QCOMPARE(timeline.chart(title).header().isChecked(), !track.startsCollapsed);
            }
        }
    }

    void aThreadWithEverySeriesIsStillOneRowAndAllCanBeExported()
    {
        constexpr int threads = 1000;
        Timeline timeline;
        const Subject job = addJob(timeline, 6, 45);
        for (Pid tid = 100; tid < 100 + threads; ++tid) {
            const Subject thread{.process = job.process, .thread = timeline.history.addThread(job.process, tid, "omp")};
            for (const Metric& each : allMetrics()) {
                if (each.id.text().starts_with("thread.")) {
                    timeline.history.hold(each.id, thread,
                                          each.id == "thread.cpu"    ? 31
                                          : each.id == "thread.wait" ? 12
                                                                     : 1);
                }
            }
        }
        timeline.tick(2);
        auto* model = timeline.view.findChild<ThreadModel*>();
        model->setFoldPools(false);
        QCOMPARE(model->rowCount(), 1 + threads);
        QCOMPARE(model->index(1, ThreadModel::CpuColumn).data(), "31.0");
        QCOMPARE(model->index(1, ThreadModel::WaitColumn).data(), "12.0");
        QCOMPARE(timeline.titles(), QStringList({"Process CPU", "Process memory"}));

        const auto directory = timeline.history.snapshot()->directory();
        SeriesChoice choice(directory);
        choice.show();
        clickButton(choice, "&Tick Shown");
        QCOMPARE(choice.ticked().size(), directory->series().size());
    }
};

LOADLINE_REGISTER_TEST(LimitsViewTest)
#include "limits_view_test.moc"
