#include "ui/dialogs/alerts/alerts_dialog.h"

#include "ui/dialogs/alerts/alert_store.h"
#include "ui/dialogs/alerts/alert_text.h"
#include "ui/dialogs/alerts/rule_editor.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QEvent>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>

#include <algorithm>

namespace loadline::ui {

AlertsDialog::AlertsDialog(const std::vector<AlertRule>& rules, const AlertEngine& engine, QWidget* parent)
    : QDialog(parent),
      engine_(engine),
      list_(new QListWidget),
      remove_(new QPushButton(tr("&Remove"))),
      editor_(new RuleEditor(engine.directory())),
      verdict_(wrappingLabel())
{
    setWindowTitle(tr("Alerts"));
    verdict_->setObjectName("verdict");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    ok_ = buttons->button(QDialogButtonBox::Ok);

    auto* column = new QVBoxLayout(this);
    column->addWidget(plainLabel(tr("A ticked rule raises a desktop notification and puts a marker on the timeline.")));
    column->addLayout(listWithButtons(), 1);
    column->addWidget(editor_);
    column->addWidget(verdict_);
    column->addWidget(buttons);
    ok_->setDefault(true);

    for (const AlertRule& rule : rules) {
        append(rule);
    }
    list_->setCurrentRow(0);
    list_->setFocus();
    showCurrent();
    resize(fontMetrics().averageCharWidth() * 100, fontMetrics().height() * 33);

    connect(list_, &QListWidget::currentRowChanged, this, &AlertsDialog::showCurrent);
    connect(list_, &QListWidget::itemChanged, this, [this](QListWidgetItem* item) {
        rules_.at(list_->row(item)).enabled = item->checkState() == Qt::Checked;
        validate();
    });
    connect(editor_, &RuleEditor::edited, this, [this] {
        AlertRule& rule = rules_.at(list_->currentRow());
        const bool enabled = rule.enabled;
        rule = editor_->rule();
        rule.enabled = enabled;
        describe(list_->currentRow());
        validate();
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QLayout* AlertsDialog::listWithButtons()
{
    list_->setAccessibleName(tr("Alert rules"));
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setSpacing(fontMetrics().height() / 8);

    auto* adding = new QPushButton(tr("&Add"));
    auto* menu = new QMenu(adding);
    menu->addAction(tr("&Threshold on Any Metric"), this, [this] {
        add({.metric = &loadline::metric("cpu.utilization"), .threshold = 90, .hold = std::chrono::seconds(30)});
    });
    menu->addSeparator();
    for (const AlertRule& preset : alertPresets()) {
        menu->addAction(displayText(preset.name), this, [this, preset] { add(preset); });
    }
    adding->setMenu(menu);
    adding->setAutoDefault(false);
    remove_->setAutoDefault(false);
    connect(remove_, &QPushButton::clicked, this, &AlertsDialog::removeCurrent);
    list_->addAction(tr("Remove"), QKeySequence::Delete, this, &AlertsDialog::removeCurrent)
        ->setShortcutContext(Qt::WidgetShortcut);

    auto* side = new QVBoxLayout;
    side->addWidget(adding);
    side->addWidget(remove_);
    side->addStretch();
    auto* row = new QHBoxLayout;
    row->addWidget(list_, 1);
    row->addLayout(side);
    return row;
}

void AlertsDialog::changeEvent(QEvent* event)
{
    QDialog::changeEvent(event);
    if (ok_ != nullptr && (event->type() == QEvent::PaletteChange || event->type() == QEvent::ActivationChange)) {
        validate();
    }
}

void AlertsDialog::append(const AlertRule& rule)
{
    rules_.push_back(rule);
    auto* item = new QListWidgetItem;
    item->setCheckState(rule.enabled ? Qt::Checked : Qt::Unchecked);
    list_->addItem(item);
    describe(list_->count() - 1);
}

void AlertsDialog::add(const AlertRule& rule)
{
    append(rule);
    list_->setCurrentRow(list_->count() - 1);
    editor_->setFocus();
}

void AlertsDialog::removeCurrent()
{
    if (const int row = list_->currentRow(); row >= 0) {
        const QSignalBlocker blocker(list_); // It would name a new current row while the old one is still there.
        rules_.erase(rules_.begin() + row);
        delete list_->takeItem(row);
    }
    showCurrent();
}

void AlertsDialog::showCurrent()
{
    const int row = list_->currentRow();
    editor_->setEnabled(row >= 0);
    remove_->setEnabled(row >= 0);
    editor_->setRule(row >= 0 ? rules_.at(row) : AlertRule{.kind = AlertRule::Kind::Exit});
    validate();
}

void AlertsDialog::describe(int row)
{
    const AlertRule& rule = rules_.at(row);
    const QString condition = faultOf(rule) ? tr("needs correcting") : conditionText(rule, engine_.directory());
    const QString text = rule.name.empty() ? condition : tr("%1: %2").arg(displayText(rule.name), condition);
    list_->item(row)->setText(text);
    list_->item(row)->setToolTip(plainToolTip(text));
}

void AlertsDialog::validate()
{
    const int row = list_->currentRow();
    const bool sound = std::ranges::none_of(rules_, [](const AlertRule& rule) { return faultOf(rule).has_value(); });
    ok_->setEnabled(sound);
    if (row < 0) {
        verdict_->setText(tr("There are no rules. Add one."));
    } else if (sound) {
        verdict_->setText(coverageText(rules_.at(row)));
    } else {
        const QString fault = faultText(rules_.at(row));
        verdict_->setText(fault.isEmpty() ? tr("Another rule needs correcting or removing.") : fault);
    }
    setColor(*verdict_, QPalette::WindowText, sound ? Theme::current().dimText : Theme::current().warning);
}

QString AlertsDialog::coverageText(const AlertRule& rule) const
{
    const std::size_t count = engine_.countCovered(rule);
    QString text;
    if (rule.kind == AlertRule::Kind::Exit) {
        text = count == 0 ? tr("No such process is watched at present.") : tr("Processes covered now: %1.").arg(count);
    } else {
        text = count == 0 ? tr("Nothing here gives this figure at present.") : tr("Series covered now: %1.").arg(count);
    }
    return rule.enabled ? text : tr("This rule is off; tick it to switch it on. %1").arg(text);
}

} // namespace loadline::ui
