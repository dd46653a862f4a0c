#include "ui/sidebar/earlier/recording_library.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/capture/spool.h"
#include "core/platform/system/system.h"
#include "tests/gui/choose_file.h"
#include "tests/gui/live_feeds.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/settings/configuration.h"
#include "ui/settings/preferences.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"
#include "ui/sidebar/earlier/earlier_dialog.h"
#include "ui/sidebar/earlier/recording_view.h"
#include "ui/widgets/banner.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QSignalSpy>
#include <QSpinBox>
#include <QToolButton>

#include <csignal>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

class EarlierTest : public QObject {
    Q_OBJECT

    using State = KeptRecording::State;

    std::unique_ptr<ScratchTree> tree_;
    std::unique_ptr<Workspace> workspace_;
    MainWindow* window_ = nullptr;
    RecordingView* view_ = nullptr;
    int added_ = 0;

    QString path(const char* name) const { return QString::fromStdString(tree_->path("/") + name); }

    /// Each starts an hour after the one before.
    KeptRecording describe(const std::string& command, std::optional<int> status = 0, State state = State::Closed)
    {
        KeptRecording recording;
        recording.host = hostName();
        recording.note = {command, status};
        recording.start = WallTime(1'772'360'100s + ++added_ * 1h);
        recording.length = 10s;
        recording.state = state;
        recording.path = "/kept/" + std::to_string(added_) + ".loadline";
        return recording;
    }

    static QString keep(const KeptRecording& description)
    {
        return QString::fromStdString(KeptRecordings::ofUser().add(description, ".loadline", [&](ByteSink& file) {
            const auto writer = makeCaptureWriter({.host = description.host, .start = description.start}, file);
            writer->write({.time = 10s,
                           .processes = {{.id = {42, 1s}, .name = "train", .commandLine = "train -v", .watched = true}},
                           .series = {{0, &metric("cpu.utilization"), {}, "script"}},
                           .samples = {{0, 10s, 50.0}}});
            writer->finish();
        }));
    }

    void start()
    {
        workspace_ = std::make_unique<Workspace>();
        window_ = &workspace_->showLive(startLiveFeed({.interval = 50ms}));
    }

    void quit()
    {
        workspace_.reset();
        Spool::closeAll();
    }

    /// Besides the `kept` ones, the window's own recording is listed.
    void startAndList(int kept)
    {
        start();
        window_->findChild<QAction*>("earlierRecordings")->trigger();
        view_ = window_->findChild<RecordingView*>();
        QVERIFY(QTest::qWaitForWindowActive(view_->window()));
        QTRY_COMPARE_WITH_TIMEOUT(view_->model()->rowCount(), kept + 1, timeout);
    }

    QStringList column(int number) const
    {
        QStringList texts;
        for (int row = 0; row < view_->model()->rowCount(); ++row) {
            texts << view_->model()->index(row, number).data(Qt::AccessibleTextRole).toString();
        }
        return texts;
    }

    void click(int row, int number = RecordingModel::Command, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::mouseClick(view_->viewport(), Qt::LeftButton, modifiers,
                          view_->visualRect(view_->model()->index(row, number)).center());
    }

    bool enabled(const char* action) const { return view_->findChild<QAction*>(action)->isEnabled(); }
    QString summary() const { return window_->findChild<QLabel*>("keptSummary")->text(); }
    QMessageBox* question() const { return window_->findChild<QMessageBox*>(); }

    void answer(const QString& text) const
    {
        QVERIFY(question() != nullptr);
        clickButton(*question(), text);
        QTRY_VERIFY_WITH_TIMEOUT(question() == nullptr, timeout);
    }

    static QByteArray bytesOf(const QString& name)
    {
        QFile file(name);
        return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
    }

private slots:
    void init()
    {
        tree_ = std::make_unique<ScratchTree>();
        Spool::closeAll();
        QDir(QString::fromStdString(KeptRecordings::ofUser().folder())).removeRecursively();
    }

    void cleanup()
    {
        quit();
        Configuration().remove({});
    }

    void theModelChangesOnlyTheRowsThatDiffer()
    {
        RecordingModel model;
        const QAbstractItemModelTester tester(&model);
        RecordingView view(model);
        const QAbstractItemModelTester sortedTester(view.model());
        std::vector recordings{describe("a"), describe("b"), describe("c")};
        model.setRecordings(recordings);
        view.select([](const KeptRecording& each) { return each.note.command == "b"; });
        const QSignalSpy changes(&model, &RecordingModel::dataChanged);
        model.setRecordings(recordings);
        QCOMPARE(changes.size(), 0);

        recordings[1].pinned = true;
        model.setRecordings({describe("d"), recordings[1], describe("e")});
        QCOMPARE(changes.size(), 1);
        QCOMPARE(model.rowCount(), 3);
        QVERIFY(view.selected() == std::vector{recordings[1]});
        model.setRecordings({});
        QCOMPARE(view.model()->rowCount(), 0);
    }

    void eachOutcomeIsNamed()
    {
        KeptRecording elsewhere = describe("job", std::nullopt, State::InProgress);
        elsewhere.writerHost = "node7";
        KeptRecording watching = describe("python", std::nullopt);
        watching.watchedOnly = true;
        RecordingModel model;
        RecordingView view(model);
        view_ = &view;
        model.setRecordings({elsewhere, watching, describe("job", 0), describe("job", 128 + SIGKILL),
                             describe("job", 255), describe("job", std::nullopt),
                             describe("job", std::nullopt, State::Interrupted), describe("job", 3, State::Rescued)});
        view.sortByColumn(RecordingModel::Started, Qt::AscendingOrder);
        QStringList outcomes = column(RecordingModel::Outcome);
        outcomes.sort();
        QCOMPARE(outcomes, QStringList({"Being recorded on node7", "Closed", "Ended by SIGKILL", "Exited with status 0",
                                        "Exited with status 255", "Interrupted", "Rescued · Exited with status 3",
                                        "Still running when closed"}));
    }

    void rowsSortByValueAndFilterByEveryWord()
    {
        std::vector recordings{describe("train --fast"), describe("eval"),
                               describe("train " + std::string(1 << 20, 'x') + " end", 1)};
        recordings[0].size = 900;
        recordings[1].size = 2 << 20;
        recordings[2].size = 30 << 10;
        RecordingModel model;
        RecordingView view(model);
        view_ = &view;
        model.setRecordings(recordings);
        QVERIFY(view.isColumnHidden(RecordingModel::Host));
        QCOMPARE(column(RecordingModel::Command).mid(1), QStringList({"eval", "train --fast"}));
        QVERIFY(column(RecordingModel::Command).front().size() < 1000);
        view.sortByColumn(RecordingModel::Size, Qt::DescendingOrder);
        QCOMPARE(column(RecordingModel::Command).front(), "eval");
        QCOMPARE(column(RecordingModel::Command).back(), "train --fast");

        view.setFilter("END train");
        QCOMPARE(column(RecordingModel::Outcome), QStringList{"Exited with status 1"});
        recordings[1].host = "node7";
        model.setRecordings(recordings);
        view.setFilter("node7");
        QCOMPARE(column(RecordingModel::Command), QStringList{"eval"});
        QVERIFY(!view.isColumnHidden(RecordingModel::Host));
    }

    void aCommandStaysText()
    {
        RecordingModel model;
        model.setRecordings({describe("<img src=x>\n\x1b[2J")});
        const QModelIndex cell = model.index(0, RecordingModel::Command);
        QVERIFY(!cell.data().toString().contains(QRegularExpression("[\\n\\x1b]")));
        QVERIFY(cell.data(Qt::ToolTipRole).toString().contains("&lt;img src=x&gt;"));
    }

    void aClosedWindowAndAnotherProcessBothReachTheOpenList()
    {
        startAndList(0);
        MainWindow& other = workspace_->showLive(startLiveFeed({.interval = 50ms}));
        QTRY_COMPARE_WITH_TIMEOUT(column(RecordingModel::Outcome), QStringList(2, "Being recorded"), timeout);
        other.close();
        QTRY_COMPARE_WITH_TIMEOUT(column(RecordingModel::Outcome), QStringList({"Closed", "Being recorded"}), timeout);
        keep(describe("from elsewhere"));
        QTRY_VERIFY_WITH_TIMEOUT(column(RecordingModel::Command).contains("from elsewhere"), timeout);
        QCOMPARE(window_->findChild<QToolButton*>("earlierSummary")->text(), "Earlier recordings: 2");
    }

    void enterOpensTheNewestAndItsWindowOutlivesTheFile()
    {
        keep(describe("older"));
        const QString file = keep(describe("newer"));
        startAndList(2);
        QTest::keyClick(view_, Qt::Key_Return);
        QTRY_COMPARE_WITH_TIMEOUT(workspace_->windows().size(), 2U, timeout);
        const MainWindow& opened = *workspace_->windows().back();
        QVERIFY(opened.windowTitle().startsWith("newer, 2026-03-0"));
        QVERIFY(QFile::remove(file));
        opened.findChild<QAction*>("save")->trigger();
        chooseFile(opened, path("saved.loadline"));
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(path("saved.loadline")), timeout);
        QCOMPARE(openRecording(path("saved.loadline").toStdString())->next()->samples.size(), 1U);
    }

