#include "ui/models/threads/thread_model.h"

#include "tests/gui/registry.h"
#include "tests/support/scripted_history.h"
#include "ui/models/threads/thread_heat.h"

#include <QAbstractItemModelTester>
#include <QColor>
#include <QSignalSpy>
#include <QTest>
#include <QTextDocument>

using namespace loadline;
using namespace std::chrono_literals;
using ui::ThreadModel;

namespace {

/// Process 100, "python", whose threads main, loader and idle have run for two seconds.
struct Table {
    test::ScriptedHistory history;
    ThreadModel model;
    QAbstractItemModelTester tester{&model, QAbstractItemModelTester::FailureReportingMode::QtTest};
    TaskId python = history.addProcess(100, "python");
    TaskId main = add(python, 100, "main", 9, 75.25);
    TaskId loader = add(python, 101, "loader", 80, 2);
    TaskId idle = add(python, 102, "idle", 0, 0.5);

    Table() { tick(2); }

    TaskId add(TaskId process, Pid tid, std::string name, double cpu, double seconds)
    {
        const TaskId thread = history.addThread(process, tid, std::move(name));
        history.hold("thread.cpu", {.process = process, .thread = thread}, cpu);
        history.hold("thread.wait", {.process = process, .thread = thread}, 1.5);
        history.hold("thread.cpu.time", {.process = process, .thread = thread}, seconds);
        return thread;
    }
    void setCpu(TaskId thread, const Reading& cpu)
    {
        history.hold("thread.cpu", {.process = python, .thread = thread}, cpu);
    }
    void tick(int count = 1)
    {
        history.tick(count);
        model.present(history.snapshot(), {history.now() - 20s, history.now()}, history.now());
    }
    /// Rows count from the one after the first process's own.
    QVariant cell(int row, int column, int role = Qt::DisplayRole) const
    {
        return model.index(row + 1, column).data(role);
    }
    QStringList column(int index) const
    {
        QStringList texts;
        for (int row = 0; row + 1 < model.rowCount(); ++row) {
            texts << cell(row, index).toString();
        }
        return texts;
    }
};

} // namespace

