#include "core/history/history.h"
#include "tests/gui/day_feed.h"
#include "tests/gui/registry.h"
#include "tests/gui/shown_timeline.h"
#include "tests/gui/timeout.h"
#include "tests/support/made_up_build.h"
#include "ui/models/processes/process_history.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/theme/clock_time.h"
#include "ui/timeline/axis/marker_lane.h"
#include "ui/timeline/axis/ruler.h"
#include "ui/timeline/chart/pool.h"
#include "ui/timeline/chart/trace.h"
#include "ui/timeline/summary/overview.h"

#include <QComboBox>
#include <QSplitter>
#include <QTextDocumentFragment>
#include <QToolButton>
#include <QToolTip>

#include <ctime>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

constexpr auto day = DayFeed::length;

/// A live window on a day's recording, worked through its QWindow as a user would.
struct Day {
    DayFeed feed{true};
    MainWindow window{feed};
    TimelineView& view = *window.findChild<TimelineView*>();
    const TimeAxis& axis = view.axis();
    const Ruler& ruler = *view.findChild<Ruler*>();
    const Overview& overview = view.overview();

    Day()
    {
        window.findChild<QAction*>("inspector")->blockSignals(true); // It would open, and move the plots.
        feed.start();
        window.resize(1024, 640);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTRY_VERIFY_WITH_TIMEOUT(axis.snapshot() && visible().to == day && chart().isVisible(), timeout);
        view.setFocus();
    }

    TimeRange visible() const { return axis.scale().visible; }
    TrackChart& chart() const { return *view.findChild<TrackChart*>(); }
    int xOf(Nanoseconds time) const { return axis.left() + qRound(axis.scale().columnOf(time)); }
    QPoint on(const QWidget& widget, int x) const { return widget.mapTo(&window, QPoint(x, widget.height() / 2)); }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(window.windowHandle(), key, modifiers);
    }
    void click(const QWidget& widget, int x) const
    {
        QTest::mouseClick(window.windowHandle(), Qt::LeftButton, {}, on(widget, x));
    }
    void drag(const QWidget& widget, int from, int to) const
    {
        QTest::mousePress(window.windowHandle(), Qt::LeftButton, {}, on(widget, from));
        QTest::mouseMove(window.windowHandle(), on(widget, to));
        QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, {}, on(widget, to));
    }
    void pointAway() const { QTest::mouseMove(window.windowHandle(), on(ruler, 5)); }
    void mark(Nanoseconds time, const char* text, Event::Kind kind = Event::Kind::Marker)
    {
        emit feed.frameArrived(
            std::make_shared<const Frame>(Frame{.time = time, .events = {{.kind = kind, .time = time, .text = text}}}));
    }
};

/// 400 steps of a build, one a tick.
class BuildSource final : public FrameSource {
public:
    const Recording& recording() const override { return recording_; }
    FramePtr next() override { return next_ < frames_.size() ? std::make_shared<Frame>(frames_[next_++]) : nullptr; }
    double progress() const override { return 0; }

private:
    Recording recording_;
    std::vector<Frame> frames_ = madeUpBuild(400, 1, [](int step) { return 1000 + step; });
    std::size_t next_ = 0;
};

QString toolTipAt(QWidget& widget, int x)
{
    QHelpEvent help(QEvent::ToolTip, {x, 5}, widget.mapToGlobal(QPoint(x, 5)));
    QCoreApplication::sendEvent(&widget, &help);
    return QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText();
}

void setZone(const QByteArray& zone)
{
    zone.isNull() ? qunsetenv("TZ") : qputenv("TZ", zone);
    tzset();
}

} // namespace

class NavigationTest : public QObject {
    Q_OBJECT

    const QByteArray zone_ = qgetenv("TZ");

private slots:
    void cleanup()
    {
        QToolTip::hideText();
        Configuration().remove({});
        setZone(zone_);
    }

