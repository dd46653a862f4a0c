#include "tests/gui/host_feed.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/gui/shown_timeline.h"
#include "tests/gui/spike_feed.h"
#include "tests/gui/timeout.h"
#include "tests/support/scratch_tree.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/shell/main_window.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// Nine seconds of another machine, whose GPU is at ten times the second's number. It has a marker at 2 s.
QString writeBaseline(const ScratchTree& folder)
{
    QString text = "time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note\n";
    for (int second = 1; second <= 9; ++second) {
        const QString start = QString("2026-03-01T10:15:0%1.000Z,%1.000,node1,").arg(second);
        text += start + "GPU-other,,,,,,,gpu.utilization," + QString::number(10 * second) + ",%,\n";
        if (second == 2) {
            text += start + ",,,,,,,event.marker,,,<b>warm\n";
        }
    }
    folder.write("/old.csv", text.toStdString());
    return QString::fromStdString(folder.path("/old.csv"));
}

/// A live run whose GPU is at 25 %, six seconds in, with the baseline on it.
struct Overlaid : Timeline {
    ScratchTree folder;
    HostFeed feed{"node7", 0};
    Session session{{&feed}};
    ComparePage page{session};
    QComboBox& alignment = *page.findChild<QComboBox*>();

    Overlaid()
    {
        history.onFrame = [this](const FramePtr& frame) { emit feed.frameArrived(frame); };
        QObject::connect(&session.current(), &Host::baselineChanged, &page,
                         [this] { view.tracks().baseline().show(session.current().baseline()); });
        session.setExposed(true);
        addGpu(0, 25);
        tick(6);
        page.show();
    }
    void open()
    {
        page.openBaseline(writeBaseline(folder));
        QTRY_COMPARE_WITH_TIMEOUT(gpuLegend(), QStringList({"device: 25 %", "baseline: 60 %"}), timeout);
    }
    QStringList gpuLegend() const { return legend(titles().front()); }
    QImage plot() const
    {
        TrackChart& gpu = chart(titles().front());
        return gpu.grab(QRect(view.axis().left(), 0, view.axis().scale().width, gpu.height())).toImage();
    }
    QString copied() const
    {
        clickButton(page, "Copy");
        return QApplication::clipboard()->text().simplified();
    }
};

class CompareTest : public QObject {
    Q_OBJECT

private slots:
    void theBaselineIsDrawnUntilItIsRemoved()
    {
        Overlaid run;
        run.chart(run.titles().front()).setOpenHeight(150);
        run.tick(0);
        const QImage bare = run.plot();
        run.open();
        QVERIFY(run.plot() != bare);
        run.pointAt(run.chart(run.titles().front()), run.xOf(2500ms));
        QCOMPARE(run.gpuLegend().at(1), "baseline: 30 %");

        clickButton(run.page, "Remove Baseline");
        QCOMPARE(run.gpuLegend(), QStringList{"device: 25 %"});
        QCOMPARE(run.plot(), bare);
    }

    void pastItsEndTheBaselineHasNoValue()
    {
        Overlaid run;
        run.open();
        run.tick(4);
        QVERIFY(run.chart(run.titles().front()).legend().at(1).absent);
    }

    void aLiveRunAlignsAtAMarkerOnceItHasIt()
    {
        Overlaid run;
        run.open();
        QCOMPARE(run.alignment.count(), 1);
        run.history.next.events.push_back({.time = 7s, .text = "<b>warm"});
        run.tick(3);
        QTRY_COMPARE_WITH_TIMEOUT(run.alignment.count(), 2, timeout);
        QTest::keyClick(&run.alignment, Qt::Key_Down);
        QCOMPARE(run.alignment.currentText(), "marker “<b>warm”");
        QCOMPARE(run.gpuLegend().at(1), "baseline: 40 %"); // Two seconds after the marker.
        QVERIFY2(run.copied().contains("Phase <b>warm → end baseline this run change duration 7 s 2 s -71 %"),
                 qPrintable(run.copied()));
    }

    void aBadFileIsNamedAndTheBaselineStays()
    {
        Overlaid run;
        run.open();
        run.folder.write("/junk", "\x01\x02");
        run.page.openBaseline(QString::fromStdString(run.folder.path("/junk")));
        const QLabel& error = *run.page.findChild<QLabel*>("baselineError");
        QTRY_VERIFY_WITH_TIMEOUT(error.isVisible(), timeout);
        QVERIFY(error.text().contains("junk"));
        QCOMPARE(run.gpuLegend().at(1), "baseline: 60 %");
        QVERIFY2(run.copied().contains("gpu.utilization GPU 0, mean 50 % 25 % -50 %"), qPrintable(run.copied()));
    }

    void theWindowOpensABaselineFromTheKeyboard()
    {
        const ScratchTree folder;
        SpikeFeed feed;
        MainWindow window(feed);
        feed.start();
        window.resize(1024, 640);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTest::keyClick(window.windowHandle(), Qt::Key_B, Qt::ControlModifier);
        const auto* dialog = window.findChild<QFileDialog*>();
        QVERIFY(dialog != nullptr);
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(writeBaseline(folder));
        QTest::keyClick(name, Qt::Key_Return);

        const auto& table = *window.findChild<QTreeView*>("differences");
        QTRY_VERIFY_WITH_TIMEOUT(table.isVisible() && table.model()->rowCount() > 0, timeout);
        QCOMPARE(table.model()->index(0, 0).data().toString(), "Overall");
        QCOMPARE(window.size(), QSize(1024, 640));
    }

    void eachHostKeepsItsOwnBaselineOnTheOnePage()
    {
        const ScratchTree folder;
        HostFeed a("a", 25);
        HostFeed b("b", 35);
        MainWindow window({&a, &b});
        window.show();
        a.job.tick(6);
        b.job.tick(6);
        const auto hasBaseline = [&window](int lane) {
            const auto charts = window.findChildren<HostLane*>().at(lane)->findChildren<TrackChart*>();
            return std::ranges::any_of(charts, [](const TrackChart* chart) {
                return std::ranges::count(chart->legend(), "baseline", &LegendRow::label) > 0;
            });
        };
        QCOMPARE(window.findChildren<ComparePage*>().size(), 1);
        window.findChild<ComparePage*>()->openBaseline(writeBaseline(folder));
        QTRY_VERIFY_WITH_TIMEOUT(hasBaseline(0), timeout);
        const QLabel& title = *window.findChild<QLabel*>("baselineTitle");
        QCOMPARE(title.text(), "Baseline: old.csv");

        window.session().setCurrent(*window.session().hosts().back());
        QVERIFY(!title.isVisible() && hasBaseline(0) && !hasBaseline(1));
        window.session().setCurrent(*window.session().hosts().front());
        QVERIFY(title.isVisible() && window.findChild<QTreeView*>("differences")->model()->rowCount() > 0);
    }
};

LOADLINE_REGISTER_TEST(CompareTest)

} // namespace

#include "compare_test.moc"
