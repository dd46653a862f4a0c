#include "tests/gui/live_feeds.h"
#include "tests/gui/registry.h"
#include "ui/dialogs/launch/launch_control.h"
#include "ui/dialogs/shortcut_list.h"
#include "ui/pages/sources/source_row.h"
#include "ui/pages/sources/sources_page.h"
#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/settings/preferences.h"
#include "ui/shell/control_bar.h"
#include "ui/shell/main_window.h"
#include "ui/shell/window_memory.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/timeline/axis/navigator.h"
#include "ui/timeline/timeline_view.h"

#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QScreen>
#include <QTabBar>
#include <QTest>
#include <QToolButton>
#include <QTreeWidget>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// A window on this machine, as the workspace opens it.
struct OpenWindow {
    std::unique_ptr<LiveFeed> feed = startLiveFeed({.interval = 50ms});
    MainWindow window{*feed};

    OpenWindow()
    {
        new WindowMemory(window);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTRY_VERIFY_WITH_TIMEOUT(window.findChild<SourceRow*>() && find<TimelineView>().axis().snapshot(), timeout);
    }

    template <typename Object>
    Object& find(const QString& name = {}) const
    {
        return *window.findChild<Object*>(name);
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(window.windowHandle(), key, modifiers);
    }
    /// Among those of the toolbar whose actions are on offer.
    int countButtons(bool (*matches)(const QToolButton&)) const
    {
        const auto& bar = find<ControlBar>();
        return static_cast<int>(std::ranges::count_if(bar.actions(), [&](QAction* action) {
            const auto* button = qobject_cast<QToolButton*>(bar.widgetForAction(action));
            return action->isVisible() && button != nullptr && matches(*button);
        }));
    }
};

/// Qt names the parts of its own controls, or leaves them to their owner.
bool isPartOfAControl(const QWidget& widget)
{
    const QWidget* parent = widget.parentWidget();
    return widget.objectName().startsWith("qt_") || widget.focusProxy() != nullptr ||
           qobject_cast<const QHeaderView*>(&widget) || parent->inherits("QLineEdit") ||
           parent->inherits("QComboBoxPrivateContainer") || widget.inherits("QTableCornerButton");
}

QStringList namelessControls(const QWidget& window)
{
    QStringList nameless;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        const bool interactive = (widget->focusPolicy() & Qt::TabFocus) != 0 || widget->inherits("QAbstractButton");
        if (!interactive || !widget->isVisible() || isPartOfAControl(*widget)) {
            continue;
        }
        const QAccessibleInterface* accessible = QAccessible::queryAccessibleInterface(widget);
        // On Linux a combo box gives its value as its name.
        const QString name =
            widget->inherits("QComboBox") ? widget->accessibleName() : accessible->text(QAccessible::Name);
        if (name.isEmpty() && accessible->relations(QAccessible::Label).isEmpty()) {
            nameless << QStringLiteral("%1 '%2' in %3")
                            .arg(widget->metaObject()->className(), widget->objectName(),
                                 widget->parent()->metaObject()->className());
        }
    }
    return nameless;
}

/// Each command's keys, from the group with this title or else from all.
QMultiMap<QString, QString> listedKeys(const ShortcutList& list, const QString& group = {})
{
    QMultiMap<QString, QString> keys;
    for (QTreeWidgetItemIterator item(list.findChild<QTreeWidget*>(), QTreeWidgetItemIterator::NotHidden); *item;
         ++item) {
        if ((*item)->parent() != nullptr && (*item)->parent()->text(0).contains(group)) {
            for (const QString& key : (*item)->text(1).split("  or  ")) {
                keys.insert((*item)->text(0), key);
            }
        }
    }
    return keys;
}

} // namespace

class DesktopTest : public QObject {
    Q_OBJECT

private slots:
    void init() { Configuration().remove({}); }
    void cleanup() { Configuration().remove({}); }

