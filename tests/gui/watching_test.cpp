#include "tests/gui/pointer.h"
#include "tests/gui/process_rows.h"
#include "tests/gui/registry.h"
#include "tests/support/scripted_history.h"
#include "ui/models/processes/process_model.h"
#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/theme/process_colors.h"
#include "ui/theme/theme.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

class WatchingTest : public QObject {
    Q_OBJECT

    static constexpr double mebibyte = 1 << 20;

    ProcessColors colors_;
    std::unique_ptr<ProcessModel> model_;
    std::unique_ptr<TimeAxis> axis_;
    std::unique_ptr<ProcessPicker> picker_;
    QTreeView* view_ = nullptr;
    WatchList watch_;

    static ProcessRow chosen(ProcessRow row)
    {
        row.watch = ProcessRow::Watch::Chosen;
        return row;
    }
    static ProcessRow worker(Pid pid, int rank)
    {
        ProcessRow row = processRow(pid, 0, "w[&]", 1);
        row.commandLine = "python train.py --lr 3";
        row.cgroup = "/slurm/job_812/step_" + std::to_string(rank);
        row.container = "Slurm job 812";
        row.rank = rank;
        return row;
    }

    void open()
    {
        picker_.reset();
        model_ = std::make_unique<ProcessModel>();
        new QAbstractItemModelTester(model_.get(), model_.get());
        connect(model_.get(), &ProcessModel::watchListEdited, this, [this](const WatchList& watch) { watch_ = watch; });
        axis_ = std::make_unique<TimeAxis>();
        picker_ = std::make_unique<ProcessPicker>(*model_, colors_);
        picker_->follow(*axis_);
        view_ = picker_->findChild<QTreeView*>();
        model_->apply({.changed = {processRow(10, 0, "python", 50), processRow(20, 0, "editor", 20)}});
        picker_->resize(700, 500);
        picker_->show();
        QVERIFY(QTest::qWaitForWindowActive(picker_.get()));
    }
    void present(const ScriptedHistory& history)
    {
        picker_->present(history.snapshot());
        axis_->present(history.snapshot(), {0s, history.now()}, true, history.snapshot()->extent());
    }

    template <typename Widget>
    Widget* find(const char* name) const
    {
        return picker_->findChild<Widget*>(name);
    }
    QString cell(Pid pid, ProcessColumn column) const
    {
        return rowOf(*model_, pid).siblingAtColumn(static_cast<int>(column)).data().toString();
    }
    bool shows(ProcessColumn column) const { return !view_->isColumnHidden(static_cast<int>(column)); }
    QString rules() const
    {
        const QAbstractItemModel* list = find<QTreeView>("watchRules")->model();
        QStringList lines;
        for (int row = 0; row < list->rowCount(); ++row) {
            lines << list->index(row, 0).data().toString() + ": " + list->index(row, 1).data().toString();
        }
        return lines.join("; ");
    }
    static void type(const QString& text) { QTest::keyClicks(QApplication::focusWidget(), text); }
    static void press(Qt::Key key) { QTest::keyClick(QApplication::focusWidget(), key); }
    /// The offscreen platform does not make this event from a click or a key.
    static void askForMenu(QWidget* widget, QContextMenuEvent::Reason reason, QPoint point = {})
    {
        QContextMenuEvent event(reason, point, widget->mapToGlobal(point));
        QApplication::sendEvent(widget, &event);
    }
    void choose(const char* name)
    {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->findChild<QAction*>(name)).center());
        picker_->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(picker_.get()));
    }
    void chooseForRow(Pid pid, const char* name)
    {
        askForMenu(view_->viewport(), QContextMenuEvent::Mouse, view_->visualRect(rowOf(*model_, pid)).center());
        choose(name);
    }