    void theOverviewPlacesMovesAndResizesTheView()
    {
        Day d;
        const Nanoseconds pixel = day / (d.axis.scale().width - 1) + 1s;
        const auto near = [pixel](Nanoseconds a, Nanoseconds b) { return std::chrono::abs(a - b) <= 2 * pixel; };
        const int left = d.overview.windowRect().left() - 2;
        d.drag(d.overview, left, left - (d.overview.xOf(day) - d.overview.xOf(21h)));
        QTRY_VERIFY_WITH_TIMEOUT(near(d.visible().length(), 3h), timeout);
        QVERIFY(d.axis.live());

        d.click(d.overview, d.overview.xOf(6h));
        QTRY_VERIFY_WITH_TIMEOUT(near(d.visible().from, 270min) && !d.axis.live(), timeout);
        d.drag(d.overview, d.overview.xOf(6h), d.overview.xOf(10h));
        QTRY_VERIFY_WITH_TIMEOUT(near(d.visible().from, 510min), timeout);
        const Nanoseconds from = d.visible().from;
        d.drag(d.overview, d.overview.windowRect().right(), d.overview.xOf(18h));
        QTRY_VERIFY_WITH_TIMEOUT(near(d.visible().to, 18h), timeout);
        QCOMPARE(d.visible().from, from);

        const int before = d.overview.windowRect().right();
        d.feed.deliver(2 * day);
        QTRY_VERIFY_WITH_TIMEOUT(d.overview.windowRect().right() < before, timeout);
        auto* back = d.view.findChild<QToolButton*>("liveButton");
        QVERIFY(back->isVisible());
        d.click(*back, back->width() / 2);
        QTRY_VERIFY_WITH_TIMEOUT(d.axis.live() && d.visible().to == 2 * day, timeout);
        QVERIFY(!back->isVisible());
    }

