#include "ui/sidebar/processes/process_picker.h"

#include "core/model/cgroup_path.h"
#include "ui/models/processes/process_model.h"
#include "ui/session/actions.h"
#include "ui/settings/configuration.h"
#include "ui/sidebar/processes/process_columns.h"
#include "ui/sidebar/processes/process_cursor.h"
#include "ui/sidebar/processes/process_delegate.h"
#include "ui/sidebar/processes/process_rules.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QCoreApplication>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

namespace loadline::ui {
namespace {

/// The context menu of a row of the picker. It deletes itself when it closes, and outlasts the row if need be.
class ProcessMenu final : public QMenu {
    Q_DECLARE_TR_FUNCTIONS(ProcessMenu)

public:
    /// With an invalid `row` it starts empty.
    ProcessMenu(const QModelIndex& row, ProcessView& view, ProcessRules& rules);

private:
    void addRules(const ProcessNode& node, ProcessRules& rules);
    void addCopy(const char* name, const QString& text, const std::string& bytes);
};

QString menuText(std::string_view bytes)
{
    return displayText(bytes).replace(u'&', QStringLiteral("&&"));
}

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

} // namespace

ProcessPicker::ProcessPicker(ProcessModel& processes, ProcessColors& colors, QWidget* parent)
    : QWidget(parent),
      filter_(new QLineEdit),
      view_(new ProcessView(processes, colors)),
      rules_(new ProcessRules(*view_)),
      footer_(wrappingLabel()),
      clearButton_(new QToolButton),
      tree_(makeAction(*this, "processTree", tr("Processes as a &Tree"), tr("Ctrl+T"))),
      kernelThreads_(makeAction(*this, "kernelThreads", tr("&Kernel Threads"))),
      clearExited_(makeAction(*this, "clearExited", tr("Clear E&xited Processes"), {},
                              tr("Take the processes that have exited off the list. What was recorded of them stays")))
{
    filter_->setObjectName("processFilter");
    filter_->setAccessibleName(tr("Filter processes"));
    filter_->setPlaceholderText(tr("Filter by name, PID, command, container…"));
    filter_->setToolTip(tr("Every word must occur. Also: rank=3, is:watched, is:exited"));
    filter_->setClearButtonEnabled(true);
    filter_->installEventFilter(this);

    tree_->setIconText(tr("Tree"));
    tree_->setToolTip(tr("List each process under its parent"));
    tree_->setCheckable(true);
    kernelThreads_->setCheckable(true);
    restoreListing();

    setAutoFillBackground(true);
    followTheme(*this, QPalette::Window, &Theme::background);
    footer_->setObjectName("pickerFooter");
    footer_->setFont(smallFont());
    footer_->setContentsMargins(8, 7, 8, 7);
    footer_->setAutoFillBackground(true);
    layOut();

    connect(filter_, &QLineEdit::textChanged, this, &ProcessPicker::applyListing);
    connect(tree_, &QAction::toggled, this, &ProcessPicker::applyListing);
    connect(kernelThreads_, &QAction::toggled, this, &ProcessPicker::applyListing);
    connect(tree_, &QAction::toggled, this, &ProcessPicker::storeListing);
    connect(view_->header(), &QHeaderView::sortIndicatorChanged, this, &ProcessPicker::storeListing);
    connect(clearExited_, &QAction::triggered, this, [this] { view_->processes().clearExited(); });
    connect(rules_, &ProcessRules::editing, this, &ProcessPicker::wanted);
    connect(rules_, &ProcessRules::edited, view_, qOverload<>(&QWidget::setFocus));
    connect(view_, &ProcessView::menuRequested, this, [this](const QModelIndex& row, const QPoint& position) {
        auto* menu = new ProcessMenu(row, *view_, *rules_);
        menu->addAction(clearExited_);
        menu->addMenu(view_->columns().menu());
        menu->popup(position);
    });
    connect(view_, &ProcessView::instantChanged, this, &ProcessPicker::describeInstant);
    connect(view_, &ProcessView::updated, this, &ProcessPicker::describeList);
    describeList();
}

void ProcessPicker::setProcesses(ProcessModel& processes, ProcessColors& colors)
{
    ProcessListing listing = view_->processes().listing();
    listing.filter = processes.listing().filter;
    processes.setListing(listing);
    if (cursor_ != nullptr) {
        cursor_->release();
    }
    rules_->closeEditor(); // Its rule was meant for the other host.
    view_->columns().offer(ProcessColumn::Container, false);
    view_->columns().offer(ProcessColumn::Rank, false);
    view_->setProcesses(processes, colors);
    filter_->setText(listing.filter);
}

void ProcessPicker::layOut()
{
    auto* treeButton = new QToolButton;
    treeButton->setDefaultAction(tree_);
    treeButton->setAutoRaise(true);

    clearButton_->setDefaultAction(clearExited_);
    clearButton_->setFont(smallFont());

    auto* top = new QHBoxLayout;
    top->setContentsMargins(6, 6, 6, 6);
    top->setSpacing(6);
    top->addWidget(filter_);
    top->addWidget(treeButton);

    auto* table = new QHBoxLayout;
    table->setContentsMargins(2, 0, 4, 0);
    table->addWidget(view_);

    auto* exits = new QHBoxLayout;
    exits->setContentsMargins(4, 2, 4, 2);
    exits->addWidget(clearButton_, 0, Qt::AlignRight);

    // The footer changes height, so it lies below the rows, where it cannot move them.
    QVBoxLayout* column = flushColumn(this);
    column->addLayout(top);
    column->addLayout(table, 1);
    column->addLayout(exits);
    column->addWidget(rules_);
    column->addWidget(footer_);
}

QList<QAction*> ProcessPicker::listingActions() const
{
    return {tree_, kernelThreads_, view_->columns().menu()->menuAction(), clearExited_};
}

QAction* ProcessPicker::ruleAction() const
{
    return rules_->addRuleAction();
}

void ProcessPicker::offerRulesFrom(QWidget* button) const
{
    if (auto* tool = qobject_cast<QToolButton*>(button)) {
        tool->setMenu(rules_->menu());
        tool->setPopupMode(QToolButton::MenuButtonPopup);
    }
}

void ProcessPicker::follow(const TimeAxis& axis)
{
    cursor_ = new ProcessCursor(axis, *view_);
}

void ProcessPicker::present(const SnapshotPtr& newest)
{
    setGpuColumnsVisible(!newest->directory()->devices().empty());
    view_->processes().setHistory(newest);
    if (cursor_ != nullptr) {
        cursor_->schedule();
    }
}

void ProcessPicker::restoreListing()
{
    const Configuration settings;
    tree_->setChecked(settings.value("picker/tree").toString() != u"false");
    if (const auto column = ProcessColumns::named(settings.value("picker/sort").toString())) {
        const bool ascending = settings.value("picker/ascending").toString() == u"true";
        view_->sortByColumn(static_cast<int>(*column), ascending ? Qt::AscendingOrder : Qt::DescendingOrder);
    }
    applyListing();
}

void ProcessPicker::storeListing() const
{
    Configuration settings;
    settings.setValue("picker/tree", tree_->isChecked());
    settings.setValue("picker/sort", ProcessColumns::nameOf(view_->processes().listing().sortColumn));
    settings.setValue("picker/ascending", view_->processes().listing().sortOrder == Qt::AscendingOrder);
}

QSize ProcessPicker::sizeHint() const
{
    return view_->sizeHint(); // The footer's changing text must not move the pane's edge.
}

void ProcessPicker::focusFilter()
{
    filter_->setFocus();
    filter_->selectAll();
}

void ProcessPicker::setGpuColumnsVisible(bool visible)
{
    view_->columns().offer(ProcessColumn::Gpu, visible);
    view_->columns().offer(ProcessColumn::GpuMemory, visible);
}

void ProcessPicker::applyListing()
{
    ProcessListing listing = view_->processes().listing();
    listing.filter = filter_->text().simplified();
    listing.tree = tree_->isChecked();
    listing.kernelThreads = kernelThreads_->isChecked();
    view_->setRootIsDecorated(listing.tree);
    view_->processes().setListing(listing);
    view_->scrollTo(view_->currentIndex().isValid() ? view_->currentIndex() : view_->processes().index(0, 0));
}

void ProcessPicker::describeList()
{
    const ProcessModel::Counts counts = view_->processes().counts();
    const QString filter = fontMetrics().elidedText(view_->processes().listing().filter, Qt::ElideRight, width() / 2);
    view_->setPlaceholder(filter.isEmpty()
                              ? tr("Waiting for the list of processes…")
                              : tr("No process has “%1” in its name, PID, user, command line or container.\n\n"
                                   "Press Esc to clear the filter, or Ctrl+Shift+W to watch for it to start.")
                                    .arg(filter));

    const bool nothingWatched = counts.watched == 0;
    QString text = nothingWatched ? tr("Tick a process to chart its CPU, threads and memory.")
                                  : tr("Watching %1 of %2 processes.").arg(counts.watched).arg(counts.processes);
    if (const std::string patterns = describePatterns(view_->processes().watchList());
        nothingWatched && !patterns.empty()) {
        text = tr("Waiting for a process that matches %1.").arg(displayText(patterns));
    }
    if (counts.unreadable > 0) {
        text += u' ' + tr("This system does not let you read %1 more.").arg(counts.unreadable);
    }
    summary_ = text;
    nothingWatched_ = nothingWatched;
    describeInstant();

    clearExited_->setEnabled(counts.exited > 0);
    clearExited_->setIconText(tr("Clear %1 exited (dimmed, with peaks)").arg(counts.exited));
    clearButton_->setVisible(counts.exited > 0);
    // These stay once they have come, so that a short-lived process does not make the table sway.
    if (counts.containers) {
        view_->columns().offer(ProcessColumn::Container, true);
    }
    if (counts.ranks) {
        view_->columns().offer(ProcessColumn::Rank, true);
    }
}

void ProcessPicker::describeInstant()
{
    const bool past = cursor_ != nullptr && view_->processes().shownInstant();
    footer_->setText(past ? cursor_->description() : summary_);
    const Theme theme = Theme::current();
    setColor(*footer_, QPalette::Window, past || nothingWatched_ ? noticeTint() : theme.background);
    setColor(*footer_, QPalette::WindowText, past || nothingWatched_ ? theme.text : theme.dimText);
}

void ProcessPicker::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        describeInstant();
    }
    QWidget::changeEvent(event);
}

bool ProcessPicker::eventFilter(QObject* watched, QEvent* event)
{
    switch (event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0) {
    case Qt::Key_Escape:
        filter_->clear();
        return true;
    case Qt::Key_Down:
    case Qt::Key_Return:
    case Qt::Key_Enter:
        view_->enterAtFirstMatch();
        return true;
    default:
        return QWidget::eventFilter(watched, event);
    }
}

} // namespace loadline::ui
