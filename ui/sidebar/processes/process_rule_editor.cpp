#include "ui/sidebar/processes/process_rule_editor.h"

#include "ui/models/processes/process_model.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace loadline::ui {

ProcessRuleEditor::ProcessRuleEditor(const ProcessView& view, QWidget* parent)
    : QWidget(parent), view_(view), kind_(new QComboBox), pattern_(new QLineEdit), note_(wrappingLabel())
{
    kind_->setObjectName("ruleKind");
    kind_->setAccessibleName(tr("What the rule looks at"));
    // In the order of WatchRule::Kind, each with an example.
    kind_->addItem(tr("Name"), QStringLiteral("python*"));
    kind_->addItem(tr("Command line"), QStringLiteral("*train.py*"));
    kind_->addItem(tr("cgroup"), QStringLiteral("/system.slice/job.service"));
    kind_->addItem(tr("GPU processes"), QString());
    pattern_->setObjectName("rulePattern");
    pattern_->setAccessibleName(tr("Pattern"));
    note_->setObjectName("ruleNote");
    note_->setIndent(3);
    auto* add = new QToolButton;
    add->setText(tr("Add"));
    auto* cancel = new QToolButton;
    cancel->setText(tr("Cancel"));

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 3, 0, 3);
    grid->setSpacing(4);
    grid->addWidget(kind_, 0, 0);
    grid->addWidget(pattern_, 0, 1);
    grid->addWidget(add, 0, 2);
    grid->addWidget(cancel, 0, 3);
    grid->addWidget(note_, 1, 0, 1, 4);
    grid->setColumnStretch(1, 1);

    const auto edited = [this] {
        refused_ = false;
        describe();
    };
    connect(kind_, &QComboBox::currentIndexChanged, this, edited);
    connect(pattern_, &QLineEdit::textChanged, this, edited);
    connect(&view, &ProcessView::updated, this, &ProcessRuleEditor::describe);
    connect(add, &QToolButton::clicked, this, &ProcessRuleEditor::accept);
    connect(cancel, &QToolButton::clicked, this, &ProcessRuleEditor::finish);
    hide();
}

void ProcessRuleEditor::open(const WatchRule& draft)
{
    kind_->setCurrentIndex(static_cast<int>(draft.kind));
    pattern_->setText(QString::fromStdString(draft.pattern));
    refused_ = false;
    show();
    describe();
    pattern_->setFocus();
    pattern_->selectAll();
}

WatchRule ProcessRuleEditor::rule() const
{
    const auto kind = static_cast<WatchRule::Kind>(kind_->currentIndex());
    return {kind, kind == WatchRule::Kind::GpuProcesses ? std::string() : pattern_->text().trimmed().toStdString()};
}

void ProcessRuleEditor::describe()
{
    if (isHidden()) {
        return;
    }
    const WatchRule draft = rule();
    pattern_->setEnabled(draft.kind != WatchRule::Kind::GpuProcesses);
    pattern_->setPlaceholderText(kind_->currentData().toString());
    QString note = draft.problem(view_.processes().watchList());
    if (note.isEmpty()) {
        const std::size_t count = draft.matches(view_.processes().nodes()).size();
        note = count == 0 ? tr("Matches nothing now. It will watch any match that starts later.")
                          : tr("Matches %1 now, and any that start later.").arg(count);
    }
    note_->setText(note);
    setColor(*note_, QPalette::WindowText, refused_ ? Theme::current().warning : Theme::current().dimText);
}

void ProcessRuleEditor::accept()
{
    refused_ = !rule().problem(view_.processes().watchList()).isEmpty();
    if (refused_) {
        describe();
    } else {
        finish();
        emit accepted(rule());
    }
}

void ProcessRuleEditor::finish()
{
    hide();
    emit closed();
}

void ProcessRuleEditor::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        describe();
    }
    QWidget::changeEvent(event);
}

void ProcessRuleEditor::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        accept();
    } else if (event->key() == Qt::Key_Escape) {
        finish();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace loadline::ui
