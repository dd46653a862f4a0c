#include "ui/sidebar/processes/process_picker.h"

#include "tests/gui/pointer.h"
#include "tests/gui/process_rows.h"
#include "tests/gui/registry.h"
#include "ui/models/processes/process_model.h"
#include "ui/settings/configuration.h"
#include "ui/theme/process_colors.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;

class PickerTest : public QObject {
    Q_OBJECT

    ProcessColors colors_;
    std::unique_ptr<ProcessModel> model_;
    std::unique_ptr<ProcessPicker> picker_;
    QTreeView* view_ = nullptr;
    QLineEdit* filter_ = nullptr;

    /// Parents 100, 102... each with the next PID as its child.
    static ProcessListChanges families(int count, int busiest)
    {
        ProcessListChanges changes;
        for (Pid pid = 100; pid < 100 + 2 * count; pid += 2) {
            changes.changed.push_back(processRow(pid, 0, "parent", pid == busiest ? 100 : 0));
            changes.changed.push_back(processRow(pid + 1, pid, "child" + std::to_string(pid + 1)));
        }
        return changes;
    }
    QString footer() const { return picker_->findChild<QLabel*>("pickerFooter")->text(); }
    int pidAt(QPoint point) const { return view_->indexAt(point).siblingAtColumn(1).data().toInt(); }
    void movePointerAway() { QTest::mouseMove(picker_->windowHandle(), filter_->geometry().center()); }

private slots:
    void init()
    {
        model_ = std::make_unique<ProcessModel>();
        new QAbstractItemModelTester(model_.get(), model_.get());
        picker_ = std::make_unique<ProcessPicker>(*model_, colors_);
        view_ = picker_->findChild<QTreeView*>();
        filter_ = picker_->findChild<QLineEdit*>();
        model_->apply(families(20, 0));
        picker_->resize(500, 400);
        picker_->show();
        QVERIFY(QTest::qWaitForWindowActive(picker_.get()));
        movePointerAway();
    }
    void cleanup()
    {
        picker_.reset();
        Configuration().remove("picker");
    }

    void aClickOnTheBoxWatchesAFamilyInColour()
    {
        QVERIFY(footer().startsWith("Tick a process"));
        clickTickBox(*view_, rowOf(*model_, 102));
        QCOMPARE(footer(), "Watching 2 of 40 processes.");

        const QImage row = view_->viewport()->grab(view_->visualRect(rowOf(*model_, 103))).toImage();
        int coloured = 0;
        for (int x = 0; x < row.width(); ++x) {
            coloured += row.pixelColor(x, row.height() / 2 - 4) == colors_.color(task(103)) ? 1 : 0;
        }
        QVERIFY(coloured > 0);
    }

    void onlyTheRowThatChangedIsPaintedAgain()
    {
        struct Painted : QObject {
            QRegion region;
            bool eventFilter(QObject* /*watched*/, QEvent* event) override
            {
                if (event->type() == QEvent::Paint) {
                    region += static_cast<QPaintEvent*>(event)->region();
                }
                return false;
            }
        } painted;
        model_->apply({.changed = {processRow(104, 0, "parent", 10)}});
        QTest::qWait(100);
        view_->viewport()->installEventFilter(&painted);

        model_->apply({.changed = {processRow(104, 0, "parent", 20)}});
        QTRY_VERIFY(!painted.region.isEmpty());
        const QRect cell = view_->visualRect(rowOf(*model_, 104));
        QCOMPARE(painted.region.boundingRect(), QRect(0, cell.y(), view_->viewport()->width(), cell.height()));
    }