private slots:
    void init()
    {
        watch_ = {};
        open();
    }
    void cleanup()
    {
        picker_.reset();
        Configuration().remove("picker");
    }

    void aNameRuleIsCountedAcrossARestartAndRemoved()
    {
        clickButton(*picker_, "Add Rule…");
        type("pyth*");
        QVERIFY(find<QLabel>("ruleNote")->text().startsWith("Matches 1 now"));
        press(Qt::Key_Return);
        QVERIFY(watch_ == WatchList{.names = {"pyth*"}});
        model_->apply({.changed = {chosen(processRow(10, 0, "python"))}});
        QCOMPARE(rules(), "Named pyth*: 1 process");
        model_->apply({.removed = {task(10)}});
        QCOMPARE(rules(), "Named pyth*: none now");
        model_->apply({.changed = {chosen(processRow(11, 0, "python")), chosen(processRow(12, 0, "python3"))}});
        QCOMPARE(rules(), "Named pyth*: 2 processes");
        picker_->focusFilter();
        type("is:watched");
        QCOMPARE(outline(*model_), "python python3");

        auto* list = find<QTreeView>("watchRules");
        QTRY_VERIFY(list->isVisible());
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(list->model()->index(0, 2)).center());
        QCOMPARE(rules(), "");
        QVERIFY(watch_ == WatchList{});
    }

    void aNameRuleFindsAScriptByItsWholeName()
    {
        const auto running = [](Pid pid, const char* name, const char* commandLine) {
            ProcessRow row = processRow(pid, 0, name);
            row.commandLine = commandLine;
            return row;
        };
        model_->apply({.changed = {running(31, "python3", "python3 -u src/train_language_model.py"),
                                   running(32, "train_language_", "/usr/bin/python3 ./train_language_model.py"),
                                   running(33, "train_language_", "/usr/bin/python3 ./train_language_other.py"),
                                   running(34, "vim", "vim train_language_model.py")}});
        clickButton(*picker_, "Add Rule…");
        type("train_language_model.py");
        QVERIFY(find<QLabel>("ruleNote")->text().startsWith("Matches 2 now"));
        press(Qt::Key_Escape);
    }

    void aBadRuleIsRefusedWithItsCause_data()
    {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("cause");
        QTest::newRow("empty") << " " << "Type a pattern";
        QTest::newRow("everything") << "**" << "every process";
        QTest::newRow("bracket") << "py[23" << "not closed";
        QTest::newRow("path") << "/usr/bin/python" << "no folder";
        QTest::newRow("twice") << "job" << "already";
    }
    void aBadRuleIsRefusedWithItsCause()
    {
        QFETCH(QString, pattern);
        QFETCH(QString, cause);
        model_->setWatchList({.names = {"job"}});
        clickButton(*picker_, "Add Rule…");
        type(pattern);
        press(Qt::Key_Return);
        const QLabel* note = find<QLabel>("ruleNote");
        QVERIFY(note->isVisible() && note->text().contains(cause));
        QCOMPARE(note->palette().color(note->foregroundRole()), Theme::current().warning);
        QCOMPARE(find<QLineEdit>("rulePattern")->text(), pattern);
        press(Qt::Key_Escape);
        QVERIFY(!note->isVisible());
        QCOMPARE(rules(), "Named job: none now");
    }

    void theFilterBecomesARuleThatBringsBackWhatWasUnticked()
    {
        model_->apply({.changed = {worker(30, 0)}});
        model_->setWatchList({.excluded = {task(10)}});
        for (const QString filter : {"PYTHON", "train.py lr"}) {
            picker_->focusFilter();
            type(filter);
            clickButton(*picker_, "Watch All Like “" + filter + "”…");
            press(Qt::Key_Return);
        }
        QVERIFY((watch_ == WatchList{.names = {"python"}, .commandLines = {"*train.py*lr*"}}));
    }

    void aToolButtonsMenuWatchesGpuProcessesAndDeleteRemovesTheRule()
    {
        QToolButton button;
        picker_->offerRulesFrom(&button);
        button.menu()->popup({});
        choose("watchGpuProcesses");
        QVERIFY(watch_.gpuProcesses);
        QTest::keyClick(find<QTreeView>("watchRules"), Qt::Key_Home);
        QTest::keyClick(find<QTreeView>("watchRules"), Qt::Key_Delete);
        QVERIFY(!watch_.gpuProcesses);
    }

    void aRowsMenuWatchesAndCopies()
    {
        model_->apply({.changed = {chosen(worker(30, 0)), chosen(worker(31, 1))}});
        chooseForRow(30, "watchNamed");
        chooseForRow(30, "watchContainer");
        chooseForRow(31, "watchCgroup");
        QCOMPARE(rules(), "Named w\\[&]: 2 processes; Slurm job 812: 2 processes; "
                          "In cgroup /slurm/job_812/step_1: 1 process");
        chooseForRow(30, "copyCommandLine");
        QCOMPARE(QApplication::clipboard()->text(), "python train.py --lr 3");
        chooseForRow(20, "watchRow");
        QVERIFY(isTicked(rowOf(*model_, 20)));

        view_->setCurrentIndex(rowOf(*model_, 31));
        askForMenu(view_, QContextMenuEvent::Keyboard);
        choose("copyPid");
        QCOMPARE(QApplication::clipboard()->text(), "31");
    }

    void containerAndRankShowByThemselvesAndAreFiltered()
    {
        QVERIFY(!shows(ProcessColumn::Rank) && !shows(ProcessColumn::Container));
        model_->apply({.changed = {worker(30, 1), worker(31, 12)}});
        QVERIFY(shows(ProcessColumn::Rank) && shows(ProcessColumn::Container));
        QCOMPARE(cell(31, ProcessColumn::Rank) + cell(31, ProcessColumn::Container), "12Slurm job 812");
        picker_->focusFilter();
        type("slurm");
        QCOMPARE(model_->rowCount(), 2);
        type(" rank=1");
        QVERIFY(model_->rowCount() == 1 && rowOf(*model_, 30).isValid());
    }

    void columnsWidthsSortAndTreeModePersist()
    {
        QHeaderView* header = view_->header();
        for (const char* column : {"column.user", "column.pid"}) {
            askForMenu(header->viewport(), QContextMenuEvent::Mouse, {5, 5});
            choose(column);
        }
        const int cpu = static_cast<int>(ProcessColumn::Cpu);
        const int width = header->sectionSize(cpu);
        const QPoint edge(header->sectionViewportPosition(cpu) + width - 1, 8);
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {40, 8});
        QCoreApplication::processEvents();
        QTest::mousePress(header->viewport(), Qt::LeftButton, {}, edge);
        QTest::mouseMove(header->viewport(), edge + QPoint(30, 0));
        QTest::mouseRelease(header->viewport(), Qt::LeftButton, {}, edge + QPoint(30, 0));
        clickButton(*picker_, "Tree");

        open();
        QVERIFY(shows(ProcessColumn::User) && !shows(ProcessColumn::Pid));
        QCOMPARE(view_->columnWidth(cpu), width + 30);
        QCOMPARE(outline(*model_), "editor python");
        QVERIFY(!model_->listing().tree);
    }

    void damagedSettingsGiveTheDefaults()
    {
        const int width = view_->columnWidth(static_cast<int>(ProcessColumn::Cpu));
        for (const char* key : {"picker/tree", "picker/sort", "picker/cpu.width", "picker/cpu.shown"}) {
            Configuration().setValue(key, "-7");
        }
        open();
        QVERIFY(model_->listing() == ProcessListing{});
        QCOMPARE(view_->columnWidth(static_cast<int>(ProcessColumn::Cpu)), width);
    }

    void aWatchedProcessStaysWithItsPeaksUntilCleared()
    {
        ScriptedHistory history;
        const TaskId job = history.addProcess(10, "python");
        for (const double level : {30, 180, 5}) {
            history.hold("process.cpu", {.process = job}, level);
            history.hold("process.memory.rss", {.process = job}, level * mebibyte);
            history.tick();
        }
        present(history);
        model_->apply({.changed = {chosen(processRow(10, 0, "python", 5))}});
        model_->apply({.removed = {job}});
        QCOMPARE(outline(*model_), "editor python (exited)");
        QCOMPARE(cell(10, ProcessColumn::Cpu) + ", " + cell(10, ProcessColumn::Memory), "180 %, 180 MiB");
        QCOMPARE(rowOf(*model_, 10).data(Qt::ForegroundRole), Theme::current().dimText);
        QVERIFY(!isTicked(rowOf(*model_, 10)));
        picker_->focusFilter();
        type("is:exited");
        QCOMPARE(outline(*model_), "python (exited)");
        press(Qt::Key_Escape);

        clickButton(*picker_, "Clear 1 exited (dimmed, with peaks)");
        QCOMPARE(outline(*model_), "editor");
    }

    void shortLivedProcessesNeitherFloodTheListNorPushOutAJob()
    {
        ScriptedHistory history;
        history.hold("process.cpu", {.process = history.addProcess(10, "python")}, 1);
        history.tick(60);
        const auto comeAndGo = [&](Pid pid, ProcessRow::Watch watch) {
            history.addProcess(pid, "step");
            history.tick();
            present(history);
            ProcessRow row = processRow(pid, 0, "step");
            row.watch = watch;
            model_->apply({.changed = {row}});
            model_->apply({.removed = {row.id}});
        };
        comeAndGo(10, ProcessRow::Watch::Descendant);
        comeAndGo(99, ProcessRow::Watch::Descendant);
        QCOMPARE(model_->counts().exited, 1);
        for (Pid pid = 100; pid < 140; ++pid) {
            comeAndGo(pid, ProcessRow::Watch::Chosen);
        }
        QCOMPARE(model_->counts().exited, int{ProcessExits::maxKept});
        QVERIFY(rowOf(*model_, 10).isValid() && rowOf(*model_, 139).isValid() && !rowOf(*model_, 100).isValid());
    }

    void thePointerShowsThePastAndAPinNamesWhoCausedASpike()
    {
        ScriptedHistory history;
        const TaskId job = history.addProcess(10, "python");
        const TaskId hog = history.addProcess(77, "hog", false);
        history.hold("process.cpu", {.process = job}, 7);
        history.hold("process.gpu.memory", {"GPU-a", job}, 3 * mebibyte);
        history.hold("process.gpu.memory", {"GPU-b", job}, 4 * mebibyte);
        history.hold("process.cpu", {.process = hog}, 400);
        history.tick(5);
        history.exit(hog);
        history.hold("process.cpu", {.process = job}, 49);
        history.tick(5);
        present(history);

        QWidget plots;
        axis_->place(0, 101);
        axis_->followPointerOver(&plots);
        QMouseEvent move(QEvent::MouseMove, QPointF(25, 5), QPointF(25, 5), Qt::NoButton, {}, {});
        QApplication::sendEvent(&plots, &move);
        QTRY_COMPARE(cell(10, ProcessColumn::Cpu), "7 %");
        QCOMPARE(cell(10, ProcessColumn::GpuMemory), "7 MiB");
        QCOMPARE(cell(20, ProcessColumn::Cpu), "");
        QCOMPARE(outline(*model_), "python editor");
        QVERIFY(find<QLabel>("pickerFooter")->text().contains(":02.500"));

        axis_->pin(axis_->instant());
        QTRY_COMPARE(outline(*model_), "hog (exited) python editor");
        model_->apply({.changed = {processRow(20, 0, "editor", 900)}});
        QCOMPARE(outline(*model_), "hog (exited) python editor");
        QCOMPARE(cell(77, ProcessColumn::Cpu), "400 %");

        QEvent leave(QEvent::Leave);
        QApplication::sendEvent(&plots, &leave);
        axis_->pin(std::nullopt);
        QTRY_COMPARE(outline(*model_), "editor python");
        QCOMPARE(cell(10, ProcessColumn::Cpu), "50 %");
        QVERIFY(find<QLabel>("pickerFooter")->text().startsWith("Tick a process"));
    }
};

LOADLINE_REGISTER_TEST(WatchingTest)
#include "watching_test.moc"
