#include "ui/sidebar/processes/process_rules.h"

#include "ui/models/processes/process_model.h"
#include "ui/session/actions.h"
#include "ui/sidebar/processes/process_rule_editor.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QStandardItemModel>
#include <QToolButton>
#include <QTreeView>

namespace loadline::ui {
namespace {

constexpr int labelColumn = 0;
constexpr int countColumn = 1;
constexpr int removeColumn = 2;
constexpr int maxRowsInView = 4;

} // namespace

ProcessRules::ProcessRules(const ProcessView& view, QWidget* parent)
    : QWidget(parent),
      view_(view),
      addRule_(makeAction(*this, "watchRule", tr("Watch by &Rule…"), tr("Ctrl+Shift+W"),
                          tr("Watch by name, command line or cgroup, also across restarts"))),
      menu_(new QMenu(this)),
      rows_(new QStandardItemModel(0, removeColumn + 1, this)),
      list_(new QTreeView),
      editor_(new ProcessRuleEditor(view))
{
    menu_->setObjectName("watchMenu");
    setFont(smallFont());
    layOut();

    connect(addRule_, &QAction::triggered, this,
            [this] { edit(WatchRule::forFilter(view_.processes().listing().filter, view_.processes().nodes())); });
    connect(menu_, &QMenu::aboutToShow, this, &ProcessRules::fillMenu);
    connect(editor_, &ProcessRuleEditor::accepted, this, &ProcessRules::add);
    connect(editor_, &ProcessRuleEditor::closed, this, &ProcessRules::edited);
    connect(list_, &QTreeView::clicked, this,
            [this](const QModelIndex& index) { removeRow(index.column() == removeColumn ? index.row() : -1); });
    connect(&view, &ProcessView::updated, this, &ProcessRules::present);
    present();
}

void ProcessRules::layOut()
{
    list_->setObjectName("watchRules");
    list_->setAccessibleName(tr("Watch rules"));
    list_->setAccessibleDescription(tr("Delete removes the selected rule"));
    list_->setModel(rows_);
    list_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setAllColumnsShowFocus(true);
    list_->setSelectionMode(QAbstractItemView::NoSelection);
    list_->setFrameShape(QFrame::NoFrame);
    list_->setTextElideMode(Qt::ElideMiddle);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->header()->setStretchLastSection(false);
    list_->header()->setMinimumSectionSize(fontMetrics().height());
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(labelColumn, QHeaderView::Stretch);
    list_->installEventFilter(this);

    QLabel* title = plainLabel(tr("Watch rules"));
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    title->setFont(bold);
    title->setIndent(3);
    auto* button = new QToolButton;
    button->setDefaultAction(addRule_);
    auto* heading = new QHBoxLayout;
    heading->addWidget(title, 1);
    heading->addWidget(button);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(5, 3, 4, 2);
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(list_);
    column->addWidget(editor_);
}

void ProcessRules::fillMenu()
{
    using Kind = WatchRule::Kind;
    menu_->clear();
    const auto offer = [this](const char* name, const QString& text, Kind kind) {
        menu_->addAction(text, this, [this, kind] { edit({kind}); })->setObjectName(name);
    };
    offer("watchByName", tr("By &Name…"), Kind::Name);
    offer("watchByCommandLine", tr("By Command &Line…"), Kind::CommandLine);
    offer("watchByCgroup", tr("By &cgroup…"), Kind::Cgroup);
    QAction* gpu = menu_->addAction(tr("All &GPU Processes"), this, [this](bool wanted) {
        wanted ? add({Kind::GpuProcesses}) : remove({Kind::GpuProcesses});
    });
    gpu->setObjectName("watchGpuProcesses");
    gpu->setCheckable(true);
    gpu->setChecked(view_.processes().watchList().gpuProcesses);
    menu_->addSeparator();
    for (const WatchRule& rule : rules_) {
        if (rule.kind != Kind::GpuProcesses) {
            QString label =
                fontMetrics().elidedText(rule.label(), Qt::ElideMiddle, 50 * fontMetrics().averageCharWidth());
            menu_->addAction(tr("Remove “%1”").arg(label.replace(u'&', QStringLiteral("&&"))), this,
                             [this, rule] { remove(rule); });
        }
    }
}

void ProcessRules::edit(const WatchRule& draft)
{
    emit editing();
    editor_->open(draft);
}

void ProcessRules::closeEditor()
{
    editor_->hide();
}

bool ProcessRules::canAdd(const WatchRule& rule) const
{
    return rule.problem(view_.processes().watchList()).isEmpty();
}

void ProcessRules::add(const WatchRule& rule)
{
    view_.processes().editWatchList(rule.addedTo(view_.processes().watchList(), view_.processes().nodes()));
}

void ProcessRules::remove(const WatchRule& rule)
{
    view_.processes().editWatchList(rule.removedFrom(view_.processes().watchList()));
}

void ProcessRules::removeRow(int row)
{
    if (row >= 0 && row < std::ssize(rules_)) {
        remove(rules_[row]);
    }
}

void ProcessRules::present()
{
    const QString filter = fontMetrics().elidedText(view_.processes().listing().filter, Qt::ElideRight, width() / 3);
    addRule_->setIconText(filter.isEmpty()
                              ? tr("Add Rule…")
                              : tr("Watch All Like “%1”…").arg(filter).replace(u'&', QStringLiteral("&&")));

    rules_ = WatchRule::allOf(view_.processes().watchList());
    const std::vector<int> counts = countMatches(view_.processes().watchList(), view_.processes().nodes());
    const int rows = static_cast<int>(rules_.size());
    const int rowHeight = fontMetrics().height() * 3 / 2;
    rows_->setRowCount(rows);
    for (int row = 0; row < rows; ++row) {
        const auto put = [&](int column, Qt::ItemDataRole role, const QVariant& value) {
            rows_->setData(rows_->index(row, column), value, role);
        };
        put(labelColumn, Qt::DisplayRole, rules_[row].label());
        put(labelColumn, Qt::ToolTipRole, plainToolTip(rules_[row].label()));
        const QString some = counts[row] == 1 ? tr("1 process") : tr("%n processes", nullptr, counts[row]);
        put(countColumn, Qt::DisplayRole, counts[row] == 0 ? tr("none now") : some);
        put(countColumn, Qt::TextAlignmentRole, (Qt::AlignRight | Qt::AlignVCenter).toInt());
        put(removeColumn, Qt::DisplayRole, QStringLiteral("×"));
        put(removeColumn, Qt::TextAlignmentRole, int{Qt::AlignCenter});
        put(removeColumn, Qt::AccessibleTextRole, tr("Remove"));
        put(removeColumn, Qt::ToolTipRole, tr("Remove this rule (Delete)"));
        put(removeColumn, Qt::SizeHintRole, QSize(rowHeight, rowHeight));
    }
    list_->setFixedHeight(std::min(rows, maxRowsInView) * rowHeight);
    list_->setVisible(rows > 0);
}

bool ProcessRules::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Delete) {
        removeRow(list_->currentIndex().row());
        return true;
    }
    return QWidget::eventFilter(watched, event);
}

void ProcessRules::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(0, 0, width(), 1, Theme::current().rule);
}

} // namespace loadline::ui