    void aProcessCanBePickedByKeyboardAlone()
    {
        picker_->focusFilter();
        QTest::keyClicks(QApplication::focusWidget(), "child107");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Down);
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Space);
        QVERIFY(isTicked(rowOf(*model_, 107)));
        QVERIFY(!isTicked(rowOf(*model_, 106)));
    }

    void aClickOnAHeadingSorts()
    {
        const QHeaderView* header = view_->header();
        const QPoint pid(header->sectionViewportPosition(1) + header->sectionSize(1) / 2, header->height() / 2);
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, pid);
        QCOMPARE(pidAt({60, 5}), 100);
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, pid);
        QCOMPARE(pidAt({60, 5}), 138);
    }

    void selectionExpansionAndScrollSurviveUpdates()
    {
        view_->collapse(rowOf(*model_, 104));
        view_->setCurrentIndex(rowOf(*model_, 111));
        view_->verticalScrollBar()->setValue(7);

        ProcessListChanges changes = families(22, 104);
        changes.changed.erase(changes.changed.begin(), changes.changed.begin() + 2);
        changes.removed = {task(100), task(101)};
        model_->apply(changes);
        QCoreApplication::processEvents();

        QCOMPARE(view_->selectionModel()->selectedRows(), QModelIndexList{rowOf(*model_, 111)});
        QVERIFY(!view_->isExpanded(rowOf(*model_, 104)));
        QVERIFY(view_->isExpanded(rowOf(*model_, 142)));
        QCOMPARE(view_->verticalScrollBar()->value(), 7);
    }

    void theViewStaysPutWhenTheSelectedProcessExits()
    {
        view_->setCurrentIndex(rowOf(*model_, 103));
        model_->apply({.removed = {task(103)}});
        QCoreApplication::processEvents();
        QVERIFY(!view_->selectionModel()->hasSelection());
        QCOMPARE(view_->verticalScrollBar()->value(), 0);
    }

    void aFilterLooksIntoClosedBranchesAndLeavesThemClosed()
    {
        view_->collapse(rowOf(*model_, 104));
        QTest::keyClicks(filter_, "child105");
        QVERIFY(view_->isExpanded(rowOf(*model_, 104)));
        QTest::keyClick(filter_, Qt::Key_Escape);
        QCOMPARE(model_->rowCount(), 20);
        QVERIFY(!view_->isExpanded(rowOf(*model_, 104)));
    }

    void theRowUnderThePointerStaysThere()
    {
        const QPoint point = view_->visualRect(rowOf(*model_, 102)).center();
        QTest::mouseMove(picker_->windowHandle(), view_->viewport()->mapTo(picker_.get(), point));
        model_->apply(families(20, 130));
        QCOMPARE(pidAt(point), 102);
        movePointerAway();
        QCOMPARE(pidAt(point), 100);
    }

    void columnsGiveWayToNamesInANarrowPane()
    {
        QVERIFY(view_->isColumnHidden(static_cast<int>(ProcessColumn::Gpu)));
        picker_->setGpuColumnsVisible(true);
        picker_->resize(260, 400);
        const QModelIndex child = rowOf(*model_, 101);
        QTRY_VERIFY(view_->width() < 260 && view_->visualRect(child).width() >= view_->sizeHintForIndex(child).width());
        QVERIFY(!view_->isColumnHidden(static_cast<int>(ProcessColumn::Cpu)));

        picker_->resize(picker_->sizeHint().width(), 400);
        QTRY_COMPARE(view_->header()->count() - view_->header()->hiddenSectionCount(), 6);
    }

    void aDeepProcessKeepsRoomForItsName()
    {
        ProcessListChanges chain;
        for (Pid pid = 1; pid <= 14; ++pid) {
            chain.changed.push_back(processRow(pid, pid - 1, "pt_data_worker", 50));
        }
        model_->apply(chain);
        const QModelIndex deepest = rowOf(*model_, 14);
        QVERIFY(view_->visualRect(deepest).width() >= view_->sizeHintForIndex(deepest).width());
    }

    void aPatternThatMatchesNothingIsNamed()
    {
        model_->setWatchList({.names = {"<b>pyhton*"}});
        model_->apply(families(20, 0));
        QCOMPARE(footer(), "Waiting for a process that matches the name '<b>pyhton*'.");
        QCOMPARE(picker_->findChild<QLabel*>("pickerFooter")->textFormat(), Qt::PlainText);
    }

    void unreadableProcessesAreCounted()
    {
        model_->apply({.unreadable = 120});
        QVERIFY(footer().contains("120 more"));
    }
};

LOADLINE_REGISTER_TEST(PickerTest)
#include "picker_test.moc"
