#include "ui/models/processes/process_model.h"

#include "tests/gui/process_rows.h"
#include "tests/gui/registry.h"

#include <QAbstractItemModelTester>
#include <QRandomGenerator>
#include <QSignalSpy>
#include <QTest>
#include <QTextDocument>

#include <map>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;

class ProcessModelTest : public QObject {
    Q_OBJECT

    using Watch = ProcessRow::Watch;

    std::unique_ptr<ProcessModel> model_;
    WatchList watch_;

    QModelIndex cell(Pid pid, ProcessColumn column) const
    {
        return rowOf(*model_, pid).siblingAtColumn(static_cast<int>(column));
    }
    void tick(Pid pid, Qt::CheckState state)
    {
        QVERIFY(model_->setData(rowOf(*model_, pid), state, Qt::CheckStateRole));
    }
    void report(ProcessRow row, Watch watch)
    {
        row.watch = watch;
        model_->apply({.changed = {row}});
    }

private slots:
    void init()
    {
        model_ = std::make_unique<ProcessModel>();
        new QAbstractItemModelTester(model_.get(), model_.get());
        watch_ = {};
        connect(model_.get(), &ProcessModel::watchListEdited, this, [this](const WatchList& watch) { watch_ = watch; });

        ProcessRow job = processRow(30, 20, "job", 90);
        job.commandLine = "python Train.py --epochs 7";
        ProcessRow cron = processRow(10, 1, "cron", 5);
        cron.user = "root";
        ProcessRow kernel = processRow(2, 0, "kthreadd", 99);
        kernel.kernelThread = true;
        model_->apply({.complete = true,
                       .changed = {processRow(41, 30, "worker", 40), job, processRow(20, 1, "shell"), cron, kernel,
                                   processRow(1, 0, "init")}});
    }

    void aBusyJobLiftsItsIdleAncestors() { QCOMPARE(outline(*model_), "init(shell(job(worker)) cron)"); }

    void theFlatListSortsByAnyColumn()
    {
        model_->setListing({.tree = false});
        QCOMPARE(outline(*model_), "job worker cron init shell");
        model_->sort(static_cast<int>(ProcessColumn::Pid), Qt::AscendingOrder);
        QCOMPARE(outline(*model_), "init cron shell job worker");
        model_->sort(static_cast<int>(ProcessColumn::Name), Qt::DescendingOrder);
        QCOMPARE(outline(*model_), "worker shell job init cron");
    }

    void kernelThreadsAreListedOnRequest()
    {
        model_->setListing({.kernelThreads = true});
        QCOMPARE(outline(*model_), "kthreadd init(shell(job(worker)) cron)");
    }

    void theFilterKeepsAncestors_data()
    {
        QTest::addColumn<QString>("filter");
        QTest::addColumn<QString>("expected");
        QTest::newRow("name") << "SHELL" << "init(shell)";
        QTest::newRow("pid") << "41" << "init(shell(job(worker)))";
        QTest::newRow("user") << "root" << "init(cron)";
        QTest::newRow("command line") << "train.py" << "init(shell(job))";
        QTest::newRow("all words") << "epochs ada" << "init(shell(job))";
        QTest::newRow("no pattern") << ".*" << "";
    }
    void theFilterKeepsAncestors()
    {
        QFETCH(QString, filter);
        model_->setListing({.filter = filter});
        QTEST(outline(*model_), "expected");
    }

    void anOrphanMovesToItsNewParentWithItsIndex()
    {
        const QPersistentModelIndex worker = rowOf(*model_, 41);
        const QPersistentModelIndex job = rowOf(*model_, 30);
        model_->apply({.changed = {processRow(41, 1, "worker", 40)}, .removed = {task(30)}});
        QCOMPARE(outline(*model_), "init(worker cron shell)");
        QCOMPARE(QModelIndex(worker), rowOf(*model_, 41));
        QVERIFY(!job.isValid());
    }

    void aCompleteListDropsOtherRows()
    {
        model_->apply({.complete = true, .changed = {processRow(1, 0, "init"), processRow(10, 1, "cron")}});
        QCOMPARE(outline(*model_), "init(cron)");
    }

    void heldRowsKeepTheirPlacesWhileFiguresChange()
    {
        model_->setHeld(true);
        model_->apply(
            {.changed = {processRow(10, 1, "cron", 400), processRow(50, 1, "new", 1)}, .removed = {task(41)}});
        QCOMPARE(outline(*model_), "init(shell(job(worker)) cron)");
        QCOMPARE(cell(10, ProcessColumn::Cpu).data(), "400 %");
        QCOMPARE(cell(41, ProcessColumn::Cpu).data(), "exited");
        QVERIFY(!model_->setData(rowOf(*model_, 41), Qt::Checked, Qt::CheckStateRole));
        model_->setHeld(false);
        QCOMPARE(outline(*model_), "init(cron shell(job) new)");
    }

