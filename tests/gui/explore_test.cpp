#include "tests/gui/day_feed.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/gui/timeout.h"
#include "tests/support/scratch_tree.h"
#include "ui/dialogs/export/export_dialog.h"
#include "ui/session/time_axis.h"
#include "ui/shell/main_window.h"
#include "ui/theme/theme.h"
#include "ui/timeline/axis/ruler.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/timeline_view.h"
#include "ui/widgets/banner.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListView>
#include <QXmlStreamReader>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// The window on a day's recording, worked through its QWindow as a user would.
struct Explorer {
    DayFeed feed;
    MainWindow window{feed};
    TimelineView& view = *window.findChild<TimelineView*>();
    const TimeAxis& axis = view.axis();
    ScratchTree folder;

    explicit Explorer(bool live) : feed(live)
    {
        feed.start();
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTRY_VERIFY_WITH_TIMEOUT(axis.snapshot() && visible().to == DayFeed::length && chart().isVisible(), timeout);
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
    void fitAll() const
    {
        press(Qt::Key_0, Qt::ControlModifier);
        QTRY_VERIFY_WITH_TIMEOUT((visible() == TimeRange{0s, DayFeed::length}), timeout);
    }
    /// Returns whether the timeline took the turn for itself.
    bool turnWheel(int x, int notches) const
    {
        const QPoint place(x, chart().height() / 2);
        QWheelEvent turn(place, chart().mapToGlobal(place), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
        return QCoreApplication::sendEvent(&chart(), &turn) && turn.isAccepted();
    }
    void drag(const QWidget& widget, int from, int to, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::mousePress(window.windowHandle(), Qt::LeftButton, modifiers, on(widget, from));
        QTest::mouseMove(window.windowHandle(), on(widget, (from + to) / 2));
        QTest::mouseMove(window.windowHandle(), on(widget, to));
        QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, modifiers, on(widget, to));
    }
    /// Answers the file dialog, and waits for the file.
    void saveAs(const std::string& name) const
    {
        auto* dialog = window.findChild<QFileDialog*>();
        QVERIFY(dialog != nullptr && QTest::qWaitForWindowActive(dialog));
        dialog->setDirectory(QString::fromStdString(folder.path()));
        auto* field = dialog->findChild<QLineEdit*>("fileNameEdit");
        QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(field, QString::fromStdString(name));
        QTest::keyClick(field, Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(folder.root().exists("/" + name) && window.findChild<QFileDialog*>() == nullptr &&
                                     window.findChild<QAction*>("exportData")->isEnabled(),
                                 timeout);
    }
    QByteArray contentsOf(const std::string& name) const
    {
        QFile file(QString::fromStdString(folder.path("/" + name)));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }
};

void checkBox(const QDialog& dialog, const char* name)
{
    QTest::mouseClick(dialog.findChild<QAbstractButton*>(name), Qt::LeftButton, {}, {8, 8});
}

} // namespace

class ExploreTest : public QObject {
    Q_OBJECT

private slots:
    void oneSpikeAndOneGapShowInADay()
    {
        const Explorer day(false);
        day.fitAll();
        const QImage image = day.chart().grab().toImage();
        const int y = image.height() * 2 / 5; // Between the grid lines, and far above 20 %.
        const auto inkNear = [&](Nanoseconds time) {
            int darkest = 255;
            for (int x = day.xOf(time) - 3; x <= day.xOf(time) + 3; ++x) {
                darkest = std::min(darkest, qGray(image.pixel(x, y)));
            }
            return qGray(Theme::current().background.rgb()) - darkest;
        };
        QVERIFY(inkNear(DayFeed::spikeAt) > 50);
        QVERIFY(inkNear(DayFeed::gapAt) > 50);
        QVERIFY(inkNear(45'000s) < 30);
    }

    void theWheelZoomsAboutThePointerDownToTheOriginalSamples()
    {
        const Explorer day(false);
        day.fitAll();
        QVERIFY(!day.turnWheel(day.axis.left() - 20, 1));

        const int x = day.xOf(DayFeed::spikeAt);
        const Nanoseconds pointedAt = day.axis.scale().timeAt(x - day.axis.left());
        for (int notch = 0; notch < 15; ++notch) {
            QVERIFY(day.turnWheel(x, 1));
        }
        QTRY_VERIFY_WITH_TIMEOUT(day.visible().length() < 10min, timeout);
        QCOMPARE(day.xOf(pointedAt), x);
        const auto shownAt = [&](Nanoseconds time) {
            return day.axis.snapshot()->at(DayFeed::cpu, time - 500ms).value_or(Point{.reading = 0}).reading.value();
        };
        QTRY_VERIFY_WITH_TIMEOUT(shownAt(DayFeed::spikeAt) == 99.0, timeout);
        QVERIFY(shownAt(DayFeed::spikeAt + 1s) == 10.0 && shownAt(DayFeed::spikeAt + 2s) == 20.0);
        QVERIFY(!day.feed.readOnGuiThread);

        day.turnWheel(x, -30);
        QTRY_COMPARE_WITH_TIMEOUT(day.window.findChild<QComboBox*>("span")->currentText(), "All", timeout);
    }

    void samplesThatCannotBeReadAreReportedOnce()
    {
        Explorer day(false);
        day.fitAll();
        day.feed.unreadable = true;
        day.turnWheel(day.xOf(DayFeed::spikeAt), 15);
        const Banner& banner = *day.window.findChild<Banner*>();
        QTRY_COMPARE_WITH_TIMEOUT(banner.messages().size(), 1, timeout);
        QVERIFY(banner.messages().front().endsWith("The file has gone."));
    }

    void draggingLeavesLiveAndAKeyOrAClickReturns()
    {
        Explorer day(true);
        day.press(Qt::Key_Plus);
        QTRY_VERIFY_WITH_TIMEOUT(day.visible().length() == 30s, timeout);
        QVERIFY(day.axis.live());

        const int x = day.axis.left() + 20;
        const Nanoseconds grabbed = day.axis.scale().timeAt(20);
        day.drag(day.chart(), x, x + 100);
        day.feed.deliver(DayFeed::length + 1s);
        QTRY_COMPARE_WITH_TIMEOUT(day.xOf(grabbed), x + 100, timeout);
        QVERIFY(!day.axis.live());

        day.press(Qt::Key_End);
        QTRY_VERIFY_WITH_TIMEOUT(day.axis.live() && day.visible().to == DayFeed::length + 1s, timeout);
        day.press(Qt::Key_Home);
        day.press(Qt::Key_Left);
        day.press(Qt::Key_Right);
        QTRY_VERIFY_WITH_TIMEOUT((day.visible() == TimeRange{3s, 33s}), timeout);
        clickButton(day.window, "Back to Live");
        QTRY_VERIFY_WITH_TIMEOUT(day.axis.live(), timeout);
    }

    void aSelectionIsDraggedZoomedToAndCleared()
    {
        const Explorer day(false);
        day.fitAll();
        const int from = day.xOf(6h);
        const int to = day.xOf(12h);
        const QPoint inside = day.chart().mapTo(&day.view, QPoint(day.xOf(7h), day.chart().height() * 2 / 5));
        const QRgb unshaded = day.view.grab().toImage().pixel(inside);
        day.drag(day.chart(), to, from, Qt::ShiftModifier);
        const TimeRange selection = day.axis.selection().value_or(TimeRange{});
        QCOMPARE(day.xOf(selection.from), from);
        QCOMPARE(day.xOf(selection.to), to);
        QVERIFY(day.view.grab().toImage().pixel(inside) != unshaded);

        day.press(Qt::Key_F);
        QTRY_VERIFY_WITH_TIMEOUT(day.visible().length() < 7h, timeout);
        QVERIFY(day.visible().contains(selection.from) && day.visible().contains(selection.to));
        day.press(Qt::Key_Escape);
        QVERIFY(!day.axis.selection());
    }

    void theSelectionOfAChosenSeriesIsExportedWideWithSemicolons()
    {
        const Explorer day(true);
        day.drag(*day.view.findChild<Ruler*>(), day.xOf(DayFeed::length - 30'500ms),
                 day.xOf(DayFeed::length - 20'500ms));
        day.press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        auto* dialog = day.window.findChild<ExportDialog*>();
        QVERIFY(dialog != nullptr && QTest::qWaitForWindowActive(dialog));
        checkBox(*dialog, "chosenSeries");
        QTest::keyClick(dialog, Qt::Key_Return);
        QVERIFY(dialog->isVisible()); // Nothing is ticked yet.

        QTest::keyClicks(dialog->findChild<QLineEdit*>(), "CPU moni");
        const auto* list = dialog->findChild<QListView*>("series");
        QCOMPARE(list->model()->rowCount(), 1);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, {9, 8});
        QTest::keyClick(dialog->findChild<QComboBox*>(), Qt::Key_Down);
        checkBox(*dialog, "semicolons");
        QTest::keyClick(dialog, Qt::Key_Return);
        day.saveAs("range.csv");

        const QByteArrayList lines = day.contentsOf("range.csv").trimmed().split('\n');
        QCOMPARE(lines.size(), 11);
        QVERIFY2(lines.front().contains("time;elapsed_s;monitor.cpu"), lines.front());
        QVERIFY2(lines[1].trimmed().endsWith(";86370,000;1,5"), lines[1]);
    }

    void chartsAreExportedAsPixelsOrVectors()
    {
        const Explorer day(true);
        for (const char* name : {"a.png", "a.svg", "a.pdf"}) {
            day.window.findChild<QAction*>("exportPicture")->trigger();
            day.saveAs(name);
        }
        QVERIFY(day.axis.live());
        QCOMPARE(QImage::fromData(day.contentsOf("a.png")).width(), 2 * day.view.width());

        const QByteArray svg = day.contentsOf("a.svg");
        QVERIFY(svg.contains(">Machine CPU<") && svg.contains(">all cores<") && svg.contains(">24:00:00<"));
        QVERIFY(svg.contains("<polyline") && !svg.contains("<image"));
        QXmlStreamReader reader(svg);
        while (!reader.atEnd()) {
            reader.readNext();
        }
        QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));

        const QByteArray pdf = day.contentsOf("a.pdf");
        QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/FontDescriptor") && !pdf.contains("/Subtype /Image"));
    }
};

LOADLINE_REGISTER_TEST(ExploreTest)
#include "explore_test.moc"
