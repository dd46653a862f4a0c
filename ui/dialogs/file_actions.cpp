#include "ui/dialogs/file_actions.h"

#include "ui/settings/preferences.h"
#include "ui/theme/text.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>

namespace loadline::ui {
namespace {

QStringList localFiles(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            paths << url.toLocalFile();
        }
    }
    return paths;
}

} // namespace

FileActions::FileActions(QWidget& window)
    : QObject(&window),
      open(new QAction(tr("&Open…"), this)),
      recent(new QMenu(tr("Open &Recent"), &window)),
      window_(window)
{
    open->setObjectName("open");
    open->setShortcut(QKeySequence::Open);
    recent->setObjectName("recentFiles");
    window.setAcceptDrops(true);
    window.installEventFilter(this);
    connect(open, &QAction::triggered, this, &FileActions::askForFiles);
    connect(recent, &QMenu::aboutToShow, this, &FileActions::listRecentFiles);
}

QFileDialog* makeRecordingDialog(QWidget* window, const QString& title)
{
    const QStringList paths = recentFiles();
    auto* dialog = new QFileDialog(
        window, title, paths.isEmpty() ? QString() : QFileInfo(paths[0]).path(),
        FileActions::tr(
            "Captures and logs (*.loadline *.csv *.tsv *.log *.txt *.out *.err *.dmon *.pmon);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

void FileActions::askForFiles()
{
    QFileDialog* dialog = makeRecordingDialog(&window_, tr("Open"));
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &FileActions::filesChosen);
    dialog->open();
}

void FileActions::listRecentFiles()
{
    recent->clear();
    const QStringList paths = recentFiles();
    for (const QString& path : paths) {
        QString text = recent->fontMetrics().elidedText(displayText(path.toStdString()), Qt::ElideLeft,
                                                        70 * recent->fontMetrics().averageCharWidth());
        recent->addAction(text.replace(u'&', "&&"), this, [this, path] { emit filesChosen({path}); });
    }
    recent->addSeparator();
    recent->addAction(tr("&Clear the List"), this, clearRecentFiles)->setEnabled(!paths.isEmpty());
}

bool FileActions::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove && event->type() != QEvent::Drop) {
        return false;
    }
    auto& drop = dynamic_cast<QDropEvent&>(*event);
    const QStringList paths = localFiles(*drop.mimeData());
    if (paths.isEmpty()) {
        return false;
    }
    drop.setDropAction(Qt::CopyAction); // After a move, the file manager would remove the file.
    drop.accept();
    if (event->type() == QEvent::Drop) {
        emit filesChosen(paths);
    }
    return true;
}

} // namespace loadline::ui
