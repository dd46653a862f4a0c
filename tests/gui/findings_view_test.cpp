#include "core/formats/capture/capture_writer.h"
#include "core/platform/files/output_file.h"
#include "tests/gui/hot_thread_feed.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/gui/timeout.h"
#include "tests/support/scratch_tree.h"
#include "tests/support/scripted_history.h"
#include "ui/feeds/file_feed.h"
#include "ui/models/phase_model.h"
#include "ui/models/threads/thread_model.h"
#include "ui/pages/findings/finding_card.h"
#include "ui/pages/findings/findings_page.h"
#include "ui/pages/findings/scope_box.h"
#include "ui/pages/phases/phase_table.h"
#include "ui/pages/phases/phases_page.h"
#include "ui/pages/selection/inspector.h"
#include "ui/pages/side_pane.h"
#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/timeline/threads/thread_table.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLabel>
#include <QProcess>
#include <QSemaphore>
#include <QSignalSpy>
#include <QTabBar>
#include <QThread>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

struct Analysing {
    HotThreadFeed feed;
    MainWindow window{feed};
    TimelineView& timeline = *window.findChild<TimelineView*>();
    TimeAxis& axis = timeline.axis();
    FindingsPage& findings = *window.findChild<FindingsPage*>();
    ScopeBox& scope = *findings.findChild<ScopeBox*>();
    PhasesPage& phases = *window.findChild<PhasesPage*>();
    PhaseTable& table = *phases.findChild<PhaseTable*>();

    explicit Analysing(bool live) : feed(live)
    {
        feed.start();
        window.resize(1024, 640);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(window.windowHandle(), key, modifiers);
    }
    /// Empty while it is not shown.
    QString label(const char* name) const
    {
        const auto* found = window.findChild<QLabel*>(name);
        return found->isVisible() ? found->text() : QString();
    }
    FindingCard* card() const
    {
        auto* found = findings.findChild<FindingCard*>();
        return found != nullptr && found->isVisible() ? found : nullptr;
    }
    /// Also waits until the inspector, which takes its time, has seen the selection.
    void awaitSelection(const QString& length) const
    {
        QTRY_COMPARE_WITH_TIMEOUT(window.findChild<QLabel*>("inspectorTitle")->text(), "Selection: " + length, timeout);
    }
    void clickPhase(int row) const
    {
        QTest::mouseClick(table.verticalHeader()->viewport(), Qt::LeftButton, {},
                          {20, table.rowViewportPosition(row) + 8});
    }
};

} // namespace

class FindingsViewTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { Configuration().remove({}); }

    void aClickShowsTheEvidenceAndLeavesTheListAlone()
    {
        Analysing it(false);
        it.feed.tick(60);
        it.feed.hot = false;
        it.feed.tick(20);
        it.press(Qt::Key_F4);
        QTRY_VERIFY_WITH_TIMEOUT(it.card(), timeout);
        QCOMPARE(it.scope.currentText(), "Whole recording");
        QCOMPARE(it.card()->finding().id, "single-thread-bound");
        const QString before = it.card()->plainText();
        QVERIFY(before.contains("<b>w-5") && before.contains("100 %") && before.contains("Next: "));

        QTest::mouseClick(it.card(), Qt::LeftButton);
        QVERIFY(it.axis.selection() == it.card()->finding().range);
        const auto& threads = *it.window.findChild<ThreadTable*>();
        QTRY_VERIFY_WITH_TIMEOUT(threads.currentIndex().isValid(), timeout);
        const auto& row = qobject_cast<ThreadModel*>(threads.model())->rowAt(threads.currentIndex().row());
        QVERIFY(row->thread && row->thread->id == HotThreadFeed::hotThread);
        QTRY_VERIFY_WITH_TIMEOUT(!it.window.findChild<QLabel*>("inspectorTitle")->text().isEmpty(), timeout);
        QVERIFY(it.findings.isVisible());
        QCOMPARE(it.scope.currentText(), "Whole recording");

        clickButton(it.findings, "Copy");
        QVERIFY(QApplication::clipboard()->text().startsWith("node7: findings from 0:00 to 1:20"));
        QVERIFY(QApplication::clipboard()->text().contains(before));
    }

    void enterHoldsALiveListUntilTheViewIsLiveAgain()
    {
        Analysing it(true);
        it.feed.tick(30);
        it.scope.setCurrentIndex(ScopeBox::InView);
        it.press(Qt::Key_F4);
        QTRY_VERIFY_WITH_TIMEOUT(it.card(), timeout);
        it.card()->setFocus();
        it.press(Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(it.axis.selection() && !it.axis.live(), timeout);
        QVERIFY(it.findings.findChild<QWidget*>("updateFindings")->isVisible());

        it.feed.hot = false;
        it.feed.tick(90);
        it.press(Qt::Key_L, Qt::ControlModifier);
        QTRY_COMPARE_WITH_TIMEOUT(it.label("findingsVerdict"), "Nothing stands out.", timeout);
        QVERIFY(it.label("findingsRange").startsWith("1:00 to 2:00"));
        QVERIFY(!it.findings.findChild<QWidget*>("updateFindings")->isVisible());
    }

    void aLiveWindowCountsEveryEpisodeAndClicksStepThroughThem()
    {
        Analysing it(true);
        const auto cycle = [&it](int hotSeconds) {
            it.feed.hot = false;
            it.feed.tick(100 - hotSeconds);
            it.feed.hot = true;
            it.feed.tick(hotSeconds);
        };
        cycle(20);
        it.press(Qt::Key_F4);
        QTRY_VERIFY_WITH_TIMEOUT(it.card(), timeout);
        cycle(40);
        cycle(30);
        QTRY_COMPARE_WITH_TIMEOUT(it.label("findingsRange"), "0:00 to 5:00 (5 min)", timeout);
        QVERIFY2(it.card()->plainText().contains("30 % of the run · 3 times, the longest 2:40 to 3:20"),
                 qPrintable(it.card()->plainText()));
        for (const TimeRange episode : {TimeRange{160s, 200s}, TimeRange{270s, 300s}, TimeRange{80s, 100s}}) {
            QTest::mouseClick(it.card(), Qt::LeftButton);
            QVERIFY(it.axis.selection() == episode);
        }
    }

    void anOpenedCaptureHasTheFindingsOfReport()
    {
        HotThreadFeed recorded(false);
        for (int cycle = 0; cycle < 72; ++cycle) {
            recorded.hot = false;
            recorded.tick(70);
            recorded.hot = true;
            recorded.tick(cycle == 40 ? 45 : 30);
        }
        const ScratchTree folder;
        const QString path = QString::fromStdString(folder.path("/hours.loadline"));
        {
            OutputFile file(path.toStdString(), OutputFile::Mode::InPlace, true);
            const auto writer = makeCaptureWriter(recorded.recording(), file);
            const auto frames = recorded.replay()({});
            while (const FramePtr frame = frames->next()) {
                writer->write(*frame);
            }
            writer->finish();
        }
        QProcess report;
        report.start(QCoreApplication::applicationDirPath() + "/loadline-cli", {"report", path, "--json"});
        QVERIFY(report.waitForFinished(timeout));
        const QJsonValue reported = QJsonDocument::fromJson(report.readAllStandardOutput())["findings"][0];

        StoredRecording stored = openStoredRecording(path, {});
        stored.size = [] { return std::uint64_t{1} << 30; }; // So the charts have only its summaries.
        FileFeed feed(stored);
        MainWindow window(feed);
        feed.start();
        QVERIFY(QSignalSpy(&feed, &Feed::stateChanged).wait(timeout));
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTest::keyClick(window.windowHandle(), Qt::Key_F4);
        QTRY_VERIFY_WITH_TIMEOUT(window.findChild<FindingCard*>(), timeout);
        const Finding& shown = window.findChild<FindingCard*>()->finding();
        QCOMPARE(shown.ranges.size(), 72U);
        QCOMPARE(reported["ranges"].toArray().size(), 72);
        QCOMPARE(toSeconds(shown.range.from), 4070.0);
        QCOMPARE(reported["from_s"].toDouble(), 4070.0);
        QCOMPARE(reported["share"].toDouble(), shown.share);
        QCOMPARE(reported["summary"].toString().toStdString(), shown.summary);
    }

    void theScopeFollowsTheSelection()
    {
        Analysing it(false);
        it.feed.tick(60);
        it.feed.hot = false;
        it.feed.tick(20);
        it.press(Qt::Key_F4);
        QTRY_VERIFY_WITH_TIMEOUT(it.card(), timeout);
        it.axis.select(TimeRange{65s, 80s});
        it.awaitSelection("15 s");
        QTRY_COMPARE_WITH_TIMEOUT(it.label("findingsVerdict"), "Nothing stands out.", timeout);
        QCOMPARE(it.scope.currentText(), "Selection");

        const auto* notes = it.findings.findChild<QLabel*>("notes");
        QVERIFY(!notes->isVisible());
        QTest::mouseClick(it.findings.findChild<QWidget*>("unfoldNotes"), Qt::LeftButton);
        QVERIFY2(notes->isVisible() && notes->text().contains("memory-growth"), qPrintable(notes->text()));

        it.axis.select(TimeRange{10s, 12s});
        QTRY_VERIFY_WITH_TIMEOUT(it.label("findingsVerdict").startsWith("Too short"), timeout);
        it.axis.select(std::nullopt);
        QTRY_VERIFY_WITH_TIMEOUT(it.card(), timeout);
        QCOMPARE(it.scope.currentText(), "Whole recording");
    }

    void evidenceOnAHiddenTrackIsBroughtOutAndIntoView()
    {
        Analysing it(true);
        it.feed.tick(300);
        QTRY_VERIFY_WITH_TIMEOUT(it.axis.snapshot() && it.axis.newest() == 300s, timeout);
        TrackStack& tracks = it.timeline.tracks();
        std::vector<SeriesId> series;
        QStringList keys;
        for (const auto& [id, info] : it.axis.snapshot()->directory()->series()) {
            if (info.metric->id == "process.memory.rss" || info.metric->id == "network.rx") {
                series.push_back(id);
                keys << QString::fromStdString(std::string(info.metric->track->id));
                tracks.model().hideTrack(keys.back());
                QVERIFY(tracks.find(keys.back()) == nullptr);
            }
        }
        it.window.session().reveal({20s, 50s}, series);
        QTRY_VERIFY_WITH_TIMEOUT(tracks.find(keys.at(0)) && tracks.find(keys.at(1)), timeout);
        QVERIFY((it.axis.scale().visible == TimeRange{20s, 80s}));
        QVERIFY(!tracks.find(keys.at(0))->shown().visibleRegion().isEmpty());
    }

    void analysesOffTheGuiThreadOnlyWhileShownAndDropsStaleAnswers()
    {
        ScriptedHistory history;
        history.tick(10);
        Refresher::Question question{history.snapshot(), {0s, 1s}};
        QSemaphore begun;
        QSemaphore mayEnd;
        QList<Nanoseconds> answers;
        int asked = 0;
        QWidget page;
        Refresher refresher(
            page,
            [&] {
                ++asked;
                return question;
            },
            [&](const Refresher::Question& posed, const std::stop_token&) -> Refresher::Delivery {
                begun.release();
                const bool apart = QThread::currentThread() != thread() && mayEnd.tryAcquire(1, timeout);
                return [&answers, end = apart ? posed.range.to : 0ns] { answers << end; };
            });
        refresher.update();
        QCOMPARE(asked, 0);
        page.show();
        QTRY_COMPARE_WITH_TIMEOUT(begun.available(), 1, timeout);
        question.range.to = 2s;
        refresher.update();
        mayEnd.release(2);
        QTRY_VERIFY_WITH_TIMEOUT(!answers.isEmpty(), timeout);
        QVERIFY(answers == QList<Nanoseconds>{2s});
    }

    void aPhaseIsSelectedByAClickAndStaysCurrentAsTheTableGrows()
    {
        Analysing it(true);
        const QAbstractItemModelTester tester(it.table.model());
        it.feed.tick(5);
        it.press(Qt::Key_F4, Qt::ShiftModifier);
        QTRY_VERIFY_WITH_TIMEOUT(it.label("phasesHint").contains("checkpoint"), timeout);
        it.feed.tick(5, "load");
        it.feed.tick(20, "solve");
        it.feed.tick(7);
        QTRY_COMPARE_WITH_TIMEOUT(it.table.model()->rowCount(), 3, timeout);
        it.clickPhase(1);
        QVERIFY((it.axis.selection() == TimeRange{10s, 30s}));
        it.awaitSelection("20 s");
        QVERIFY(it.phases.isVisible());

        it.feed.tick(3, "save");
        it.feed.tick(1);
        QTRY_COMPARE_WITH_TIMEOUT(it.table.model()->rowCount(), 4, timeout);
        QCOMPARE(it.table.currentPhase(), 1);
        clickButton(it.phases, "Copy");
        const QStringList lines = QApplication::clipboard()->text().split(u'\n');
        QCOMPARE(lines.at(0).simplified(), "Phase Duration Peak memory Mean CPU");
        QVERIFY2(lines.at(2).simplified().startsWith("load → solve 20 s 1"), qPrintable(lines.at(2)));
        QVERIFY(QApplication::clipboard()->text().section("Not measured", 1).contains("Mean GPU"));
    }

    void theLongestOfThousandsOfPhasesIsFoundBySorting()
    {
        Analysing it(false);
        for (int step = 0; step < 2000; ++step) {
            it.feed.tick(step == 1500 ? 9 : 1, "step");
        }
        it.press(Qt::Key_F4, Qt::ShiftModifier);
        QTRY_COMPARE_WITH_TIMEOUT(it.table.model()->rowCount(), 2000, timeout);
        for (int click = 0; click < 2; ++click) {
            QTest::mouseClick(it.table.horizontalHeader()->viewport(), Qt::LeftButton, {}, {25, 8});
        }
        it.clickPhase(0);
        QVERIFY((it.axis.selection() == TimeRange{1500s, 1509s}));
        QTRY_VERIFY_WITH_TIMEOUT(it.axis.scale().visible.length() < 1min, timeout);
        QVERIFY(it.axis.scale().visible.contains(1500s) && it.axis.scale().visible.contains(1509s));
    }

    void aGapInAColumnGivesItsReason()
    {
        std::vector<Reading> figures(phaseFigures().size(), Gap{GapReason::Denied, "no access", {}});
        std::vector<Phase> phases{{"a", {0s, 1s}, figures}, {"b", {1s, 2s}, figures}};
        phases[1].figures[0] = 1;
        PhaseModel model;
        model.setPhases(phases);
        QCOMPARE(model.columnCount(), 1);
        QCOMPARE(model.index(0, 0).data().toString(), "denied");
        QVERIFY(model.index(0, 0).data(Qt::ToolTipRole).toString().contains("no access"));
    }

    void everyTabIsInSightInASmallWindow()
    {
        const Analysing it(true);
        it.press(Qt::Key_F4);
        auto* tabs = it.window.findChild<SidePane*>()->findChild<QTabBar*>();
        QTRY_VERIFY_WITH_TIMEOUT(tabs->rect().contains(tabs->tabRect(tabs->count() - 1)), timeout);
        for (int tab = 0; tab < tabs->count(); ++tab) {
            QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
            QCOMPARE(tabs->currentIndex(), tab);
        }
        QCOMPARE(it.window.width(), 1024);
    }
};

LOADLINE_REGISTER_TEST(FindingsViewTest)
#include "findings_view_test.moc"
