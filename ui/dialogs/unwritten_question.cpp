#include "ui/dialogs/unwritten_question.h"

#include "core/model/units.h"
#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QMessageBox>
#include <QPushButton>

namespace loadline::ui {
namespace {

struct UnwrittenText {
    Q_DECLARE_TR_FUNCTIONS(UnwrittenText)
};

} // namespace

void askAboutUnwritten(QWidget& window, std::uint64_t bytes, const std::function<void()>& save,
                       const std::function<void()>& close)
{
    auto* box = new QMessageBox(QMessageBox::Warning, UnwrittenText::tr("Recording Not Written"),
                                UnwrittenText::tr("The end of this recording (%1) is only in memory, because its disk "
                                                  "is full or does not respond.\n\nIf the window closes now, that "
                                                  "part may be lost.")
                                    .arg(displayText(formatValue(static_cast<double>(bytes), Unit::Bytes))),
                                QMessageBox::Cancel, &window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* saveButton = box->addButton(UnwrittenText::tr("&Save Elsewhere…"), QMessageBox::AcceptRole);
    QPushButton* closeButton = box->addButton(UnwrittenText::tr("Close &Anyway"), QMessageBox::DestructiveRole);
    // Only once the box has gone.
    QObject::connect(saveButton, &QPushButton::clicked, &window, save, Qt::QueuedConnection);
    QObject::connect(closeButton, &QPushButton::clicked, &window, close, Qt::QueuedConnection);
    box->setDefaultButton(saveButton);
    box->open();
}

} // namespace loadline::ui
