#include "ui/dialogs/about.h"

#include "core/model/version.h"
#include "core/platform/files/user_folders.h"
#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QMessageBox>

namespace loadline::ui {
namespace {

struct About {
    Q_DECLARE_TR_FUNCTIONS(About)
};

} // namespace

void showAbout(QWidget* parent)
{
    QStringList paragraphs{
        About::tr("A job's GPU, DRAM bandwidth and every one of its threads, on one live timeline."),
        About::tr("Free software under the GNU General Public License, version 3 or later, with no warranty. "
                  "It uses Qt %1 and QCustomPlot.")
            .arg(qVersion()),
    };
    if (const std::string folder = stateFolder(); !folder.empty()) {
        paragraphs << About::tr("The log is in %1").arg(displayText(folder));
    }
    QString text = QStringLiteral("<h3>Loadline %1</h3>").arg(displayText(version()));
    for (const QString& paragraph : paragraphs) {
        text += QStringLiteral("<p>%1</p>").arg(paragraph.toHtmlEscaped());
    }
    auto* box = new QMessageBox(QMessageBox::NoIcon, About::tr("About Loadline"), text, QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setModal(false);
    box->show();
}

} // namespace loadline::ui
