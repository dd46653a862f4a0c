#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/gui/spike_feed.h"
#include "tests/gui/timeout.h"
#include "ui/dialogs/export/export_dialog.h"
#include "ui/pages/selection/inspector.h"
#include "ui/pages/sources/sources_page.h"
#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/shell/panes.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/timeline/axis/ruler.h"
#include "ui/timeline/timeline_view.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTabBar>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

SpikeFeed& madeLive(SpikeFeed& feed, bool live)
{
    feed.live = live;
    return feed;
}

/// The window on a SpikeFeed, with all of it in view.
struct Inspection {
    SpikeFeed feed;
    MainWindow window;
    TimelineView& timeline = *window.findChild<TimelineView*>();
    TimeAxis& axis = timeline.axis();
    Inspector& inspector = *window.findChild<Inspector*>();
    QTreeView& view = *inspector.findChild<QTreeView*>();
    const QLabel& status = *inspector.findChild<QLabel*>("inspectorStatus");

    explicit Inspection(bool live = false) : window(madeLive(feed, live))
    {
        feed.start();
        window.resize(1024, 640);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        press(Qt::Key_0, Qt::ControlModifier);
        QTRY_VERIFY_WITH_TIMEOUT((axis.scale().visible == TimeRange{0s, SpikeFeed::length}), timeout);
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(window.windowHandle(), key, modifiers);
    }
    QPoint onRuler(Nanoseconds time) const
    {
        const Ruler& ruler = *timeline.findChild<Ruler*>();
        return ruler.mapTo(&window, QPoint(axis.left() + qRound(axis.scale().columnOf(time)), ruler.height() / 2));
    }
    /// For a test that needs its edges exact, which no pixel is.
    void select(TimeRange range) const
    {
        axis.select(range);
        QTRY_VERIFY_WITH_TIMEOUT(exact(), timeout);
    }
    bool exact() const { return inspector.copy->isEnabled() && !status.text().contains("Estimates"); }

    QModelIndex section(const QString& title) const
    {
        return view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, title, 1, Qt::MatchExactly).value(0);
    }
    /// Each row's cells, joined by bars.
    QStringList rows(const QString& title) const
    {
        const QModelIndex parent = section(title);
        QStringList found;
        for (int row = 0; parent.isValid() && row < view.model()->rowCount(parent); ++row) {
            QStringList cells;
            for (int column = 0; column < view.model()->columnCount(); ++column) {
                cells << view.model()->index(row, column, parent).data().toString();
            }
            cells.removeAll(QString());
            found << cells.join(u'|');
        }
        return found;
    }
};

} // namespace

class InspectorTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup()
    {
        Configuration().remove("panes");
        Configuration().remove("window");
    }

    void opensOnlyWhenTheDragEndsAndFitsBesideThePicker()
    {
        const Inspection it(true);
        const int width = it.timeline.width();
        QTest::mousePress(it.window.windowHandle(), Qt::LeftButton, {}, it.onRuler(200s));
        QTest::mouseMove(it.window.windowHandle(), it.onRuler(300s));
        QTest::mouseMove(it.window.windowHandle(), it.onRuler(400s));
        const QLabel* title = it.inspector.findChild<QLabel*>("inspectorTitle");
        QTRY_VERIFY_WITH_TIMEOUT(title->text().startsWith("Selection: 3 min"), timeout);
        QVERIFY(!it.inspector.isVisible());
        QCOMPARE(it.timeline.width(), width);

        QTest::mouseRelease(it.window.windowHandle(), Qt::LeftButton, {}, it.onRuler(400s));
        QTRY_VERIFY_WITH_TIMEOUT(it.inspector.isVisible() && it.exact(), timeout);
        QCOMPARE(it.rows("Most CPU").value(0), "<b>hog 77|20 s|200 %");
        QCOMPARE(it.window.width(), 1024);
        QVERIFY(it.window.findChild<ProcessPicker*>()->isVisible());
        QVERIFY(it.timeline.width() > 400 && it.inspector.width() > 240);
        QVERIFY(!it.feed.readOnGuiThread);
    }

    void aClickOnAFigureDoesNotScrollSideways()
    {
        const Inspection it;
        it.select({250s, 350s});
        QWidget* rows = it.view.viewport();
        const int y = it.view.visualRect(it.view.model()->index(1, 0, it.section("Machine"))).center().y();
        QTest::mouseClick(rows, Qt::LeftButton, {}, {rows->width() - 5, y});
        QCOMPARE(it.view.currentIndex().row(), 1);
        QCOMPARE(it.view.horizontalScrollBar()->maximum(), 0);
    }

    void saysWhenUnwatchedProcessesWereNotRecordedThroughout()
    {
        const Inspection it;
        it.select({300s, 310s});
        QVERIFY(!it.status.text().contains("minimised"));
        it.axis.select(TimeRange{200s, 310s});
        QTRY_VERIFY_WITH_TIMEOUT(it.exact() && it.status.text().contains("minimised"), timeout);
    }

    void aSelectionHasItsFiguresItsTopConsumersAndItsTotals()
    {
        const Inspection it;
        it.select({250s, 350s});
        QCOMPARE(it.rows("Machine"),
                 (QStringList{"GPU 0 busy|80 %|80 %|80 %|80 %", "DRAM|denied", "CPU|10 %|18 %|90 %|90 %"}));
        QCOMPARE(it.rows("Most CPU"), (QStringList{"<b>hog 77|20 s|200 %", "train 41|5 s|5 %"}));
        QCOMPARE(it.rows("Most memory"), (QStringList{"<b>hog 77|10 GiB", "train 41|2 GiB"}));
        QCOMPARE(it.rows("Memory growth"), QStringList{"<b>hog 77|9 GiB|9 GiB"});
        QCOMPARE(it.rows("Most GPU"), QStringList{"train 41, GPU 0|1 min 15 s|75 %"});
        QCOMPARE(it.rows("Busiest threads"), QStringList{"loader 42, in train|5 s|5 %"});
        QCOMPARE(it.rows("Energy and bytes moved"),
                 (QStringList{"GPU 0 energy|8.33 Wh", "DRAM total|denied", "Network received|100 MiB"}));
        const QString tip = it.view.model()->index(0, 0, it.section("Most CPU")).data(Qt::ToolTipRole).toString();
        QVERIFY(tip.contains("&lt;b&gt;hog") && tip.contains("10 s that have values, out of 1 min 40 s"));
    }

    void estimatesComeFirstAndAnOlderRangesFiguresNever()
    {
        const Inspection it;
        {
            const std::lock_guard hold(it.feed.disk);
            it.axis.select(TimeRange{240s, 360s});
            QTRY_VERIFY_WITH_TIMEOUT(it.status.text().startsWith("Estimates, until"), timeout);
            QVERIFY(it.rows("Machine").value(2).contains("|–|"));
            QVERIFY(it.rows("Most CPU").value(0).startsWith("<b>hog"));
            it.axis.select(TimeRange{600s, 700s});
            QTRY_VERIFY_WITH_TIMEOUT(!it.inspector.copy->isEnabled(), timeout);
        }
        bool stale = false;
        const QObject watching;
        connect(it.view.model(), &QAbstractItemModel::modelReset, &watching,
                [&] { stale = stale || it.rows("Most CPU").size() != 1; });
        QTRY_VERIFY_WITH_TIMEOUT(it.exact(), timeout);
        QVERIFY(!stale);
        QCOMPARE(it.rows("Machine").value(2), "CPU|10 %|10 %|10 %|10 %");
    }

    void anUnreadableRecordingLeavesTheEstimatesAndSaysWhy()
    {
        Inspection it;
        it.feed.unreadable = true;
        it.axis.select(TimeRange{600s, 720s});
        QTRY_VERIFY_WITH_TIMEOUT(it.status.text().contains("The file has gone"), timeout);
        QCOMPARE(it.rows("Most memory").size(), 1);
    }

    void aPinNamesTheUnwatchedCauseOfAnOldSpike()
    {
        const Inspection it;
        QTest::mouseClick(it.window.windowHandle(), Qt::LeftButton, {}, it.onRuler(306s));
        QTRY_VERIFY_WITH_TIMEOUT(it.inspector.isVisible() && it.exact(), timeout);
        const auto gibibytes = std::chrono::ceil<std::chrono::seconds>(it.axis.pinned().value_or(0s) - 300s).count();
        QCOMPARE(it.rows("Using the CPU"), (QStringList{"<b>hog 77|200 %", "train 41|5 %"}));
        QCOMPARE(it.rows("Using memory"), (QStringList{QString("<b>hog 77|%1 GiB").arg(gibibytes), "train 41|2 GiB"}));
        QCOMPARE(it.rows("Using a GPU"), QStringList{"train 41, GPU 0|75 %"});

        it.axis.pin(std::nullopt);
        QTRY_VERIFY_WITH_TIMEOUT(it.inspector.findChild<QLabel*>("inspectorHint")->isVisible(), timeout);
        QVERIFY(!it.view.isVisible() && !it.inspector.copy->isEnabled());
    }

    void foldsFiltersCopiesAndExports()
    {
        const Inspection it;
        it.select({250s, 350s});
        QTest::mouseClick(it.view.viewport(), Qt::LeftButton, {}, it.view.visualRect(it.section("Machine")).center());
        QVERIFY(!it.view.isExpanded(it.section("Machine")) && !it.view.isExpanded(it.section("Process CPU")));

        auto* filter = it.inspector.findChild<QLineEdit*>();
        QTest::keyClicks(filter, "cpu HOG");
        QCOMPARE(it.view.model()->rowCount(), 2);
        QVERIFY(it.view.isExpanded(it.section("Process CPU")));
        it.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        const QString text = QApplication::clipboard()->text().simplified();
        QVERIFY2(text.contains("Selection: 1 min 40 s") && !text.contains("train") &&
                     text.endsWith("Process CPU min mean p95 max <b>hog 77, CPU 200 % 200 % 200 % 200 % for 10 s"),
                 qPrintable(text));
        const QAbstractItemModelTester tester(it.view.model());
        QTest::keyClicks(filter, "x");
        QVERIFY(it.status.text().startsWith("No row matches the filter."));
        filter->clear();
        QVERIFY(!it.view.isExpanded(it.section("Machine")) && it.view.isExpanded(it.section("Most CPU")));

        clickButton(it.inspector, "Export…");
        const auto* dialog = it.window.findChild<ExportDialog*>();
        QVERIFY(dialog != nullptr && (dialog->options().range == TimeRange{250s, 350s}));
    }

    void staysClosedOnceTheUserHasClosedIt()
    {
        const Inspection it;
        it.select({250s, 350s});
        clickButton(it.window, "Close");
        it.axis.select(TimeRange{600s, 610s});
        const QLabel* title = it.inspector.findChild<QLabel*>("inspectorTitle");
        QTRY_COMPARE_WITH_TIMEOUT(title->text(), "Selection: 10 s", timeout);
        QVERIFY(!it.inspector.isVisible());
        it.press(Qt::Key_F8);
        QTRY_VERIFY_WITH_TIMEOUT(it.inspector.isVisible() && it.exact(), timeout);
        QCOMPARE(it.rows("Most CPU"), QStringList{"train 41|500 ms|5 %"});
    }

    void sharesThePaneWithTheSources()
    {
        const Inspection it;
        const QWidget* sources = it.window.findChild<SourcesPage*>();
        it.press(Qt::Key_I, Qt::ControlModifier);
        QVERIFY(sources->isVisible() && !it.inspector.isVisible());
        auto* tabs = it.inspector.parentWidget()->parentWidget()->findChild<QTabBar*>();
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(0).center());
        QVERIFY(it.inspector.isVisible() && it.inspector.toggle->isChecked());
        QVERIFY(!it.window.findChild<QAction*>("sources")->isChecked());
        it.press(Qt::Key_F8);
        QVERIFY(!tabs->isVisible());
    }

    void aDraggedWidthComesBackAndADamagedOneDoesNot()
    {
        const auto widthOnOpening = [](const Inspection& it) {
            it.select({250s, 350s});
            return it.inspector.width();
        };
        int usual = 0;
        int dragged = 0;
        {
            const Inspection it;
            usual = widthOnOpening(it);
            const QWidget* handle = it.window.findChild<Panes*>()->handle(2);
            const QPoint grip = handle->mapTo(&it.window, handle->rect().center());
            QTest::mousePress(it.window.windowHandle(), Qt::LeftButton, {}, grip);
            QTest::mouseMove(it.window.windowHandle(), grip - QPoint(60, 0));
            QTest::mouseRelease(it.window.windowHandle(), Qt::LeftButton, {}, grip - QPoint(60, 0));
            dragged = it.inspector.width();
            QVERIFY(dragged > usual + 50);
        }
        QCOMPARE(widthOnOpening(Inspection()), dragged);
        Configuration().setValue("panes/rightWidth", "wide");
        QCOMPARE(widthOnOpening(Inspection()), usual);
    }
};

LOADLINE_REGISTER_TEST(InspectorTest)
#include "inspector_test.moc"
