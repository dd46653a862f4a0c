#include "ui/dialogs/export/export_control.h"

#include "ui/dialogs/export/export_dialog.h"
#include "ui/dialogs/export/host_files.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/settings/preferences.h"
#include "ui/theme/text.h"
#include "ui/timeline/timeline_view.h"
#include "ui/widgets/progress_strip.h"

#include <QAction>
#include <QFileDialog>

namespace loadline::ui {
namespace {

std::optional<PictureFormat> pictureFormatOf(const QString& path)
{
    for (const auto& [ending, format] :
         {std::pair(u".png", PictureFormat::Png), {u".svg", PictureFormat::Svg}, {u".pdf", PictureFormat::Pdf}}) {
        if (path.endsWith(ending, Qt::CaseInsensitive)) {
            return format;
        }
    }
    return std::nullopt;
}

} // namespace

ExportControl::ExportControl(const Session& session, TimelineView& timeline, QWidget* parent)
    : QObject(parent),
      session_(session),
      timeline_(timeline),
      strip_(new ProgressStrip(parent)),
      folder_(QDir::currentPath())
{
    strip_->setObjectName("exportProgress");
    connect(strip_, &ProgressStrip::cancelRequested, &export_, &ExportJob::cancel);
    connect(&export_, &ExportJob::progressed, strip_, &ProgressStrip::setPercent);
    connect(&export_, &ExportJob::succeeded, this, &ExportControl::showSuccess);
    connect(&export_, &ExportJob::warning, this, &ExportControl::failed);
    connect(&export_, &ExportJob::ended, this, [this] {
        strip_->end(result_.isEmpty() ? tr("Nothing was exported") : result_);
        setReady(true);
    });
    connect(session.actions().exportData, &QAction::triggered, this, &ExportControl::exportData);
    connect(session.actions().exportPicture, &QAction::triggered, this, &ExportControl::exportPicture);
}

void ExportControl::setReady(bool ready) const
{
    session_.actions().exportData->setEnabled(ready);
    session_.actions().exportPicture->setEnabled(ready);
}

QWidget* ExportControl::strip() const
{
    return strip_;
}

void ExportControl::exportData()
{
    const TimeAxis& axis = session_.axis();
    if (!axis.snapshot()) {
        return;
    }
    options_.commandLines = Preferences::load().commandLines;
    const Host* current = &session_.current();
    const ExportScope scope{current->snapshot(), axis.scale().visible,
                            axis.selection(),    static_cast<int>(session_.hosts().size()),
                            current->name(),     session_.extent()};
    auto* dialog = new ExportDialog(scope, options_, timeline_.window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        options_ = dialog->options();
        const std::vector<Host*> hosts =
            dialog->forAllHosts() ? session_.recordedHosts() : std::vector{&session_.current()};
        if (hosts.size() > 1 && options_.format == ExportFormat::Capture) {
            askForCaptures(hosts);
        } else {
            askForDataFile(hosts);
        }
    });
    dialog->open();
}

void ExportControl::askForDataFile(const std::vector<Host*>& hosts)
{
    const QString filter = options_.format == ExportFormat::Csv     ? tr("CSV files (*.csv)")
                           : options_.format == ExportFormat::Trace ? tr("Perfetto traces (*.json)")
                                                                    : tr("Captures (*.loadline)");
    std::vector<OpenFrames> replays(hosts.size());
    std::ranges::transform(hosts, replays.begin(), [](const Host* host) { return host->feed().replay(); });
    const ExportJob::Work work =
        hosts.size() == 1 ? ExportJob::writing(replays.front(), options_) : ExportJob::writing(replays, options_);
    connect(askForFile(tr("Export Data As"), {filter}), &QFileDialog::fileSelected, this,
            [this, work](const QString& path) {
                ofData_ = true;
                begin(path);
                export_.start(work, path);
            });
}

void ExportControl::askForCaptures(const std::vector<Host*>& hosts)
{
    const auto total = std::make_shared<ExportResult>();
    std::vector<HostFile> files;
    for (const Host* host : hosts) {
        const auto write = [work = ExportJob::writing(host->feed().replay(), options_),
                            total](ByteSink& file, const std::stop_token& stop, const Job::Progress& progress) {
            const ExportResult result = work(file, stop, progress);
            total->values += result.values;
            total->warnings.insert(total->warnings.end(), result.warnings.begin(), result.warnings.end());
            return result.complete;
        };
        files.push_back({host->name(), write});
    }
    const QFileDialog* dialog = askForFile(tr("Export a Capture of Each Host (%h stands for its name)"),
                                           {tr("Captures (*.loadline)")}, QStringLiteral("-%h"));
    connect(dialog, &QFileDialog::fileSelected, this, [this, files, total](const QString& pattern) {
        ofData_ = true;
        begin(pattern);
        export_.start(writingHostFiles(pattern, files), total, tr("%1 captures").arg(files.size()));
    });
}

void ExportControl::exportPicture()
{
    if (!session_.axis().snapshot()) {
        return;
    }
    const QFileDialog* dialog = askForFile(
        tr("Export Charts As"), {tr("PNG image (*.png)"), tr("SVG drawing (*.svg)"), tr("PDF document (*.pdf)")});
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
        if (const auto format = pictureFormatOf(path)) {
            ofData_ = false;
            begin(path);
            export_.start(ExportJob::writing(timeline_.picture(*format)), path);
        } else {
            emit failed(tr("Nothing was exported. The name of a picture must end in .png, .svg or .pdf."));
        }
    });
}

QFileDialog* ExportControl::askForFile(const QString& title, const QStringList& filters, const QString& suffix)
{
    auto* dialog = new QFileDialog(timeline_.window(), title, folder_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    const auto useEndingOf = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section(u'.', -1).chopped(1));
    };
    useEndingOf(filters.front());
    connect(dialog, &QFileDialog::filterSelected, dialog, useEndingOf);
    const QString time = dateText(session_.current().feed().recording().start, u"yyyy-MM-dd-HHmmss");
    dialog->selectFile(QStringLiteral("loadline-%1-export%2.%3").arg(time, suffix, dialog->defaultSuffix()));
    dialog->open();
    return dialog;
}

void ExportControl::begin(const QString& path)
{
    folder_ = QFileInfo(path).absolutePath();
    result_.clear();
    strip_->begin(tr("Exporting…"));
    strip_->setToolTip(plainToolTip(path));
    setReady(false);
}

void ExportControl::showSuccess(const QString& path, qulonglong values)
{
    const QString name = displayText(QFileInfo(path).fileName().toStdString());
    result_ = ofData_ ? tr("Exported %1 values to %2").arg(QString::number(values), name)
                      : tr("Exported the charts to %1").arg(name);
}

} // namespace loadline::ui