    void sparklinesKeepSpikesAndGapsAsTheyGrow()
    {
        ScriptedHistory history;
        const Subject job{.process = history.addProcess(7, "job")};
        history.hold("cpu.utilization", {}, 5);
        history.hold("tree.cpu", job, 200);
        history.hold("gpu.utilization", {"B"}, 20);
        Sparklines sparklines;
        for (int second = 1; second <= 1000; ++second) {
            history.hold("gpu.utilization", {"A"}, 60);
            history.hold("process.memory.rss", job, second == 701 ? 9000 : 1000);
            history.hold("memory.used", {}, second == 301 ? 50'000 : 20'000);
            history.hold("tree.cpu", job, second > 800 && second < 900 ? Reading(Gap{GapReason::Late, {}, {}}) : 200);
            history.tick();
            sparklines.update(*history.snapshot(), 100);
        }
        const auto valueAt = [&](std::size_t layer, Nanoseconds time) {
            return sparklines.layers().at(layer).cells.at(
                static_cast<std::size_t>(time / sparklines.rangeOf(1).length()));
        };
        QCOMPARE(sparklines.layers().size(), 4U);
        QCOMPARE(valueAt(0, 990s).value_or(0) / sparklines.layers()[0].ceiling(), 0.4);
        QCOMPARE(valueAt(1, 100s).value_or(0), 200.0);
        QVERIFY(!valueAt(1, 850s));
        QCOMPARE(valueAt(2, 700'500ms).value_or(0), 9000.0);
        QCOMPARE(valueAt(3, 300'500ms).value_or(0), 50'000.0); // No watched process made this one.
    }

    void aClickPinsTheInstantUntilItIsCleared()
    {
        Day d;
        const int x = d.xOf(day - 20'500ms);
        const auto* line = d.view.findChild<QWidget*>("pinLine");
        const auto pinAndThen = [&](const auto& clear) {
            d.click(d.chart(), x);
            d.pointAway();
            QTRY_VERIFY_WITH_TIMEOUT(!d.axis.live(), timeout);
            QVERIFY(line->isVisible() && line->x() == x);
            QCOMPARE(d.xOf(d.axis.instant()), x);
            QVERIFY2(d.ruler.pinLabel().startsWith("Pinned 23:59:39."), qPrintable(d.ruler.pinLabel()));
            clear();
            QTRY_VERIFY_WITH_TIMEOUT(d.axis.live() && !line->isVisible() && d.ruler.pinLabel().isEmpty(), timeout);
        };
        pinAndThen([&] { d.press(Qt::Key_Escape); });
        pinAndThen([&] { d.press(Qt::Key_L, Qt::ControlModifier); });
        pinAndThen([&] { d.click(d.chart(), x + 2); });

        d.click(d.chart(), x);
        d.press(Qt::Key_Home);
        QTRY_VERIFY_WITH_TIMEOUT(d.ruler.pinLabel().endsWith(u'→') && !line->isVisible(), timeout);
        d.press(Qt::Key_Escape);
        QVERIFY(!d.axis.pinned() && d.window.findChild<QAction*>("pause")->isChecked());
    }

    void keysMoveThePinAndSelect()
    {
        const Day d;
        d.pointAway();
        const Nanoseconds step = d.axis.tickStep() / 10;
        d.press(Qt::Key_P);
        QVERIFY(d.axis.pinned() == day);
        d.press(Qt::Key_Left, Qt::ControlModifier);
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Left, Qt::Key_Left, Qt::Key_Right}) {
            d.press(key, Qt::ControlModifier | Qt::ShiftModifier);
        }
        QVERIFY((d.axis.selection() == TimeRange{day - 3 * step, day - step}));
        QVERIFY(d.axis.instant() == day - 3 * step);
        d.press(Qt::Key_Escape);
        QVERIFY(!d.axis.selection() && !d.axis.pinned());
    }

    void markersAreJumpedToAndBoundPhases()
    {
        Day d;
        d.mark(day + 10s, "warm-up");
        d.mark(day + 200s, "epoch 1");
        d.mark(day + 230s, "epoch 2");
        d.feed.deliver(day + 240s);
        const auto& lane = *d.view.findChild<MarkerLane*>();
        QTRY_VERIFY_WITH_TIMEOUT(lane.isVisible() && d.visible().to == day + 240s, timeout);
        QCoreApplication::processEvents();
        QCOMPARE(lane.labels().size(), 2U);
        QCOMPARE(lane.labels().front().text, "epoch 1");

        QTest::mouseDClick(d.window.windowHandle(), Qt::LeftButton, {}, d.on(d.ruler, d.xOf(day + 220s)));
        QVERIFY((d.axis.selection() == TimeRange{day + 200s, day + 230s}) && !d.axis.pinned());
        d.click(lane, lane.labels().back().box.center().x());
        QVERIFY(d.axis.pinned() == day + 230s);
        d.press(Qt::Key_BracketLeft);
        d.press(Qt::Key_Left, Qt::AltModifier);
        d.press(Qt::Key_BracketLeft);
        QVERIFY(d.axis.pinned() == day + 10s);
        QTRY_VERIFY_WITH_TIMEOUT(d.visible().contains(day + 10s), timeout);
        d.press(Qt::Key_R);
        QVERIFY((d.axis.selection() == TimeRange{day + 10s, day + 200s}));
        d.press(Qt::Key_BracketRight);
        QTRY_VERIFY_WITH_TIMEOUT(d.axis.pinned() == day + 200s && d.visible().contains(day + 200s), timeout);
    }

    void anAlertIsShownAndJumpedToButBoundsNoPhase()
    {
        Day d;
        d.mark(day + 190s, "epoch 1");
        d.mark(day + 210s, "GPU idle", Event::Kind::Alert);
        d.mark(day + 230s, "epoch 2");
        d.feed.deliver(day + 240s);
        const auto& lane = *d.view.findChild<MarkerLane*>();
        QTRY_VERIFY_WITH_TIMEOUT(lane.isVisible() && d.visible().to == day + 240s, timeout);
        QCoreApplication::processEvents();
        QCOMPARE(lane.labels().size(), 3U);
        QVERIFY(lane.labels()[1].alert && !lane.labels()[0].alert);

        QTest::mouseDClick(d.window.windowHandle(), Qt::LeftButton, {}, d.on(d.ruler, d.xOf(day + 220s)));
        QVERIFY((d.axis.selection() == TimeRange{day + 190s, day + 230s}));
        d.click(lane, lane.labels().back().box.center().x());
        d.press(Qt::Key_BracketLeft);
        QVERIFY(d.axis.pinned() == day + 210s);
    }

    void forgottenProcessesReturnToTheRulerAndTheList()
    {
        BuildSource live;
        History history({}, {.exitedTasks = 20});
        while (const FramePtr frame = live.next()) {
            history.append(frame);
        }
        EventIndex events;
        ProcessHistory processes;
        events.update(*history.snapshot());
        processes.present(history.snapshot());
        QVERIFY(events.starts().size() <= 20);

        BuildSource spool;
        history.setDetail(readDetail(spool, history.missingDetail({10s, 30s}, 1000).value()));
        events.invalidate();
        events.update(*history.snapshot());
        processes.present(history.snapshot());
        QCOMPARE(within(events.starts(), {15s, 25s}).size(), 40U);
        for (int step = 60; step < 100; ++step) {
            QVERIFY(processes.at({step + 1000, 0ms}, ProcessColumn::Memory, (step + 1) * 250ms) ==
                    Reading(1000 + step));
        }
    }

    void othersAreALowerBoundUntilForgottenProcessesReturn()
    {
        BuildSource live;
        History history({}, {.exitedTasks = 20});
        while (const FramePtr frame = live.next()) {
            history.append(frame);
        }
        const auto othersAt20s = [&] {
            const SnapshotPtr snapshot = history.snapshot();
            Pool pool;
            for (const auto& [id, series] : snapshot->directory()->series()) {
                pool.series.push_back(&series);
            }
            return pooledRow(pool, *snapshot, 20s, 1e9).value;
        };
        QVERIFY(othersAt20s().startsWith(u'≥'));

        BuildSource spool;
        history.setDetail(readDetail(spool, history.missingDetail({10s, 30s}, 1000).value()));
        QCOMPARE(othersAt20s(), "3.82 MiB"); // Make's 4,000,000 bytes, and 1,079 of step 79.
    }

    void aProcessThatLivedWithinAColumnIsDrawnAsASpike()
    {
        BuildSource source;
        History history({});
        while (const FramePtr frame = source.next()) {
            history.append(frame);
        }
        const SeriesId ofStep200 = 201;
        const Trace trace = traceOf(*history.snapshot(), ofStep200, {{0s, 100s}, 50});
        QCOMPARE(trace.bands.size(), 1U);
        QVERIFY(trace.bands[0].columns.from == 25 && trace.bands[0].columns.to == 26);
        QVERIFY(trace.bands[0].minimum == 0 && trace.bands[0].maximum == 1200);
        QVERIFY(traceOf(*history.snapshot(), ofStep200, {{49s, 51s}, 50}).bands.empty());
    }

    void crowdedMarkersMergeAndAllAreCounted()
    {
        constexpr int count = 100'000;
        Timeline timeline;
        timeline.history.hold("cpu.utilization", {}, 5);
        for (int second = 0; second < 20; ++second) {
            for (int i = 0; i < count / 20; ++i) {
                timeline.history.next.events.push_back(
                    {.kind = Event::Kind::Marker, .time = second * 1s + i * 200us, .text = "<b>step</b>"});
            }
            timeline.tick();
        }
        auto& lane = *timeline.view.findChild<MarkerLane*>();
        int counted = 0;
        int free = 0;
        for (const MarkerLane::Label& label : lane.labels()) {
            QVERIFY(label.box.left() >= free && label.box.right() < lane.width());
            free = label.box.right() + 1;
            const auto held = static_cast<int>(label.times.length() / 200us) + 1;
            QVERIFY2(label.text.endsWith(QString(" +%1").arg(held - 1)) || label.text == QString("×%1").arg(held) ||
                         label.text == QString("×%1k").arg(held / 1000),
                     qPrintable(label.text));
            counted += held;
        }
        QCOMPARE(counted, count);
        const QString tip = toolTipAt(lane, lane.labels().front().box.center().x());
        QVERIFY2(tip.contains("<b>step</b>") && tip.endsWith(" more"), qPrintable(tip));
    }

    void theRulerShowsStartsAndExitsOfWatchedProcesses()
    {
        Timeline timeline;
        const TaskId worker = timeline.history.addProcess(41, "<i>worker");
        const TaskId stranger = timeline.history.addProcess(42, "stranger", false);
        timeline.tick(5);
        timeline.history.next.events.push_back({Event::Kind::Start, 5s, worker});
        timeline.tick(4);
        timeline.history.exit(stranger);
        timeline.tick(4);
        timeline.history.exit(worker);
        timeline.tick(7);
        auto& ruler = *timeline.view.findChild<Ruler*>();
        const QImage image = ruler.grab().toImage();
        const auto marked = [&](Nanoseconds time) {
            return image.pixel(timeline.xOf(time) + 1, image.height() - 3) != image.pixel(1, image.height() - 3);
        };
        QVERIFY(marked(5s) && !marked(9s) && marked(13s));
        QVERIFY(toolTipAt(ruler, timeline.xOf(5s)).endsWith("<i>worker (41) started"));
        QVERIFY(toolTipAt(ruler, timeline.xOf(13s)).endsWith("<i>worker (41) exited"));
    }

    void clockTicksAreRoundInTheLocalZone()
    {
        setZone("NPT-5:45");
        const Day d;
        d.press(Qt::Key_K, Qt::ControlModifier);
        d.press(Qt::Key_0);
        QTRY_VERIFY_WITH_TIMEOUT(d.visible().length() == day, timeout);
        QVERIFY(std::ranges::count(d.axis.ticks(), 18h + 15min) == 1);
        QCOMPARE(d.ruler.tickLabel(18h + 15min), QLocale().toString(QDate(1970, 1, 2), "ddd d MMM"));
        QCOMPARE(d.ruler.tickLabel(6h + 15min), "12:00");
        QVERIFY((clockTicks({}, {0h, 2h}, 1h) == std::vector<Nanoseconds>{75min, 15min}));

        // Summer time begins on 29 March 2026, so six o'clock comes five hours after midnight.
        setZone("CET-1CEST,M3.5.0,M10.5.0/3");
        const WallTime midnight = std::chrono::sys_days{std::chrono::March / 29 / 2026} - 1h;
        QVERIFY((clockTicks(midnight, {0h, 12h}, 6h) == std::vector<Nanoseconds>{11h, 5h, 0h}));
    }

    void theSpanAndClockTimeAreKeptUnlessDamaged()
    {
        {
            const Day first;
            first.press(Qt::Key_K, Qt::ControlModifier);
            QTest::keyClick(first.window.findChild<QComboBox*>("span"), Qt::Key_Down);
        }
        {
            const Day second;
            QVERIFY(second.axis.clockTime() && second.visible().length() == 2min);
        }
        for (const char* key : {"timeline/clockTime", "timeline/spanNanoseconds", "timeline/threadsShare"}) {
            Configuration().setValue(key, "-7");
        }
        const Day third;
        QVERIFY(!third.axis.clockTime() && third.visible().length() == 1min);
    }

    void theThreadsKeepTheHeightTheyWereGiven()
    {
        const auto fill = [](Timeline& timeline) {
            const TaskId job = timeline.history.addProcess(7, "job");
            for (Pid tid = 100; tid < 160; ++tid) {
                const std::string name(static_cast<std::size_t>(tid - 99), 'x');
                timeline.history.hold("thread.cpu", {{}, job, timeline.history.addThread(job, tid, name)}, 50);
            }
            timeline.addGpu(0, 50);
            timeline.history.hold("cpu.utilization", {}, 5);
            timeline.tick(3);
            return timeline.view.findChild<QSplitter*>();
        };
        Timeline first;
        const QSplitter* splitter = fill(first);
        const int before = splitter->sizes().back();
        QWidget* handle = splitter->handle(1);
        const QPoint grip = handle->mapTo(&first.view, handle->rect().center());
        QTest::mousePress(first.view.windowHandle(), Qt::LeftButton, {}, grip);
        QTest::mouseMove(first.view.windowHandle(), grip - QPoint(0, 120));
        QTest::mouseRelease(first.view.windowHandle(), Qt::LeftButton, {}, grip - QPoint(0, 120));
        QVERIFY(splitter->sizes().back() > before + 100);
        QTRY_VERIFY_WITH_TIMEOUT(Configuration().value("timeline/threadsShare").isValid(), timeout);

        Timeline second;
        const QSplitter* restored = fill(second);
        QTRY_VERIFY_WITH_TIMEOUT(std::abs(restored->sizes().back() - splitter->sizes().back()) <= 2, timeout);
    }
};

LOADLINE_REGISTER_TEST(NavigationTest)
#include "navigation_test.moc"
