#include "ui/dialogs/connect/prompt_queue.h"

#include "ui/feeds/ssh/askpass.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace loadline::ui {

void PromptQueue::add(const QString& host, SshPrompt& prompt)
{
    waiting_.push_back({host, &prompt});
    showNext();
}

void PromptQueue::showNext()
{
    std::erase_if(waiting_, [](const Waiting& waiting) { return waiting.prompt.isNull(); });
    if (showing_ || waiting_.empty()) {
        return;
    }
    QDialog* dialog = makeDialog(waiting_.front().host, *waiting_.front().prompt);
    waiting_.pop_front();
    connect(
        dialog, &QDialog::finished, this,
        [this] {
            showing_ = false;
            showNext();
        },
        Qt::QueuedConnection);
    showing_ = true;
    dialog->open();
}

QDialog* PromptQueue::makeDialog(const QString& host, SshPrompt& prompt)
{
    auto* dialog = new QDialog(&window_);
    dialog->setObjectName("sshPrompt");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Log In to %1").arg(host));
    QLabel* question = wrappingLabel(prompt.text);
    question->setObjectName("question");
    question->setTextInteractionFlags(Qt::TextSelectableByMouse);
    question->setMinimumWidth(90 * question->fontMetrics().averageCharWidth());
    QLabel* asker =
        wrappingLabel((prompt.repeated ? tr("For %1, ssh asks once more:") : tr("For %1, ssh says:")).arg(host));
    QFont bold = asker->font();
    bold.setBold(true);
    asker->setFont(bold);
    auto* buttons = new QDialogButtonBox;
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(asker);
    column->addWidget(question);

    if (prompt.kind == SshPrompt::Kind::YesOrNo) {
        column->addWidget(buttons);
        buttons->setStandardButtons(QDialogButtonBox::Yes | QDialogButtonBox::No);
        // A stray Return must not trust a key.
        buttons->button(QDialogButtonBox::No)->setDefault(true);
        buttons->button(QDialogButtonBox::No)->setFocus();
        connect(dialog, &QDialog::accepted, &prompt, [&prompt] { prompt.answer("yes"); });
        connect(dialog, &QDialog::rejected, &prompt, [&prompt] { prompt.answer("no"); });
    } else {
        buttons->setStandardButtons(QDialogButtonBox::Cancel);
        if (prompt.kind == SshPrompt::Kind::Secret) {
            auto* secret = new QLineEdit;
            secret->setEchoMode(QLineEdit::Password);
            secret->setAccessibleName(prompt.text);
            secret->setPlaceholderText(tr("Passed to ssh, and not kept"));
            column->addWidget(secret);
            secret->setFocus();
            buttons->addButton(QDialogButtonBox::Ok);
            connect(dialog, &QDialog::accepted, &prompt, [&prompt, secret] { prompt.answer(secret->text()); });
        }
        column->addWidget(buttons);
        connect(dialog, &QDialog::rejected, &prompt, &SshPrompt::declined);
    }
    connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    connect(
        &prompt, &QObject::destroyed, dialog,
        [dialog] {
            if (dialog->isVisible()) {
                dialog->reject();
            }
        },
        Qt::QueuedConnection);
    return dialog;
}

} // namespace loadline::ui
