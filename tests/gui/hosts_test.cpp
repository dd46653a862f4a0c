#include "core/formats/capture/capture_writer.h"
#include "core/platform/files/output_file.h"
#include "tests/gui/choose_file.h"
#include "tests/gui/drop.h"
#include "tests/gui/host_feed.h"
#include "tests/gui/live_feeds.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/dialogs/export/export_dialog.h"
#include "ui/dialogs/export/host_files.h"
#include "ui/models/processes/process_model.h"
#include "ui/pages/findings/finding_card.h"
#include "ui/pages/page.h"
#include "ui/pages/report_view.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/timeline/hosts/host_groups.h"
#include "ui/timeline/hosts/host_heading.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/summary/summary_tiles.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_header.h"
#include "ui/timeline/tracks/track_stack.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/duration_box.h"

#include <QApplication>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QMimeData>
#include <QPointer>
#include <QScrollBar>
#include <QTableView>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

#define EVENTUALLY(actual, expected) QTRY_COMPARE_WITH_TIMEOUT(actual, expected, timeout)

class HostsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<ScratchTree> tree_;
    std::unique_ptr<Workspace> workspace_;
    std::vector<HostFeed*> feeds_;
    MainWindow* window_ = nullptr;

    /// The GPU of the first is at 10 %, that of the second at 20 %, and so on.
    void show(const std::vector<std::string>& names, int seconds = 20)
    {
        std::vector<std::unique_ptr<Feed>> feeds;
        for (const std::string& name : names) {
            auto feed = std::make_unique<HostFeed>(name, 10 * (feeds_.size() + 1));
            feeds_.push_back(feed.get());
            feeds.push_back(std::move(feed));
        }
        window_ = &workspace_->showHosts(std::move(feeds));
        QVERIFY(QTest::qWaitForWindowActive(window_, timeout));
        for (HostFeed* feed : feeds_) {
            feed->job.tick(seconds);
        }
        EVENTUALLY(timeline().axis().extent().to, Nanoseconds(seconds * 1s));
    }

    static std::vector<std::unique_ptr<Feed>> oneHost(const std::string& name)
    {
        std::vector<std::unique_ptr<Feed>> feeds;
        feeds.push_back(std::make_unique<HostFeed>(name, 0));
        return feeds;
    }

    TimelineView& timeline() const { return *window_->findChild<TimelineView*>(); }
    HostLane& lane(int number) const { return *window_->findChildren<HostLane*>().at(number); }
    QString path(const char* name) const { return QString::fromStdString(tree_->path("/") + name); }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(window_->windowHandle(), key, modifiers);
    }
    void trigger(const char* action) const { window_->findChild<QAction*>(action)->trigger(); }
    void clickHeading(int number, int x = 60) const
    {
        QTest::mouseClick(&lane(number).heading(), Qt::LeftButton, {}, {x, 10});
    }
    QString gpuTile() const { return window_->findChild<SummaryTiles*>()->tiles().front().value; }
    QStringList headings() const
    {
        QStringList texts;
        for (const HostHeading* heading : window_->findChildren<HostHeading*>()) {
            if (heading->isVisible()) {
                texts << heading->name() + ": " + heading->figures().section(" · ", 0, 0);
            }
        }
        return texts;
    }

    QString capture(const char* name, const std::string& host, std::chrono::seconds start, int seconds) const
    {
        HostFeed feed(host, 50);
        OutputFile file(path(name).toStdString(), OutputFile::Mode::InPlace, true);
        const auto writer = makeCaptureWriter({.host = host, .start = WallTime(1'772'360'100s + start)}, file);
        connect(&feed, &Feed::frameArrived, this, [&writer](const FramePtr& frame) { writer->write(*frame); });
        feed.job.tick(seconds);
        writer->finish();
        return path(name);
    }

private slots:
    void init()
    {
        tree_ = std::make_unique<ScratchTree>();
        workspace_ = std::make_unique<Workspace>();
    }

    void cleanup()
    {
        workspace_.reset();
        feeds_.clear();
        Configuration().remove({});
    }

    void everyHostHasItsOwnFiguresUnderOneCursorAndSelection()
    {
        show({"a", "<b>b"});
        EVENTUALLY(headings(), QStringList({"a: GPU 10 %", "<b>b: GPU 20 %"}));
        QCOMPARE(window_->windowTitle(), "a and 1 more — Loadline");

        const TimeAxis& axis = timeline().axis();
        const auto xOf = [&axis](Nanoseconds time) { return axis.left() + qRound(axis.scale().columnOf(time)); };
        const int y = lane(1).heading().mapTo(window_, QPoint(0, 10)).y();
        const int left = timeline().mapTo(window_, QPoint()).x();
        QTest::mousePress(window_->windowHandle(), Qt::LeftButton, Qt::ShiftModifier, {left + xOf(5s), y});
        QTest::mouseMove(window_->windowHandle(), {left + xOf(15s), y});
        QVERIFY(axis.selection() && std::chrono::abs(axis.selection()->length() - 10s) < 500ms);
        for (const int number : {0, 1}) {
            QVERIFY(lane(number).trackAxis().selection() == axis.selection());
            QVERIFY(std::chrono::abs(lane(number).trackAxis().instant() - 15s) < 500ms);
        }
        QTest::mouseRelease(window_->windowHandle(), Qt::LeftButton, {}, {left + xOf(15s), y});
    }

    void aHostThatFallsBehindShowsNoOldValueAsNew()
    {
        show({"a", "b"});
        feeds_[1]->job.tick(1);
        EVENTUALLY(timeline().axis().extent().to, Nanoseconds(21s));
        QCOMPARE(headings().front(), "a: GPU 10 %");
        feeds_[1]->job.tick(10);
        EVENTUALLY(timeline().axis().scale().visible.to, Nanoseconds(31s));
        QVERIFY(!headings().front().contains("10"));
        QCOMPARE(gpuTile(), "");
    }

    void thePanesAndTheirKeysFollowTheCurrentHost()
    {
        show({"a", "b"});
        QCOMPARE(gpuTile(), "10 %");
        EVENTUALLY(feeds_[0]->settings().processList, true);
        press(Qt::Key_F8);
        window_->findChild<QLineEdit*>("processFilter")->setText("only on a");

        clickHeading(1);
        QCOMPARE(gpuTile(), "20 %");
        QVERIFY(!feeds_[0]->settings().processList && feeds_[1]->settings().processList);
        QCOMPARE(window_->findChild<QComboBox*>("currentHost")->currentText(), "b");
        QCOMPARE(window_->findChildren<QAction*>("inspector").size(), 1);
        QVERIFY(window_->findChild<QLabel*>("inspectorHint")->isVisible());
        press(Qt::Key_F8);
        QVERIFY(!window_->findChild<QLabel*>("inspectorHint")->isVisible());

        emit feeds_[1]->processListChanged({.complete = true, .changed = {{.id = {7, 1s}, .name = "train"}}});
        auto* list = window_->findChild<QLineEdit*>("processFilter")->parentWidget()->findChild<QTreeView*>();
        EVENTUALLY(list->model()->match(list->model()->index(0, 0), Qt::DisplayRole, "train").size(), 1);
        clickTickBox(*list, list->model()->match(list->model()->index(0, 0), Qt::DisplayRole, "train").front());
        QCOMPARE(feeds_[1]->settings().watch.processes.size(), 1U);
        QVERIFY(feeds_[0]->settings().watch.processes.empty());

        press(Qt::Key_PageDown, Qt::ControlModifier);
        QCOMPARE(gpuTile(), "10 %");
        QCOMPARE(window_->findChild<QLineEdit*>("processFilter")->text(), "only on a");
        QVERIFY(window_->findChild<QLineEdit*>("processFilter")->isVisible());
    }

    void thereIsOneSetOfPanesAndActionsWhateverTheNumberOfHosts()
    {
        show({"a"});
        const qsizetype pages = window_->findChildren<Page*>().size();
        const auto counts = [this] {
            return QList{window_->findChildren<ThreadPane*>().size(), window_->findChildren<ProcessPicker*>().size(),
                         window_->findChildren<QAction*>("addTrack").size()};
        };
        QCOMPARE(counts(), QList<qsizetype>({1, 1, 1}));
        workspace_->addHost(*window_, std::make_unique<HostFeed>("b", 70));
        QCOMPARE(counts(), QList<qsizetype>({1, 1, 1}));
        const auto isPage = [](const QWidget* widget) { return qobject_cast<const Page*>(widget) != nullptr; };
        QCOMPARE(std::ranges::count_if(QApplication::allWidgets(), isPage), pages); // Not even out of sight.
    }

    void eachHostKeepsItsThreadFilterAndTheInspectorFollows()
    {
        show({"a", "b"});
        auto* filter = window_->findChild<QLineEdit*>("threadFilter");
        const QTableView& table = *timeline().threads().findChild<QTableView*>();
        const int allRows = table.model()->rowCount();
        filter->setText("no such thread");
        QCOMPARE(table.model()->rowCount(), 0);
        timeline().axis().select(TimeRange{5s, 15s});
        const auto figures = [this] {
            return textOf(dynamic_cast<ReportView&>(*window_->findChild<QTreeView*>("inspectorRows")).report());
        };
        EVENTUALLY(figures().contains("10 %"), true);

        clickHeading(1);
        QVERIFY(filter->text().isEmpty() && allRows > 0);
        QCOMPARE(table.model()->rowCount(), allRows);
        QCOMPARE(timeline().threads().findChild<TrackHeader*>()->text(), "Threads on b");
        QVERIFY(!figures().contains("10 %"));
        EVENTUALLY(figures().contains("20 %"), true);

        clickHeading(0);
        QCOMPARE(filter->text(), "no such thread");
        QCOMPARE(table.model()->rowCount(), 0);
    }

    void changingHostKeepsThePageInFrontAndEachHostsPlaceAndDropsADraftRule()
    {
        show({"a", "b"});
        const TaskId parent{7, 1s};
        for (HostFeed* feed : feeds_) {
            emit feed->processListChanged(
                {.complete = true,
                 .changed = {{.id = parent, .name = "sh"}, {.id = {8, 1s}, .parent = parent, .name = "job"}}});
        }
        auto& list = *window_->findChild<ProcessView*>();
        const auto first = [&list] { return list.model()->index(0, 0); };
        EVENTUALLY(list.isExpanded(first()), true);
        list.collapse(first());
        list.setCurrentIndex(first());
        auto& table = *timeline().threads().findChild<QTableView*>();
        table.setFixedHeight(table.horizontalHeader()->height() + table.rowHeight(0));
        table.selectRow(1);
        EVENTUALLY(table.verticalScrollBar()->maximum() > 5, true);
        table.verticalScrollBar()->setValue(5);
        timeline().axis().select(TimeRange{5s, 15s});
        EVENTUALLY(window_->findChild<QAction*>("inspector")->isChecked(), true);
        trigger("sources");
        trigger("watchRule");
        QVERIFY(window_->findChild<QLineEdit*>("rulePattern")->isVisible());

        trigger("nextHost");
        QVERIFY(!window_->findChild<QLineEdit*>("rulePattern")->isVisible());
        QVERIFY(list.isExpanded(first()) && !list.currentIndex().isValid() && !table.currentIndex().isValid());
        EVENTUALLY(window_->findChild<QLabel*>("inspectorTitle")->parentWidget()->isHidden(), false);
        QVERIFY(window_->findChild<QAction*>("sources")->isChecked());

        trigger("nextHost");
        QVERIFY(!list.isExpanded(first()) && list.currentIndex() == first());
        QCOMPARE(table.currentIndex().row(), 1);
        EVENTUALLY(table.verticalScrollBar()->value(), 5);
    }

    void quittingAsksAboutEveryWindowsUnwrittenDataBeforeItClosesAny()
    {
        const MainWindow& quiet = workspace_->showHosts(oneHost("quiet"));
        std::vector<MainWindow*> stalled;
        const auto openStalled = [&](const char* name) {
            auto feeds = oneHost(name);
            Feed& feed = *feeds.front();
            stalled.push_back(&workspace_->showHosts(std::move(feeds)));
            emit feed.storageChanged({.held = 1000});
        };
        openStalled("a");
        openStalled("b");
        const auto answer = [](const MainWindow* window, const char* button) {
            QTRY_VERIFY_WITH_TIMEOUT(window->findChild<QMessageBox*>() != nullptr, timeout);
            clickButton(*window->findChild<QMessageBox*>(), button);
            QTRY_VERIFY_WITH_TIMEOUT(window->findChild<QMessageBox*>() == nullptr, timeout);
        };
        ClosingGuard::quit();
        answer(stalled[0], "Close &Anyway");
        answer(stalled[1], "Cancel");
        QVERIFY(quiet.isVisible() && stalled[0]->isVisible() && stalled[1]->isVisible());

        ClosingGuard::quit();
        answer(stalled[0], "Close &Anyway");
        openStalled("late");
        const QPointer late(stalled[2]);
        QTRY_VERIFY_WITH_TIMEOUT(stalled[1]->findChild<QMessageBox*>() != nullptr, timeout);
        clickButton(*stalled[1]->findChild<QMessageBox*>(), "Close &Anyway");
        QTRY_VERIFY_WITH_TIMEOUT(late && late->findChild<QMessageBox*>() != nullptr, timeout);
        QVERIFY(quiet.isVisible());
        clickButton(*late->findChild<QMessageBox*>(), "Close &Anyway");
        EVENTUALLY(workspace_->windows().size(), 0U);
    }

    void theIntervalAndMarkersGoToAllHosts()
    {
        show({"a", "b"});
        window_->findChild<DurationBox*>("interval")->setDuration(2s);
        press(Qt::Key_M, Qt::ControlModifier);
        press(Qt::Key_Return);
        for (const HostFeed* feed : feeds_) {
            QCOMPARE(feed->settings().interval, Nanoseconds(2s));
            QCOMPARE(feed->markers, QStringList{"Marker 1"});
        }
    }

    void ofFourHostsOnlyTheFirstStartsUnfolded()
    {
        show({"a", "b", "c", "d"});
        EVENTUALLY(headings(), QStringList({"a: GPU 10 %", "b: GPU 20 %", "c: GPU 30 %", "d: GPU 40 %"}));
        QVERIFY(lane(0).tracks().isVisible() && !lane(2).tracks().isVisible());
        clickHeading(2, 12);
        QVERIFY(lane(2).tracks().isVisible() && !lane(2).tracks().entries().empty());
        QCOMPARE(gpuTile(), "10 %");
        EVENTUALLY(lane(2).height() >= lane(2).briefHeight(), true);
        trigger("foldHosts");
        QVERIFY(!lane(2).tracks().isVisible());
    }

    void hostsShareTheHeightWhileThatKeepsAllInSight()
    {
        show({"a", "b", "c"});
        const auto* groups = window_->findChild<HostGroups*>();
        EVENTUALLY(lane(0).height() < lane(0).minHeight(), true);
        EVENTUALLY(lane(2).geometry().bottom() < groups->height(), true);
        EVENTUALLY(lane(2).tracks().verticalScrollBar()->isVisible(), true);
        EVENTUALLY(groups->verticalScrollBar()->isVisible(), false);
        QCOMPARE(timeline().threads().findChild<TrackHeader*>()->text(), "Threads on a");

        window_->resize(window_->width(), window_->height() - groups->height() + 2 * lane(0).briefHeight());
        EVENTUALLY(groups->verticalScrollBar()->isVisible(), true);
        EVENTUALLY(lane(0).height() >= lane(0).minHeight(), true);
    }

    void oneHostHasAHeadingOnlyForItsLink()
    {
        show({"a"}, 0);
        QVERIFY(headings().isEmpty() && window_->findChild<QComboBox*>("currentHost") == nullptr);
        feeds_[0]->setLink({Feed::Link::Phase::Down, "No link: timed out", {}});
        QVERIFY(lane(0).heading().isVisible());
        QCOMPARE(lane(0).heading().link(), "No link: timed out");
        trigger("reconnectHosts");
        QCOMPARE(feeds_[0]->reconnections, 1);

        feeds_[0]->reach({.host = "a", .logicalCpus = 64});
        feeds_[0]->job.tick(3);
        EVENTUALLY(headings(), QStringList{"a: GPU 10 %"});
        QCOMPARE(timeline().axis().snapshot()->recording().logicalCpus, 64);
    }

    void aHostJoinsAndLeavesALiveWindow()
    {
        show({"a"});
        auto added = std::make_unique<HostFeed>("b", 70);
        const QPointer<HostFeed> feed = added.get();
        QCOMPARE(&workspace_->addHost(*window_, std::move(added)), window_);
        feed->job.tick(20);
        EVENTUALLY(gpuTile(), "70 %");
        emit feed->warning("It is full.");
        QCOMPARE(window_->banner().messages(), QStringList{"b: It is full."});

        trigger("removeHost");
        clickButton(*window_->findChild<QMessageBox*>(), "&Remove");
        EVENTUALLY(feed.isNull(), true);
        QCOMPARE(gpuTile(), "10 %");
        QVERIFY(headings().isEmpty());
        QCOMPARE(window_->windowTitle(), "a — Loadline");

        auto stranger = std::make_unique<HostFeed>("c", 0);
        stranger->reach({.host = "c", .start = WallTime(1s)});
        QVERIFY(&workspace_->addHost(*window_, std::move(stranger)) != window_);
    }

    void theFirstHostCanLeaveToo()
    {
        show({"a", "b"});
        trigger("removeHost");
        clickButton(*window_->findChild<QMessageBox*>(), "&Remove");
        EVENTUALLY(gpuTile(), "20 %");
        window_->activateWindow(); // No window manager does it once the question has gone.
        QVERIFY(QTest::qWaitForWindowActive(window_, timeout));
        press(Qt::Key_F8);
        QVERIFY(window_->findChild<QLabel*>("inspectorHint")->isVisible());
    }

    void aFindingNamesItsHostAndLeadsThere()
    {
        show({"a", "b", "c", "d"}, 1);
        feeds_[2]->job.hot = true;
        for (HostFeed* feed : feeds_) {
            feed->job.tick(60);
        }
        press(Qt::Key_F4);
        const auto hotCards = [this] {
            auto cards = window_->findChildren<FindingCard*>();
            cards.removeIf([](const FindingCard* card) { return !card->plainText().contains("<b>w-5"); });
            return cards;
        };
        EVENTUALLY(hotCards().isEmpty(), false);
        for (const FindingCard* card : hotCards()) {
            QVERIFY(card->plainText().startsWith("c: "));
        }
        hotCards().front()->click();
        QCOMPARE(gpuTile(), "30 %");
        EVENTUALLY(lane(2).isOpen(), true);
    }

    void oneExportHoldsAllHosts()
    {
        show({"a", "b"}, 3);
        trigger("exportData");
        window_->findChild<ExportDialog*>()->accept();
        chooseFile(*window_, path("all.csv"));
        QFile file(path("all.csv"));
        EVENTUALLY(file.exists(), true);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray text = file.readAll();
        QCOMPARE(text.count(",a,gpu,,,,,,,gpu.utilization,10,"), 3);
        QCOMPARE(text.count(",b,gpu,,,,,,,gpu.utilization,20,"), 3);
    }

    void savingWritesACaptureOfEachHostAndReplacesNone()
    {
        show({"a", "../b"}, 3);
        trigger("save");
        chooseFile(*window_, path("run.loadline"));
        EVENTUALLY(QFile::exists(path("run-_._b.loadline")), true);
        QCOMPARE(openRecording(path("run-a.loadline").toStdString())->recording().host, "a");
        QCOMPARE(openRecording(path("run-_._b.loadline").toStdString())->recording().host, "../b");

        QFile::remove(path("run-a.loadline"));
        EVENTUALLY(window_->findChildren<Job*>().size(), 0);
        trigger("save");
        chooseFile(*window_, path("run-%h.loadline"));
        EVENTUALLY(window_->banner().messages().size(), 1);
        QVERIFY(window_->banner().messages().front().contains("run-_._b.loadline is there already"));
        QVERIFY(!QFile::exists(path("run-a.loadline")));
    }

    void hostsOfOneNameGetDifferentFiles()
    {
        QCOMPARE(pathsForHosts("/%h/x-%h.loadline", {{"n"}, {"n"}, {"-%h"}}),
                 QStringList({"/%h/x-n.loadline", "/%h/x-n-2.loadline", "/%h/x-__h.loadline"}));
    }

    void droppedFilesOpenOnOneTimelineWithALaneForEachHost()
    {
        show({"live"}, 0);
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(capture("0.loadline", "late", 30s, 10)),
                      QUrl::fromLocalFile(capture("1.loadline", "late", 30s, 5)),
                      QUrl::fromLocalFile(capture("2.loadline", "early", 0s, 10))});
        dropOn(*window_, data);
        EVENTUALLY(workspace_->windows().size(), 2U);
        window_ = workspace_->windows().back();
        EVENTUALLY(timeline().axis().scale().visible, TimeRange(0s, 40s));
        QCOMPARE(headings().size(), 2);
        QCOMPARE(lane(0).heading().name(), "early");
        QCOMPARE(lane(1).snapshot()->extent(), TimeRange(30s, 40s));
        QVERIFY(!headings().front().contains("50") && headings().back() == "late: GPU 50 %");
    }
};

LOADLINE_REGISTER_TEST(HostsTest)
#include "hosts_test.moc"
