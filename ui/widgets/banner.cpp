#include "ui/widgets/banner.h"

#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace loadline::ui {
namespace {

constexpr qsizetype maxMessages = 3;
constexpr auto problemName = "problem";

void dismiss(QWidget* row)
{
    row->hide();
    row->setParent(nullptr);
    row->deleteLater();
}

} // namespace

Banner::Banner(QWidget* parent) : QWidget(parent)
{
    flushColumn(this, 1);
}

void Banner::post(const QString& message)
{
    if (messages().contains(message)) {
        return;
    }
    if (const auto problems = rows(problemName); problems.size() == maxMessages) {
        dismiss(problems.front());
    }
    QWidget* row = addRow(message, QColor(0xf0b13c));
    row->setObjectName(problemName);
    auto* button = new QToolButton;
    button->setText(tr("Dismiss"));
    button->setAutoRaise(true);
    connect(button, &QToolButton::clicked, row, [row] { dismiss(row); });
    row->layout()->addWidget(button);
}

void Banner::withdraw(const QString& message)
{
    for (QWidget* row : rows(problemName)) {
        if (row->accessibleName().endsWith(message)) {
            dismiss(row);
        }
    }
}

QObject* Banner::offer(const QString& message, const std::vector<Choice>& choices)
{
    QWidget* row = addRow(message, QColor(0x3c8cf0));
    for (const Choice& choice : choices) {
        auto* button = new QPushButton(choice.text);
        connect(button, &QPushButton::clicked, row, choice.take);
        row->layout()->addWidget(button);
    }
    return row;
}

QWidget* Banner::addRow(const QString& message, const QColor& tint)
{
    auto* row = new QWidget(this);
    row->setAccessibleName(message);
    row->setAutoFillBackground(true);
    followTheme(*row, QPalette::Window, [tint](const Theme& theme) { return blend(theme.background, tint, 0.28); });
    followTheme(*row, QPalette::WindowText, &Theme::text);

    QLabel* text = wrappingLabel(message);
    text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins(10, 4, 6, 4);
    line->addWidget(text, 1);
    layout()->addWidget(row);
    return row;
}

QStringList Banner::messages() const
{
    QStringList texts;
    for (const QWidget* row : rows()) {
        texts << row->accessibleName();
    }
    return texts;
}

QList<QWidget*> Banner::rows(const QString& name) const
{
    return findChildren<QWidget*>(name, Qt::FindDirectChildrenOnly);
}

} // namespace loadline::ui