class ThreadModelTest : public QObject {
    Q_OBJECT

private slots:
    void showsEachThreadWithTheMostCpuTimeFirst()
    {
        const Table table;
        QCOMPARE(table.cell(-1, ThreadModel::NameColumn), "python");
        QCOMPARE(table.cell(-1, ThreadModel::CpuColumn), "89.0");
        QCOMPARE(table.cell(-1, ThreadModel::WaitColumn), "4.5");
        QCOMPARE(table.cell(-1, ThreadModel::TimeColumn), "1:17.75");
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"main", "loader", "idle"}));
        QCOMPARE(table.column(ThreadModel::IdColumn), QStringList({"100", "101", "102"}));
        QCOMPARE(table.column(ThreadModel::CpuColumn), QStringList({"9.0", "80.0", "0.0"}));
        QCOMPARE(table.column(ThreadModel::WaitColumn), QStringList({"1.5", "1.5", "1.5"}));
        QCOMPARE(table.column(ThreadModel::TimeColumn), QStringList({"1:15.25", "0:02.00", "0:00.50"}));
    }

    void staysSortedAndKeepsIndexesAsValuesChange()
    {
        Table table;
        const QSignalSpy resets(&table.model, &ThreadModel::modelReset);
        table.model.sort(ThreadModel::CpuColumn, Qt::DescendingOrder);
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"loader", "main", "idle"}));
        const QPersistentModelIndex selected = table.model.index(3, ThreadModel::NameColumn);

        table.setCpu(table.idle, 100);
        table.add(table.python, 103, "late", 50, 0);
        table.tick();

        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"idle", "loader", "late", "main"}));
        QCOMPARE(selected.row(), 1);
        QCOMPARE(resets.count(), 0);
        table.model.sort(ThreadModel::NameColumn, Qt::AscendingOrder);
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"idle", "late", "loader", "main"}));
    }

    void aGapShowsItsReasonAndSortsLast()
    {
        Table table;
        table.setCpu(table.main, Gap{GapReason::Denied, "schedstat cannot be read", {}});
        table.tick();
        table.model.sort(ThreadModel::CpuColumn, Qt::AscendingOrder);
        QCOMPARE(table.column(ThreadModel::CpuColumn), QStringList({"0.0", "80.0", "denied"}));
        QCOMPARE(table.cell(-1, ThreadModel::CpuColumn), "≥ 80.0");
        QVERIFY(table.cell(2, ThreadModel::CpuColumn, Qt::ToolTipRole).toString().contains("schedstat cannot be read"));
    }

    void anExitedThreadStaysDimmedWithItsTotal()
    {
        Table table;
        const QVariant alive = table.cell(1, ThreadModel::NameColumn, Qt::ForegroundRole);
        table.history.exit(table.python, table.loader);
        table.tick();
        QCOMPARE(table.model.counts().exited, 1);
        QCOMPARE(table.column(ThreadModel::CpuColumn), QStringList({"9.0", "0.0", "–"}));
        QCOMPARE(table.cell(2, ThreadModel::TimeColumn).toString(), "0:02.00");
        QVERIFY(table.cell(2, ThreadModel::NameColumn, Qt::ForegroundRole) != alive);
    }

    void onlyThreadsThatLiveAtTheInstantAreCountedAndSummed()
    {
        Table table;
        for (Pid second = 0; second < 10; ++second) { // Five new threads of 2 % for each of the seconds 2 to 11.
            std::vector<TaskId> brief;
            for (Pid tid = 1000 + second * 5; brief.size() < 5; ++tid) {
                brief.push_back(table.add(table.python, tid, "brief", 2, 0.02));
            }
            table.tick();
            for (const TaskId thread : brief) {
                table.history.exitAtNextTick(table.python, thread);
            }
        }
        table.tick();
        table.model.setInstant(5500ms);
        QCOMPARE(table.model.counts().alive, 3 + 5);
        QCOMPARE(table.model.counts().exited, 3 * 5);
        QTRY_COMPARE(table.cell(-1, ThreadModel::CpuColumn), "99.0");
        table.model.setInstant(1s);
        QCOMPARE(table.model.counts().alive, 3);
        QCOMPARE(table.model.counts().exited, 0);
    }

    void valuesFollowTheInstantWhileRowsStay()
    {
        Table table;
        table.model.sort(ThreadModel::CpuColumn, Qt::DescendingOrder);
        table.setCpu(table.idle, 95);
        table.tick(3);
        table.model.setInstant(1500ms);
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"idle", "loader", "main"}));
        QCOMPARE(table.column(ThreadModel::CpuColumn), QStringList({"0.0", "80.0", "9.0"}));
    }

    void aPinnedInstantDecidesTheOrder()
    {
        Table table;
        table.model.sort(ThreadModel::CpuColumn, Qt::DescendingOrder);
        table.setCpu(table.idle, 95);
        table.tick(3);
        table.model.present(table.history.snapshot(), {0s, 5s}, 1500ms, 1500ms);
        QTRY_COMPARE(table.column(ThreadModel::NameColumn), QStringList({"loader", "main", "idle"}));
    }

    void threadsThatAreNoLongerWatchedStayWhileTheirTimeIsInView()
    {
        Table table;
        const TaskId shell = table.history.addProcess(200, "sh");
        const Subject thread{.process = shell, .thread = table.history.addThread(shell, 200, "sh")};
        const SeriesId cpu = table.history.hold("thread.cpu", thread, 5);
        table.tick(3);
        table.history.addProcess(200, "sh", false);
        table.history.release(cpu);
        table.tick(10);
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"main", "loader", "idle", "sh"}));
        QVERIFY(table.cell(3, ThreadModel::NameColumn, Qt::ToolTipRole).toString().contains("no longer watched"));
        table.tick(15);
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"main", "loader", "idle"}));

        table.model.present(table.history.snapshot(), {0s, 4s}, 4s);
        QTRY_COMPARE(table.column(ThreadModel::CpuColumn), QStringList({"9.0", "80.0", "0.0", "5.0"}));
    }

    void shortLivedProcessesShareOneRowBelowTheLiveOnes()
    {
        Table table;
        table.tick(20);
        for (Pid pid = 200; pid < 240; ++pid) {
            table.add(table.history.addProcess(pid, "cc"), pid, "cc", 100, 500);
        }
        table.tick();
        for (Pid pid = 200; pid < 240; ++pid) {
            table.history.exit({pid, std::chrono::milliseconds(pid)});
        }
        table.tick();
        QCOMPARE(table.column(ThreadModel::NameColumn),
                 QStringList({"main", "loader", "idle", "40 short-lived processes"}));
        table.model.setOpen(4, true);
        QCOMPARE(table.column(ThreadModel::NameColumn).count("cc"), 40);
    }

    void poolsFoldByTheirLastNumberAndSortByIt()
    {
        Table table;
        for (const int number : {10, 9, 1, 2}) {
            table.add(table.python, 200 + number, "p1-w" + std::to_string(number), 10, 1);
            table.add(table.python, 300 + number, "main", 1, 1);
        }
        table.add(table.python, 400, "p2-w1", 10, 1);
        table.tick();
        table.model.sort(ThreadModel::NameColumn, Qt::AscendingOrder);
        table.model.setOpen(5, true);
        QCOMPARE(table.column(ThreadModel::NameColumn), QStringList({"idle", "loader", "main", "main ×4", "p1-w* ×4",
                                                                     "p1-w1", "p1-w2", "p1-w9", "p1-w10", "p2-w1"}));
        QCOMPARE(table.cell(4, ThreadModel::CpuColumn), "40.0");
    }

    void heatThatIsCarriedOnEqualsHeatMeasuredAfresh()
    {
        test::ScriptedHistory history(250ms);
        ui::Heat heat;
        ui::HeatSources sources;
        for (int step = 0; step < 200; ++step) {
            sources.running = {history.hold("thread.cpu", {}, step * 37 % 101)};
            if (step >= 150 || step % 7 == 0) { // It is left out at times, as by a filter.
                sources.waiting = {history.hold("thread.wait", {}, step % 13)};
            } else {
                sources.waiting.clear();
            }
            history.tick();
            const Nanoseconds end = history.now() - (step % 5 == 0 ? 3s : 0s);
            heat = ui::measureHeat(*history.snapshot(), sources, {end - 20s, end}, 300, heat);
            const ui::Heat fresh = ui::measureHeat(*history.snapshot(), sources, {end - 20s, end}, 300, {});
            QVERIFY(std::ranges::equal(heat.cells, fresh.cells, [](const auto& a, const auto& b) {
                return std::abs(a.running - b.running) + std::abs(a.waiting - b.waiting) < 0.01;
            }));
        }
        QCOMPARE(heat.at(history.now() - 125ms)->running, 199 * 37 % 101);
    }

    void countsUnreadableThreadsOverAllProcesses()
    {
        Table table;
        table.history.hold("process.threads.unreadable", {.process = table.python}, 2);
        table.history.hold("process.threads.unreadable", {.process = table.history.addProcess(200, "sh")}, 3);
        table.tick();
        QCOMPARE(table.model.unreadableCount(), 5);
    }

    void namesStayPlainText()
    {
        Table table;
        table.add(table.python, 103, "<b>%2\n\xff", 0, 1000);
        table.tick();
        QCOMPARE(table.cell(0, ThreadModel::NameColumn).toString(), "<b>%2\\n\uFFFD");
        QTextDocument toolTip;
        toolTip.setHtml(table.cell(0, ThreadModel::NameColumn, Qt::ToolTipRole).toString());
        QCOMPARE(toolTip.toPlainText().section(u'\n', 0, 0), "<b>%2\\n\uFFFD (TID 103) of python (PID 100)");
    }
};

LOADLINE_REGISTER_TEST(ThreadModelTest)
#include "thread_model_test.moc"