    void severalOpenInOneWindowAndOpenRecentHasThemToo()
    {
        for (const char* host : {"node1", "node2"}) {
            KeptRecording recording = describe("a && b");
            recording.host = host;
            keep(recording);
        }
        startAndList(2);
        click(1);
        click(2, RecordingModel::Command, Qt::ShiftModifier);
        clickButton(*view_->window(), "&Open");
        QTRY_COMPARE_WITH_TIMEOUT(workspace_->windows().size(), 2U, timeout);
        QVERIFY(workspace_->windows().back()->windowTitle().startsWith("node1 and 1 more"));

        window_->recentMenu().popup({});
        QVERIFY(window_->recentMenu().actions().back()->text().startsWith("a &&&& b"));
        window_->recentMenu().actions().back()->trigger();
        QTRY_COMPARE_WITH_TIMEOUT(workspace_->windows().size(), 3U, timeout);
    }

    void savingCopiesUnlessCommandLinesAreLeftOut()
    {
        const QString file = keep(describe("train -v"));
        startAndList(1);
        QTest::keyClick(view_, Qt::Key_S, Qt::ControlModifier);
        chooseFile(*window_, path("copy"));
        QTRY_COMPARE_WITH_TIMEOUT(bytesOf(path("copy.loadline")), bytesOf(file), timeout);
        QTRY_COMPARE_WITH_TIMEOUT(recentFiles(), QStringList{path("copy.loadline")}, timeout);

        Preferences preferences = Preferences::load();
        preferences.commandLines = false;
        QVERIFY(preferences.store());
        clickButton(*view_->window(), "&Save As…");
        chooseFile(*window_, path("shared"));
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(path("shared.loadline")), timeout);
        const FramePtr frame = openRecording(path("shared.loadline").toStdString())->next();
        QVERIFY(frame->processes.at(0).name == "train" && frame->processes.at(0).commandLine.empty());
    }

    void aRescuedTableOpensAndARescuedTraceIsSaved()
    {
        const auto rescue = [this](const char* ending, const char* text) {
            KeptRecordings::ofUser().add(describe("job", 0, State::Rescued), ending,
                                         [&](ByteSink& file) { file.write(text); });
        };
        rescue(".csv", "time,elapsed_s,host,metric,value\n2026-03-01T00:00:07.250Z,0.250,node7,cpu.utilization,12\n");
        rescue(".json", "[]");
        startAndList(2);
        click(1);
        QVERIFY(!enabled("openRecording"));
        click(2, RecordingModel::Command, Qt::ControlModifier);
        clickButton(*view_->window(), "&Save As…");
        chooseFile(*window_, path(""));
        QTRY_COMPARE_WITH_TIMEOUT(QDir(path("")).entryList({"loadline-*.csv", "loadline-*.json"}).size(), 2, timeout);
        QCOMPARE(bytesOf(QDir(path("")).entryInfoList({"*.json"}).front().filePath()), "[]");

        clickButton(*view_->window(), "&Open");
        QTRY_COMPARE_WITH_TIMEOUT(workspace_->windows().size(), 2U, timeout);
        QCOMPARE(window_->banner().messages(), QStringList());
    }

    void deletingAsksAndSparesWhatIsBeingRecorded()
    {
        const QString first = keep(describe("first"));
        const QString second = keep(describe("second"));
        startAndList(2);
        click(0);
        QVERIFY(enabled("openRecording") && !enabled("pinRecording") && !enabled("deleteRecording"));
        view_->selectAll();
        QTest::keyClick(view_, Qt::Key_Delete);
        QVERIFY(question()->text().startsWith("Delete 2 recordings"));
        answer("Cancel");
        QVERIFY(QFile::exists(first) && QFile::exists(second));

        clickButton(*view_->window(), "&Delete…");
        answer("&Delete");
        QTRY_COMPARE_WITH_TIMEOUT(column(RecordingModel::Outcome), QStringList{"Being recorded"}, timeout);
        QVERIFY(!QFile::exists(first) && !QFile::exists(second));
    }

    void aLowerLimitDeletesOnlyOnceAppliedAndNeverWhatIsPinned()
    {
        for (const char* command : {"a", "b", "c", "d"}) {
            keep(describe(command));
        }
        startAndList(4);
        click(4, RecordingModel::Pinned);
        QTRY_COMPARE_WITH_TIMEOUT(column(RecordingModel::Pinned).back(), "Pinned", timeout);
        auto* count = window_->findChild<QSpinBox*>("keptCount");
        count->selectAll();
        QTest::keyClicks(count, "1");
        QVERIFY2(summary().contains("deletes the oldest 2 recordings"), qPrintable(summary()));
        QTest::keyClick(count, Qt::Key_Return);
        answer("Cancel");
        QCOMPARE(loadKeptLimits().count, 50U);
        QCOMPARE(KeptRecordings::ofUser().list().size(), 5U);

        clickButton(*view_->window(), "&Apply");
        answer("&Delete");
        QTRY_COMPARE_WITH_TIMEOUT(column(RecordingModel::Command).mid(1), QStringList({"d", "a"}), timeout);
        QCOMPARE(loadKeptLimits().count, 1U);
    }

    void withNoneKeptClosingLeavesOnlyThePinned()
    {
        KeptRecording pinned = describe("pinned");
        pinned.pinned = true;
        keep(pinned);
        keep(describe("old"));
        QVERIFY(storeKeptLimits({.count = 0}));
        startAndList(1);
        QTRY_COMPARE_WITH_TIMEOUT(window_->findChild<QToolButton*>("earlierSummary")->text(), "Recordings are not kept",
                                  timeout);
        QTRY_VERIFY_WITH_TIMEOUT(column(RecordingModel::Outcome).contains("Being recorded"), timeout);
        quit();
        QCOMPARE(KeptRecordings::ofUser().list().size(), 1U);
        QVERIFY(KeptRecordings::ofUser().list().front().pinned);
    }

    void aWindowClosesUnderLimitsThatAnotherProcessHasRaised()
    {
        QVERIFY(storeKeptLimits({.count = 1}));
        const QString file = keep(describe("old"));
        startAndList(1);
        QVERIFY(storeKeptLimits({.count = 2}));
        quit();
        QCOMPARE(KeptRecordings::ofUser().list().size(), 2U);
        QVERIFY(QFile::exists(file));
    }

    void aDamagedSettingDeletesNothing()
    {
        Configuration().setValue("kept/maxCount", "many");
        Configuration().setValue("kept/maxBytes", "-1");
        QVERIFY(loadKeptLimits() == KeptLimits());
    }

    void aCrashIsOfferedOnce()
    {
        keep(describe("crashed", std::nullopt, State::Interrupted));
        keep(describe("later"));
        start();
        QTRY_VERIFY_WITH_TIMEOUT(window_->banner().messages().join(u' ').contains("as far as it came: crashed"),
                                 timeout);
        clickButton(window_->banner(), "Show in Earlier Recordings");
        QCOMPARE(window_->findChild<RecordingView*>()->selected().at(0).note.command, "crashed");
        QTRY_COMPARE_WITH_TIMEOUT(window_->banner().messages(), QStringList(), timeout);

        quit();
        keep(describe("crashed again", std::nullopt, State::Interrupted));
        start();
        QTRY_VERIFY_WITH_TIMEOUT(window_->banner().messages().join(u' ').contains("as far as it came: crashed again"),
                                 timeout);
    }
};

LOADLINE_REGISTER_TEST(EarlierTest)
#include "earlier_test.moc"