    void aMissingFigureIsNeverZero()
    {
        ProcessRow row = processRow(60, 1, "render");
        row.cpu.reset();
        row.gpu = Gap{GapReason::Denied, "it belongs to another user"};
        row.gpuMemory = Reading(3.0 * (1 << 30), Qualifier::LowerBound);
        model_->apply({.changed = {row}});
        QCOMPARE(cell(60, ProcessColumn::Cpu).data(), "");
        QCOMPARE(cell(60, ProcessColumn::Gpu).data(), "n/a");
        QVERIFY(cell(60, ProcessColumn::Gpu).data(Qt::ToolTipRole).toString().contains("another user"));
        QCOMPARE(cell(60, ProcessColumn::GpuMemory).data(), "≥ 3 GiB");
    }

    void namesStayPlainText()
    {
        ProcessRow row = processRow(60, 1, "<b>a\n\xff%1");
        row.commandLine = "<img src=x> &amp;";
        model_->apply({.changed = {row}});
        QCOMPARE(rowOf(*model_, 60).data(), "<b>a\\n\uFFFD%1");
        QTextDocument toolTip;
        toolTip.setHtml(rowOf(*model_, 60).data(Qt::ToolTipRole).toString());
        QVERIFY(toolTip.toPlainText().startsWith("<b>a\\n\uFFFD%1"));
        QVERIFY(toolTip.toPlainText().contains("<img src=x> &amp;"));
    }

    void tickingShowsAtOnceOnDescendants()
    {
        tick(30, Qt::Checked);
        QVERIFY(watch_ == WatchList{.processes = {task(30)}});
        model_->apply({}); // A list that was already on its way.
        QVERIFY(isTicked(rowOf(*model_, 30)) && isTicked(rowOf(*model_, 41)));
        QVERIFY(!isTicked(rowOf(*model_, 20)));
    }

    void theFeedHasTheLastWord()
    {
        tick(30, Qt::Checked);
        model_->apply({});
        model_->apply({});
        QVERIFY(!isTicked(rowOf(*model_, 30)));
    }

    void tickingAParentBringsBackADescendantThatWasUnticked()
    {
        tick(30, Qt::Checked);
        tick(30, Qt::Unchecked);
        QCOMPARE(model_->counts().watched, 0);
        tick(20, Qt::Checked);
        QVERIFY(watch_ == WatchList{.processes = {task(20)}});
        QCOMPARE(model_->counts().watched, 3);
    }

    void untickingADescendantExcludesIt()
    {
        tick(20, Qt::Checked);
        tick(30, Qt::Unchecked);
        QVERIFY((watch_ == WatchList{.processes = {task(20)}, .excluded = {task(30)}}));
        QVERIFY(isTicked(rowOf(*model_, 20)) && !isTicked(rowOf(*model_, 41)));
    }

    void untickingARuleMatchExcludesItEveryTime()
    {
        model_->setWatchList({.names = {"cr*"}});
        report(processRow(10, 1, "cron"), Watch::Chosen);
        for (int round = 0; round < 2; ++round) {
            tick(10, Qt::Unchecked);
            QVERIFY((watch_ == WatchList{.names = {"cr*"}, .excluded = {task(10)}}));
            tick(10, Qt::Checked);
            QVERIFY(watch_.excluded.empty());
        }
    }

    void churnNeverResetsAndIndexesFollowTheirProcess()
    {
        const QSignalSpy resets(model_.get(), &QAbstractItemModel::modelReset);
        QRandomGenerator random(7);
        std::map<Pid, QPersistentModelIndex> alive;
        for (Pid next = 100; next < 220;) {
            ProcessListChanges changes;
            for (const auto& [pid, index] : alive) {
                if (random.bounded(6) == 0) {
                    changes.removed.push_back(task(pid));
                } else {
                    changes.changed.push_back(processRow(pid, random.bounded(90, pid), "p", random.bounded(100)));
                }
            }
            for (int births = 0; births < 4; ++births, ++next) {
                changes.changed.push_back(processRow(next, next - 1, "p"));
            }
            model_->apply(changes);
            for (const TaskId gone : changes.removed) {
                QVERIFY(!alive.extract(gone.id).mapped().isValid());
            }
            for (const ProcessRow& row : changes.changed) {
                const QModelIndex index = rowOf(*model_, row.id.id);
                QVERIFY(index.isValid());
                QCOMPARE(QModelIndex(alive.try_emplace(row.id.id, index).first->second), index);
            }
        }
        QCOMPARE(resets.count(), 0);
    }
};

LOADLINE_REGISTER_TEST(ProcessModelTest)
#include "process_model_test.moc"