    void everyControlHasAnAccessibleName()
    {
        const OpenWindow shown;
        shown.find<QAction>("sources").setChecked(true);
        shown.find<QAction>("inspector").setChecked(true);
        shown.find<LaunchControl>().enable({prepareProcess()});
        QCOMPARE(namelessControls(shown.window).join("; "), "");
        for (const char* opener : {"preferences", "exportData", "shortcuts", "launch", "alerts", "addTrack"}) {
            shown.find<QAction>(opener).trigger();
            auto dialogs = shown.window.findChildren<QDialog*>();
            dialogs.removeIf([](const QDialog* dialog) { return !dialog->isVisible(); });
            QVERIFY2(dialogs.size() == 1, opener);
            QCOMPARE(namelessControls(*dialogs.first()).join("; "), "");
            dialogs.first()->close();
        }
    }

    void noTwoShortcutsClash()
    {
        const OpenWindow shown;
        QMultiMap<QKeySequence, QString> uses;
        for (const QAction* action : shown.window.findChildren<QAction*>()) {
            for (const QKeySequence& keys : action->shortcuts()) {
                uses.insert(keys, action->text());
            }
        }
        for (const QAction* title : shown.window.menuBar()->actions()) {
            uses.insert(QKeySequence::mnemonic(title->text()), title->text());
        }
        for (const QWidget* widget : shown.window.findChildren<QWidget*>()) {
            const auto* label = qobject_cast<const QLabel*>(widget);
            if (widget->window() == &shown.window &&
                (widget->inherits("QAbstractButton") || (label && label->buddy()))) {
                const QString text = widget->property("text").toString();
                uses.insert(QKeySequence::mnemonic(text), text);
            }
        }
        uses.remove(QKeySequence());
        QVERIFY(uses.size() > 20);
        for (const QKeySequence& keys : uses.uniqueKeys()) {
            QVERIFY2(uses.count(keys) == 1, qPrintable(keys.toString() + ": " + uses.values(keys).join(", ")));
        }
    }

    void f1ListsTheKeysThatTheWindowHas()
    {
        OpenWindow shown;
        shown.window.addAction("&Brand New…", QKeySequence("Ctrl+Alt+B"));
        shown.press(Qt::Key_F1);
        const auto& list = shown.find<ShortcutList>();
        QVERIFY(list.isVisible() && !list.isModal());
        QCOMPARE(listedKeys(list, "File").value("Quit"), "Ctrl+Q");
        QCOMPARE(listedKeys(list).value("Brand New"), "Ctrl+Alt+B");
        QCOMPARE(listedKeys(list).value("Go to “Span”"), "Alt+N");

        QStringList taken{"M", "R"}; // MarkerField takes M, and R is taken only where there are markers.
        for (const auto& [first, last] :
             {std::pair(Qt::Key_Space, Qt::Key_AsciiTilde), {Qt::Key_Escape, Qt::Key_F12}}) {
            for (int key = first; key <= last; ++key) {
                for (const auto modifier : {Qt::NoModifier, Qt::ControlModifier}) {
                    const QKeyEvent press(QEvent::KeyPress, key, modifier);
                    if (shown.find<Navigator>().press(press)) {
                        taken << QKeySequence(press.keyCombination()).toString(QKeySequence::NativeText);
                    }
                }
            }
        }
        QStringList listed = listedKeys(list, "timeline").values();
        listed.sort();
        taken.removeDuplicates();
        taken.sort();
        QCOMPARE(listed.join(' '), taken.join(' '));

        QTest::keyClicks(list.findChild<QLineEdit*>(), "f11");
        QCOMPARE(listedKeys(list).keys(), QStringList{"Full Screen"});
    }

    void f6VisitsEveryPaneAndShowsWhereItIs()
    {
        const OpenWindow shown;
        shown.find<QAction>("sources").setChecked(true);
        QCoreApplication::processEvents();
        QList<QWidget*> visited;
        for (shown.press(Qt::Key_F6); !visited.contains(shown.window.focusWidget()); shown.press(Qt::Key_F6)) {
            visited << shown.window.focusWidget();
        }
        const auto place = [&visited](QWidget& widget) { return visited.indexOf(&widget); };
        QCOMPARE(place(shown.find<TimelineView>()), 0);
        QVERIFY(place(shown.find<QTabBar>()) > 0);
        QVERIFY(place(shown.find<QComboBox>("span")) > place(shown.find<QTabBar>()));
        QVERIFY(place(shown.find<ProcessView>()) > place(shown.find<QComboBox>("span")));

        const auto isOutlined = [&shown] {
            const QImage image = shown.find<TimelineView>().grab().toImage();
            return image.pixelColor(image.width() / 2, 0) == QApplication::palette().highlight().color();
        };
        QVERIFY(isOutlined());
        shown.press(Qt::Key_F6, Qt::ShiftModifier);
        QCOMPARE(shown.window.focusWidget(), visited.back());
        QVERIFY(!isOutlined());
    }

