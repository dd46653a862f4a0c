#include "ui/widgets/folded_notes.h"

#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {

FoldedNotes::FoldedNotes(QString title) : title_(std::move(title)), fold_(new QToolButton), notes_(wrappingLabel())
{
    setFont(smallFont());
    fold_->setObjectName("unfoldNotes");
    fold_->setAutoRaise(true);
    fold_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    fold_->setArrowType(Qt::RightArrow);
    const int side = fontMetrics().height() * 2 / 3;
    fold_->setIconSize({side, side});
    notes_->setObjectName("notes");
    notes_->setContentsMargins(QMargins(2, 0, 2, 1) * (fontMetrics().height() / 3));
    notes_->setForegroundRole(QPalette::WindowText);
    followTheme(*notes_, QPalette::WindowText, &Theme::dimText);
    notes_->hide();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(2, 2, 2, 2);
    column->setSpacing(2);
    column->addWidget(fold_, 0, Qt::AlignLeft);
    column->addWidget(notes_);
    hide();
    connect(fold_, &QToolButton::clicked, this, [this] {
        notes_->setVisible(notes_->isHidden());
        fold_->setArrowType(notes_->isHidden() ? Qt::RightArrow : Qt::DownArrow);
    });
}

void FoldedNotes::setNotes(const std::vector<Note>& notes)
{
    std::vector<Note> merged;
    for (const Note& note : notes) {
        if (const auto same = std::ranges::find(merged, note.reason, &Note::reason); same != merged.end()) {
            same->subject += QStringLiteral(", ") + note.subject;
        } else {
            merged.push_back(note);
        }
    }
    QStringList paragraphs;
    for (const Note& note : merged) {
        paragraphs << note.subject + QStringLiteral(":\n") + note.reason;
    }
    fold_->setText(QStringLiteral("%1 (%2)").arg(title_).arg(notes.size()));
    notes_->setText(paragraphs.join(QStringLiteral("\n\n")));
    setVisible(!notes.empty());
}

QString FoldedNotes::text() const
{
    return isHidden() ? QString() : fold_->text() + u'\n' + notes_->text();
}

} // namespace loadline::ui
