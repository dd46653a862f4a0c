#include "ui/sidebar/processes/process_menu.h"

#include "core/model/cgroup_path.h"
#include "ui/models/processes/process_model.h"
#include "ui/sidebar/processes/process_rules.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QGuiApplication>

namespace loadline::ui {
namespace {

QString menuText(std::string_view bytes)
{
    return displayText(bytes).replace(u'&', QStringLiteral("&&"));
}

} // namespace

ProcessMenu::ProcessMenu(const QModelIndex& row, ProcessView& view, ProcessRules& rules) : QMenu(&view)
{
    setObjectName("processMenu");
    setAttribute(Qt::WA_DeleteOnClose);
    if (!row.isValid()) {
        return;
    }
    const ProcessNode& node = ProcessModel::nodeAt(row);
    const QPersistentModelIndex box = row.siblingAtColumn(0);
    QAction* watch =
        addAction(node.watched() ? tr("Stop &Watching") : tr("&Watch"), &view, [&view, box] { view.toggle(box); });
    watch->setObjectName("watchRow");
    watch->setEnabled(box.flags().testFlag(Qt::ItemIsUserCheckable));
    addRules(node, rules);
    addSeparator();
    addCopy("copyPid", tr("Copy &PID"), std::to_string(node.row.id.id));
    addCopy("copyCommandLine", tr("Copy Command &Line"), node.row.commandLine);
    addCopy("copyCgroup", tr("Copy c&group Path"), node.row.cgroup);
    addSeparator();
}

void ProcessMenu::addRules(const ProcessNode& node, ProcessRules& rules)
{
    const auto offer = [&](const char* name, const QString& text, const WatchRule& rule) {
        QAction* action = addAction(text, &rules, [&rules, rule] { rules.add(rule); });
        action->setObjectName(name);
        action->setEnabled(rules.canAdd(rule));
    };
    offer("watchNamed", tr("Watch All &Named “%1”").arg(menuText(node.row.name)), WatchRule::forName(node.row.name));
    if (const auto container = containerOf(node.row.cgroup)) {
        offer("watchContainer", tr("Watch &All of %1").arg(menuText(container->name)),
              {WatchRule::Kind::Cgroup, container->cgroup});
    }
    offer("watchCgroup", tr("Watch &Its cgroup"), {WatchRule::Kind::Cgroup, node.row.cgroup});
}

void ProcessMenu::addCopy(const char* name, const QString& text, const std::string& bytes)
{
    QAction* action = addAction(
        text, this, [bytes] { QGuiApplication::clipboard()->setText(displayLines(QString::fromStdString(bytes))); });
    action->setObjectName(name);
    action->setEnabled(!bytes.empty());
}

} // namespace loadline::ui