    void f11TogglesFullScreen()
    {
        const OpenWindow shown;
        shown.press(Qt::Key_F11);
        QTRY_VERIFY(shown.window.isFullScreen());
        shown.press(Qt::Key_F11);
        QTRY_VERIFY(!shown.window.isFullScreen());
    }

    void aSmallWindowDropsLabelsAndKeepsEveryButton()
    {
        OpenWindow shown;
        const auto unlabelled = [](const QToolButton& button) {
            return button.toolButtonStyle() == Qt::ToolButtonIconOnly;
        };
        shown.window.resize(3840, 640);
        QTRY_COMPARE(shown.countButtons(unlabelled), 0);
        QCOMPARE(shown.countButtons([](const QToolButton& button) { return button.icon().isNull(); }), 0);

        shown.find<QAction>("sources").setChecked(true);
        shown.press(Qt::Key_P, Qt::ControlModifier); // The widest that the toolbar gets.
        shown.window.resize(1024, 640);
        QTRY_VERIFY(shown.countButtons(unlabelled) > 0);
        QTRY_COMPARE(shown.countButtons([](const QToolButton& button) { return !button.isVisible(); }), 0);
        QVERIFY(shown.find<ControlBar>().sizeHint().width() <= 1024);
        QCOMPARE(shown.window.size(), QSize(1024, 640));

        shown.window.resize(3840, 640);
        QTRY_COMPARE(shown.countButtons(unlabelled), 0);
    }

    void theNextWindowHasTheSamePlaceAndPanes()
    {
        const QRect place(12, 34, 780, 560);
        {
            OpenWindow first;
            first.press(Qt::Key_F9);
            first.press(Qt::Key_I, Qt::ControlModifier);
            QCoreApplication::processEvents();
            first.window.setGeometry(place);
            first.press(Qt::Key_W, Qt::ControlModifier);
        }
        const OpenWindow second;
        QCOMPARE(second.window.geometry(), place);
        QVERIFY(!second.find<ProcessView>().isVisible());
        QVERIFY(second.find<SourcesPage>().isVisible());
    }

    void damagedSettingsFallBackToDefaults_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::newRow("garbage") << QByteArray("\xff\xfe[win\0dow\n\x01\x02\nno equals sign\n[", 29);
        QTest::newRow("wrong types") << QByteArray("[window]\ngeometry=wide\nmaximized=@Rect(1 2 3 4)\n"
                                                   "shows\\sources=perhaps\nshows\\processList=@Size(0 0)\n");
        QTest::newRow("off the screen") << QByteArray("[window]\ngeometry=@Rect(9000 9000 700 500)\n");
        QTest::newRow("tiny") << QByteArray("[window]\ngeometry=@Rect(10 10 -5 3)\n");
        QTest::newRow("vast") << QByteArray("[window]\ngeometry=@Rect(0 0 2000000000 2000000000)\n");
    }
    void damagedSettingsFallBackToDefaults()
    {
        QFETCH(const QByteArray, content);
        const QSize usual = OpenWindow().window.size();
        QFile file(Configuration::filePath());
        QVERIFY(QDir().mkpath(QFileInfo(file).path()) && file.open(QFile::WriteOnly));
        file.write(content);
        file.close();
        QVERIFY(Preferences::load().store());

        const OpenWindow shown;
        QCOMPARE(shown.window.size(), usual);
        QVERIFY(shown.window.screen()->geometry().contains(shown.window.geometry().center()));
        QVERIFY(!shown.window.isMaximized());
        QVERIFY(shown.find<ProcessView>().isVisible());
        QVERIFY(!shown.find<SourcesPage>().isVisible());
    }
};

LOADLINE_REGISTER_TEST(DesktopTest)
#include "desktop_test.moc"
