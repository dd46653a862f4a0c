#include "ui/dialogs/shortcut_list.h"

#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenuBar>
#include <QScreen>
#include <QTreeWidget>

namespace loadline::ui {
namespace {

QString plain(QString text)
{
    return text.remove(u'&').remove(u'…');
}

QList<QAction*> actionsUnder(const QMenu& menu)
{
    QList<QAction*> all;
    for (QAction* action : menu.actions()) {
        all << (action->menu() != nullptr ? actionsUnder(*action->menu()) : QList{action});
    }
    return all;
}

} // namespace

ShortcutList::ShortcutList(QMainWindow& window) : QDialog(&window), list_(new QTreeWidget)
{
    setWindowTitle(tr("Keyboard Shortcuts"));
    auto* search = new QLineEdit;
    search->setAccessibleName(tr("Filter shortcuts"));
    search->setPlaceholderText(tr("Filter by command or key"));
    list_->setAccessibleName(tr("Shortcuts"));
    list_->setHeaderLabels({tr("Command"), tr("Keys")});
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setItemsExpandable(false);
    list_->setAllColumnsShowFocus(true);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);

    auto* column = new QVBoxLayout(this);
    column->addWidget(search);
    column->addWidget(list_);
    column->addWidget(buttons);
    addGroup(tr("On the timeline"), timelineRows());
    addActionsOf(window);
    addGroup(tr("On a track's title"), trackRows());
    addGroup(tr("In the thread table"), threadRows());
    list_->expandAll();
    const int line = fontMetrics().height();
    resize(QSize(36 * line, 46 * line).boundedTo(screen()->availableSize() * 0.85));

    connect(search, &QLineEdit::textChanged, this, &ShortcutList::filter);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

/// These are no actions. A test tries every key on the timeline, and fails if this list differs.
QList<ShortcutList::Row> ShortcutList::timelineRows()
{
    return {
        {tr("Zoom in"), {Qt::Key_Plus, Qt::Key_Equal, Qt::Key_W}},
        {tr("Zoom out"), {Qt::Key_Minus, Qt::Key_S}},
        {tr("Pan back; with Shift, a whole span"), {Qt::Key_Left, Qt::Key_A}},
        {tr("Pan forward; with Shift, a whole span"), {Qt::Key_Right, Qt::Key_D}},
        {tr("Go to the start"), {Qt::Key_Home}},
        {tr("Go back to live, or to a file's end"), {Qt::Key_End}},
        {tr("Show the whole recording"), {Qt::Key_0}},
        {tr("Zoom to the selection"), {Qt::Key_F}},
        {tr("Pin an instant, or release it"), {Qt::Key_P}},
        {tr("Move the pin; with Shift, select"), {Qt::CTRL | Qt::Key_Left, Qt::CTRL | Qt::Key_Right}},
        {tr("Add a marker, when live"), {Qt::Key_M}},
        {tr("Go to the previous marker"), {Qt::Key_BracketLeft}},
        {tr("Go to the next marker"), {Qt::Key_BracketRight}},
        {tr("Select from marker to marker"), {Qt::Key_R}},
        {tr("Clear the selection or the pin"), {Qt::Key_Escape}},
    };
}

QList<ShortcutList::Row> ShortcutList::trackRows()
{
    return {
        {tr("Go to another track"), {Qt::Key_Up, Qt::Key_Down}},
        {tr("Collapse or expand it"), {Qt::Key_Space}},
        {tr("Move it"), {Qt::CTRL | Qt::Key_Up, Qt::CTRL | Qt::Key_Down}},
        {tr("Resize it"), {Qt::SHIFT | Qt::Key_Up, Qt::SHIFT | Qt::Key_Down}},
        {tr("Hide it"), {Qt::Key_Delete}},
        {tr("Open its menu"), {Qt::Key_Menu}},
    };
}

QList<ShortcutList::Row> ShortcutList::threadRows()
{
    return {
        {tr("Fold or unfold a group"), {Qt::Key_Left, Qt::Key_Right, Qt::Key_Space}},
        {tr("Pin the thread as a chart"), {Qt::Key_P}},
        {tr("Show the row's details"), {Qt::Key_I}},
        {tr("Open the row's menu"), {Qt::Key_Menu}},
    };
}

void ShortcutList::addActionsOf(const QMainWindow& window)
{
    QSet<const QAction*> listed;
    const auto rowsOf = [&listed](const QList<QAction*>& actions) {
        QList<Row> rows;
        for (const QAction* action : actions) {
            if (!action->shortcut().isEmpty() && !listed.contains(action)) {
                listed << action;
                rows << Row{plain(action->text()), action->shortcuts()};
            }
        }
        return rows;
    };
    for (const QAction* title : window.menuBar()->actions()) {
        addGroup(plain(title->text()), rowsOf(actionsUnder(*title->menu())));
    }
    QList<Row> others = rowsOf(window.findChildren<QAction*>());
    for (const QLabel* label : window.findChildren<QLabel*>()) {
        const QKeySequence keys = QKeySequence::mnemonic(label->text());
        if (label->buddy() != nullptr && label->window() == &window && label->isVisible() && !keys.isEmpty()) {
            others << Row{tr("Go to “%1”").arg(plain(label->text())), {keys}};
        }
    }
    addGroup(tr("Toolbar and panes"), others);
}

void ShortcutList::addGroup(const QString& title, const QList<Row>& rows)
{
    if (rows.isEmpty()) {
        return;
    }
    const int line = fontMetrics().height();
    auto* group = new QTreeWidgetItem(list_, {title});
    group->setFont(0, scaledFont(1, QFont::Bold));
    group->setSizeHint(0, {0, 2 * line});
    group->setFirstColumnSpanned(true);
    for (const Row& row : rows) {
        QStringList names;
        for (const QKeySequence& keys : row.keys) {
            names << keys.toString(QKeySequence::NativeText);
        }
        auto* item = new QTreeWidgetItem(group, {row.purpose, names.join(tr("  or  "))});
        item->setSizeHint(0, {0, line * 7 / 5});
    }
}

void ShortcutList::filter(const QString& text)
{
    for (int index = 0; index < list_->topLevelItemCount(); ++index) {
        QTreeWidgetItem* group = list_->topLevelItem(index);
        bool any = false;
        for (int row = 0; row < group->childCount(); ++row) {
            QTreeWidgetItem* item = group->child(row);
            const bool matches = (item->text(0) + u' ' + item->text(1)).contains(text.trimmed(), Qt::CaseInsensitive);
            item->setHidden(!matches);
            any = any || matches;
        }
        group->setHidden(!any);
    }
}

} // namespace loadline::ui
