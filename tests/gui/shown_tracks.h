#pragma once

#include "tests/gui/shown_timeline.h"
#include "ui/timeline/tracks/add_track_dialog.h"
#include "ui/timeline/tracks/track_controls.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAction>
#include <QApplication>
#include <QContextMenuEvent>
#include <QLineEdit>
#include <QMenu>
#include <QTreeWidget>

namespace loadline::test {

/// A machine and a job, with the actions and the stored layout that a window adds.
struct Tracks : Timeline {
    ui::TrackControls controls{view.tracks(), &view};
    TaskId job = history.addProcess(6, "job");

    Tracks()
    {
        view.addAction(controls.add);
        history.hold("cpu.utilization", {}, 25);
        history.hold("swap.used", {}, gib);
        history.hold("process.cpu", {.process = job}, 40);
        history.hold("process.memory.rss", {.process = job}, gib);
        tick(2);
        activate();
    }
    void activate()
    {
        view.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&view));
    }
    QPoint on(const QWidget& widget) const { return widget.mapTo(&view, QPoint(60, widget.height() / 2)); }
    void drag(QPoint from, QPoint to)
    {
        QTest::mousePress(view.windowHandle(), Qt::LeftButton, {}, from);
        QTest::mouseMove(view.windowHandle(), (from + to) / 2);
        tick();
        QTest::mouseMove(view.windowHandle(), to);
        QTest::mouseRelease(view.windowHandle(), Qt::LeftButton, {}, to);
        tick();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(view.windowHandle(), key, modifiers);
        tick();
    }
    void choose(QWidget& handle, const char* command)
    {
        QContextMenuEvent request(QContextMenuEvent::Keyboard, {60, 5}, handle.mapToGlobal(QPoint(60, 5)));
        QCoreApplication::sendEvent(&handle, &request);
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->findChild<QAction*>(command)).center());
        tick();
    }
    QTreeWidget& search(const QString& words)
    {
        activate();
        press(Qt::Key_D, Qt::ControlModifier);
        const ui::AddTrackDialog* dialog = shown<ui::AddTrackDialog>().at(0);
        QTest::keyClicks(dialog->findChild<QLineEdit*>(), words);
        return *dialog->findChild<QTreeWidget*>();
    }
    void confirm()
    {
        QTest::keyClick(shown<ui::AddTrackDialog>().at(0)->findChild<QLineEdit*>(), Qt::Key_Return);
        tick();
    }
    void add(const QString& words)
    {
        search(words);
        confirm();
    }
};

} // namespace loadline::test
