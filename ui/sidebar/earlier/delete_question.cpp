#include "ui/sidebar/earlier/delete_question.h"

#include "ui/models/recording_text.h"

#include <QCoreApplication>
#include <QMessageBox>
#include <QPushButton>

#include <algorithm>

namespace loadline::ui {
namespace {

struct DeleteText {
    Q_DECLARE_TR_FUNCTIONS(DeleteText)
};

QString namesOf(const std::vector<KeptRecording>& recordings)
{
    constexpr std::size_t maxNamed = 6;
    QStringList lines;
    for (const KeptRecording& recording : std::span(recordings).first(std::min(recordings.size(), maxNamed))) {
        lines << recordingTitle(recording);
    }
    if (recordings.size() > maxNamed) {
        lines << DeleteText::tr("and %1 more").arg(recordings.size() - maxNamed);
    }
    return lines.join(u'\n');
}

} // namespace

void askToDelete(QWidget& parent, const QString& question, const std::vector<KeptRecording>& recordings,
                 const std::function<void()>& onConfirmed)
{
    QString warning = DeleteText::tr("This cannot be undone.");
    if (const auto pinned = std::ranges::count_if(recordings, &KeptRecording::pinned); pinned > 0) {
        warning.prepend(pinned == 1 ? DeleteText::tr("1 is pinned. ") : DeleteText::tr("%1 are pinned. ").arg(pinned));
    }
    auto* box = new QMessageBox(QMessageBox::Warning, DeleteText::tr("Delete Recordings"), QString(),
                                QMessageBox::Cancel, &parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(question.arg(amountText(recordings)) + "\n\n" + namesOf(recordings) + "\n\n" + warning);
    QObject::connect(box->addButton(DeleteText::tr("&Delete"), QMessageBox::DestructiveRole), &QPushButton::clicked,
                     &parent, onConfirmed);
    box->setDefaultButton(QMessageBox::Cancel);
    box->open();
}

} // namespace loadline::ui
