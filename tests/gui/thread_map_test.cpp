#include "tests/gui/registry.h"
#include "tests/gui/shown_timeline.h"
#include "ui/models/threads/thread_model.h"
#include "ui/settings/configuration.h"
#include "ui/theme/theme.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/threads/heat_painting.h"
#include "ui/timeline/threads/thread_delegate.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/threads/thread_table.h"

#include <QApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScopeGuard>
#include <QToolButton>
#include <QToolTip>

#include <thread>

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// Counts the queries for a span of time that the GUI thread makes.
struct CountingSnapshot final : Snapshot {
    SnapshotPtr inner;
    mutable int queries = 0;
    std::thread::id counted = std::this_thread::get_id();

    const Recording& recording() const override { return inner->recording(); }
    const std::shared_ptr<const Directory>& directory() const override { return inner->directory(); }
    TimeRange extent() const override { return inner->extent(); }
    std::optional<TimeRange> lifetime(SeriesId series) const override { return inner->lifetime(series); }
    std::optional<Point> last(SeriesId series) const override { return inner->last(series); }
    std::optional<Point> at(SeriesId series, Nanoseconds time) const override { return inner->at(series, time); }
    Summary statistics(SeriesId series, TimeRange range) const override { return inner->statistics(series, range); }
    std::vector<Event> events(TimeRange range) const override { return inner->events(range); }
    std::vector<Summary> summaries(SeriesId series, TimeRange range, int columns) const override
    {
        if (std::this_thread::get_id() == counted) {
            ++queries;
        }
        return inner->summaries(series, range, columns);
    }
};

struct Map : test::Timeline {
    ThreadPane& pane = *view.findChild<ThreadPane*>();
    ThreadTable& table = *pane.findChild<ThreadTable*>();
    QLineEdit& filter = *pane.findChild<QLineEdit*>();
    std::set<TaskId> pins;

    Map()
    {
        QObject::connect(&view.currentLane().threads(), &ThreadModel::pinsChanged, &pane,
                         [this](const auto& threads) { pins = threads; });
        view.activateWindow();
        leave();
    }

    Subject add(TaskId process, Pid tid, std::string name, double cpu)
    {
        Subject thread{.process = process, .thread = history.addThread(process, tid, std::move(name))};
        set(thread, cpu);
        history.hold("thread.cpu.time", thread, cpu);
        return thread;
    }
    void set(Subject thread, const Reading& cpu, double wait = 0, double disk = 0)
    {
        history.hold("thread.cpu", thread, cpu);
        history.hold("thread.wait", thread, wait);
        thread.part = "disk";
        history.hold("thread.state", thread, disk);
    }
    /// "python", with a main thread and four loaders, the last of which is returned.
    Subject addJob(Pid pid = 100)
    {
        const TaskId job = history.addProcess(pid, "python");
        Subject thread = add(job, pid, "main", 90);
        for (int number = 0; number < 4; ++number) {
            thread = add(job, pid + 1 + number, "loader-" + std::to_string(number), 4 - number);
        }
        return thread;
    }
    QModelIndex index(int row, int column = ThreadModel::NameColumn) const { return table.model()->index(row, column); }
    QStringList names() const
    {
        QStringList texts;
        for (int row = 0; row < table.model()->rowCount(); ++row) {
            texts << index(row).data().toString();
        }
        return texts;
    }
    QPoint inView(QPoint point) const { return table.viewport()->mapTo(&view, point); }
    QPoint placeOf(int row, Nanoseconds time) const
    {
        return inView({xOf(time), table.visualRect(index(row)).center().y()});
    }
    QColor colorAt(int row, Nanoseconds time, int down = 0)
    {
        return view.grab().toImage().pixelColor(placeOf(row, time) + QPoint(0, down));
    }
    void click(QPoint point) const { QTest::mouseClick(view.windowHandle(), Qt::LeftButton, {}, inView(point)); }
    void clickRow(int row) const { click(table.visualRect(index(row)).center()); }
    void clickHeading(int column) const
    {
        QTest::mouseClick(table.horizontalHeader()->viewport(), Qt::LeftButton, {},
                          {table.columnViewportPosition(column) + table.columnWidth(column) / 2, 10});
    }
    void leave() const { QTest::mouseMove(view.windowHandle(), {5, 5}); }
};

} // namespace

class ThreadMapTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { Configuration().remove("threads"); }

    void everyStateLooksDifferentInLightAndDark()
    {
        Map map;
        const Subject thread = map.add(map.history.addProcess(6, "job"), 6, "job", 100);
        map.tick(3);
        map.set(thread, 0, 100);
        map.tick(3);
        map.set(thread, 0, 0, 100);
        map.tick(3);
        map.set(thread, 0);
        map.tick(3);
        map.set(thread, Gap{GapReason::Denied, "no access", {}});
        map.tick(3);
        map.set(thread, 50, 50);
        map.tick(3);

        const auto restore = qScopeGuard([before = QApplication::palette()] { QApplication::setPalette(before); });
        for (const QColor& window : {QColor(0xefefef), QColor(0x202020)}) {
            QApplication::setPalette(QPalette(window));
            QCoreApplication::processEvents();
            const HeatColors colors = HeatColors::current();
            QCOMPARE(map.colorAt(0, -1s), Theme::current().background);
            QCOMPARE(map.colorAt(0, 2s), colors.running);
            QCOMPARE(map.colorAt(0, 5s), colors.waiting);
            const QList<QColor> stripes{map.colorAt(0, 8s), map.colorAt(0, 8s, 1), map.colorAt(0, 8s, 2)};
            QCOMPARE(stripes.count(colors.disk), 2);
            QCOMPARE(map.colorAt(0, 11s), colors.idle);
            QVERIFY(map.colorAt(0, 14s).red() > map.colorAt(0, 14s).blue());
            QCOMPARE(map.colorAt(0, 17s, 4), colors.running);
            QCOMPARE(map.colorAt(0, 17s, -4), colors.waiting);
        }
        QVERIFY(map.pane.findChild<HeatKey*>()->isVisible());
    }

    void theCountIsALowerBoundWhereThreadsWereForgotten()
    {
        Map map;
        const TaskId job{100, 0ms};
        History history({}, {.exitedTasks = 4});
        for (int second = 1; second <= 20; ++second) {
            const TaskId thread{100 + second, 0ms};
            const auto series = static_cast<SeriesId>(second);
            Frame frame{.time = second * 1s};
            frame.processes.push_back({.id = job, .name = "job", .watched = true});
            frame.threads.push_back({thread, job, "worker"});
            frame.series.push_back({series, &metric("thread.cpu"), {.process = job, .thread = thread}});
            frame.samples.push_back({series, 1s, 50.0});
            if (second > 1) {
                frame.events.push_back({Event::Kind::Exit, frame.time - 1ms, job, {thread.id - 1, 0ms}});
            }
            history.append(std::make_shared<const Frame>(std::move(frame)));
            map.present(history.snapshot(), {0s, second * 1s});
            const auto counts = [&] { return map.pane.findChild<TrackHeader*>()->subtitle(); };
            if (second == 4) {
                QTRY_COMPARE(counts(), "1, and 3 that exited");
            } else if (second == 20) {
                QTRY_VERIFY2(counts().startsWith("1, and ≥ "), qPrintable(counts()));
            }
        }
    }

    void theWorkerThatStallsShowsInItsClosedRow()
    {
        Map map;
        for (const Pid pid : {100, 200, 300}) {
            map.addJob(pid);
        }
        map.tick(10);
        const TaskId stalled{200, 200ms};
        for (Pid tid = 200; tid < 205; ++tid) {
            map.set({.process = stalled, .thread = {tid, std::chrono::milliseconds(tid)}}, 0, tid == 203 ? 100 : 0);
        }
        map.tick(10);
        QCOMPARE(map.names(), QStringList({"python", "python", "python"}));
        QTRY_COMPARE(map.colorAt(1, 15s), HeatColors::current().waiting);
        QTRY_COMPARE(map.colorAt(2, 15s), HeatColors::current().running);
        QCOMPARE(map.colorAt(1, 5s), HeatColors::current().running);

        map.clickHeading(ThreadModel::WaitColumn);
        QCOMPARE(map.index(0, ThreadModel::IdColumn).data(), "200");
        map.clickRow(0);
        map.clickRow(1);
        QCOMPARE(map.names().mid(0, 3), QStringList({"python", "loader-* ×4", "loader-2"}));
    }

    void rowsOpenAndCloseByKeys()
    {
        Map map;
        map.addJob();
        map.tick(2);
        map.clickRow(1);
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Right, Qt::Key_End}) {
            QTest::keyClick(&map.table, key);
        }
        QCOMPARE(map.table.currentIndex().data(), "loader-3");
        QTest::keyClick(&map.table, Qt::Key_Left);
        QTest::keyClick(&map.table, Qt::Key_Left);
        QCOMPARE(map.names(), QStringList({"python", "main", "loader-* ×4"}));
        QTest::keyClick(&map.table, Qt::Key_Left);
        QTest::keyClick(&map.table, Qt::Key_Space);
        QCOMPARE(map.names(), QStringList({"python"}));
    }

    void theFilterNarrowsTheRowsAndSaysWhenNoneAreLeft()
    {
        Map map;
        map.addJob(100);
        map.addJob(200);
        map.tick(2);
        QVERIFY(QTest::qWaitForWindowActive(&map.view));
        QTest::keyClick(map.view.windowHandle(), Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(map.filter.hasFocus());
        QTest::keyClicks(&map.filter, "200 LOADER-2");
        QCOMPARE(map.names(), QStringList({"python", "loader-2"}));
        QCOMPARE(map.index(1, ThreadModel::IdColumn).data(), "203");

        const auto* placeholder = map.pane.findChild<QLabel*>("threadPlaceholder");
        QTest::keyClicks(&map.filter, "<b>");
        QVERIFY(placeholder->isVisible());
        QCOMPARE(placeholder->text(), "No thread matches “200 LOADER-2<b>”.");
        QTest::keyClick(&map.filter, Qt::Key_Escape);
        QVERIFY(!placeholder->isVisible());
        QCOMPARE(map.names().size(), 6);
    }

    void foldingAndOrderPersistAndDamageFallsBack()
    {
        const auto shownAtStart = [](const std::function<void(Map&)>& use) {
            Map map;
            map.addJob();
            map.tick(2);
            QStringList names = map.names();
            use(map);
            return names;
        };
        const QStringList usual = shownAtStart([](Map& map) {
            for (QToolButton* button : map.pane.findChildren<QToolButton*>()) {
                if (button->text() == "Fold pools") {
                    QTest::mouseClick(button, Qt::LeftButton);
                }
            }
            map.clickHeading(ThreadModel::NameColumn);
        });
        QCOMPARE(shownAtStart([](Map& /*map*/) {}),
                 QStringList({"python", "loader-0", "loader-1", "loader-2", "loader-3", "main"}));
        Configuration().setValue("threads/sortBy", 99);
        Configuration().setValue("threads/foldPools", QPoint(1, 2));
        QCOMPARE(shownAtStart([](Map& /*map*/) {}), usual);
    }

    void aThreadIsPinnedByItsPinAKeyOrTheMenu()
    {
        Map map;
        map.addJob();
        map.tick(2);
        const std::set<TaskId> main{{100, 100ms}};
        map.click(ThreadDelegate::pinRect(map.table.visualRect(map.index(1))).center());
        QCOMPARE(map.pins, main);
        QTRY_VERIFY(map.titles().contains("Pinned threads"));
        QTest::keyClick(&map.table, Qt::Key_P);
        QVERIFY(map.pins.empty());

        QContextMenuEvent menuKey(QContextMenuEvent::Keyboard, {1, 1}, {1, 1});
        QApplication::sendEvent(&map.table, &menuKey);
        auto* menu = map.table.findChild<QMenu*>();
        QVERIFY(menu != nullptr);
        QTest::keyClick(menu, Qt::Key_Down);
        QTest::keyClick(menu, Qt::Key_Return);
        QCOMPARE(map.pins, main);
    }

    void valuesAndDetailsFollowTheCursor()
    {
        Map map;
        const Subject thread = map.add(map.history.addProcess(6, "job"), 6, "job", 25);
        map.history.hold("thread.cpu.last", thread, 13);
        map.history.hold("thread.faults.major", thread, 70);
        map.tick(10);
        map.set(thread, 75);
        map.history.hold("thread.cpu.last", thread, 2);
        map.tick(10);
        QCOMPARE(map.index(0, ThreadModel::CpuColumn).data(), "75.0");
        QTest::mouseMove(map.view.windowHandle(), map.placeOf(0, 5s));
        QCOMPARE(map.index(0, ThreadModel::CpuColumn).data(), "25.0");

        map.table.selectRow(0);
        QTest::keyClick(&map.table, Qt::Key_I);
        QVERIFY2(QToolTip::text().contains("Last CPU: 13"), qPrintable(QToolTip::text()));
        QVERIFY(QToolTip::text().contains(QRegularExpression("Faults: 70.* major")));
        QToolTip::hideText();
    }

    void rowsKeepTheirPlacesUnderThePointer()
    {
        Map map;
        const TaskId job = map.addJob().process;
        map.tick(2);
        const QPoint place = map.placeOf(1, 1s);
        QTest::mouseMove(map.view.windowHandle(), place);
        map.add(job, 150, "newcomer", 99);
        map.tick(2);
        QCOMPARE(map.names(), QStringList({"python", "main", "loader-* ×4"}));
        QCOMPARE(map.placeOf(1, 1s).y(), place.y());
        map.leave();
        QCOMPARE(map.names(), QStringList({"python", "newcomer", "main", "loader-* ×4"}));
    }

    void ofFiveThousandThreadsOnlyThoseInSightAreRead()
    {
        Configuration().setValue("threads/foldPools", false);
        Map map;
        const TaskId job = map.history.addProcess(100, "job");
        for (Pid tid = 100; tid < 5100; ++tid) {
            map.add(job, tid, "omp-" + std::to_string(tid), 100);
        }
        map.history.tick(2);
        const auto snapshot = std::make_shared<CountingSnapshot>();
        snapshot->inner = map.history.snapshot();
        map.present(snapshot, {0s, 2s});
        QTRY_COMPARE(map.colorAt(0, 1s), HeatColors::current().running);
        QCOMPARE(map.table.model()->rowCount(), 5001);

        snapshot->queries = 0;
        map.table.scrollToBottom();
        QCOMPARE(map.colorAt(5000, 1s), HeatColors::current().running);
        const int inSight = map.table.viewport()->height() / map.table.rowHeight(0) + 2;
        QVERIFY(snapshot->queries > 0 && snapshot->queries <= 3 * inSight);

        snapshot->queries = 0;
        QTest::mouseMove(map.view.windowHandle(), map.placeOf(5000, 500ms));
        map.table.grab();
        QCOMPARE(snapshot->queries, 0);
    }

    void thePaneCanGoFromUnderThePointer()
    {
        test::ScriptedHistory history;
        history.addThread(history.addProcess(6, "job"), 6, "job");
        history.tick(2);
        TimeAxis axis;
        ProcessColors colors;
        ThreadModel threads;
        QWidget window;
        window.resize(800, 200);
        auto pane = std::make_unique<ThreadPane>(threads, axis, colors, &window);
        pane->resize(window.size());
        window.show();
        axis.place(400, 380);
        axis.present(history.snapshot(), {0s, 2s}, true, history.snapshot()->extent());
        QCoreApplication::processEvents();
        QTest::mouseMove(window.windowHandle(), {500, 100});
        QVERIFY(axis.cursorX());
        pane.reset();
        QVERIFY(!axis.cursorX());
    }

    void aPictureHasTheRowsAsVectors()
    {
        Map map;
        map.addJob();
        map.tick(5);
        const QByteArray svg = map.view.picture(PictureFormat::Svg);
        QVERIFY(svg.contains("loader-"));
        QVERIFY(svg.contains("waiting for a core"));
        QVERIFY(svg.count(HeatColors::current().running.name().toUtf8()) > 1);
        QVERIFY(!svg.contains("<image"));
    }
};

LOADLINE_REGISTER_TEST(ThreadMapTest)
#include "thread_map_test.moc"
