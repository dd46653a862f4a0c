#include "ui/dialogs/alerts/marker_field.h"

#include "ui/session/actions.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace loadline::ui {

MarkerField::MarkerField(QWidget& timeline)
    : QFrame(&timeline), action_(makeAction(*this, "mark", tr("Add &Marker…"), tr("Ctrl+M"))), name_(new QLineEdit)
{
    action_->setIconText(tr("Mark"));
    action_->setToolTip(tr("Put a named marker into the recording, at the present (Ctrl+M)"));

    constexpr int longestName = 200;
    name_->setObjectName("markerName");
    name_->setAccessibleName(tr("Name of the marker"));
    name_->setMaxLength(longestName);
    name_->setMinimumWidth(28 * fontMetrics().averageCharWidth());
    auto* add = new QPushButton(tr("Add"));
    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setAutoDefault(true); // So that Enter on it does not add.

    setFrameShape(StyledPanel);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Window);
    setAttribute(Qt::WA_NoMousePropagation);
    auto* row = new QHBoxLayout(this);
    row->addWidget(plainLabel(tr("Mark now as")));
    row->addWidget(name_);
    row->addWidget(add);
    row->addWidget(cancel);
    hide();

    timeline.installEventFilter(this);
    connect(action_, &QAction::triggered, this, &MarkerField::open);
    connect(add, &QPushButton::clicked, this, &MarkerField::add);
    connect(cancel, &QPushButton::clicked, this, &MarkerField::dismiss);
    connect(action_, &QAction::enabledChanged, this, &QWidget::hide);
}

bool MarkerField::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Resize) {
        place();
    } else if (event->type() == QEvent::KeyPress) {
        // As a shortcut, it would take the letter from the tables' search.
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->key() == Qt::Key_M && key->modifiers() == Qt::NoModifier && action_->isEnabled()) {
            open();
            event->accept();
            return true;
        }
    }
    return QFrame::eventFilter(watched, event);
}

void MarkerField::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        add();
    } else if (event->key() == Qt::Key_Escape) {
        dismiss();
    }
    event->accept(); // No key typed here should move the timeline.
}

QString MarkerField::proposedName() const
{
    return tr("Marker %1").arg(added_ + 1);
}

void MarkerField::open()
{
    if (isHidden()) {
        name_->setText(proposedName());
        name_->setPlaceholderText(proposedName());
    }
    place();
    show();
    raise();
    name_->setFocus(Qt::ShortcutFocusReason);
    name_->selectAll();
}

void MarkerField::place()
{
    const int margin = fontMetrics().height() / 3;
    adjustSize();
    move(std::max(0, parentWidget()->width() - width() - margin), margin);
}

void MarkerField::add()
{
    const QString typed = name_->text().simplified();
    emit marked(typed.isEmpty() ? proposedName() : typed);
    ++added_;
    dismiss();
}

void MarkerField::dismiss()
{
    parentWidget()->setFocus();
    hide();
}

} // namespace loadline::ui
