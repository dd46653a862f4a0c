#pragma once

#include "ui/feeds/export_job.h"

class QFileDialog;

namespace loadline::ui {

class Host;
class Session;
class ProgressStrip;
class TimelineView;

/// Takes the user through an export: asks what and where, then shows the progress and the result in the status bar.
class ExportControl final : public QObject {
    Q_OBJECT

public:
    /// `session` must be there for as long as the user can reach the control.
    ExportControl(const Session& session, TimelineView& timeline, QWidget* parent);

    /// For the status bar, which takes it over.
    QWidget* strip() const;

signals:
    void failed(const QString& message);

private:
    void exportData();
    void exportPicture();
    void setReady(bool ready) const;
    void askForDataFile(const std::vector<Host*>& hosts);
    void askForCaptures(const std::vector<Host*>& hosts);
    /// Each of `filters` names one ending, as in "PNG image (*.png)".
    QFileDialog* askForFile(const QString& title, const QStringList& filters, const QString& suffix = {});
    void begin(const QString& path);
    void showSuccess(const QString& path, qulonglong values);

    const Session& session_;
    TimelineView& timeline_;
    ProgressStrip* strip_;
    QString result_; ///< Empty until the export under way has succeeded.
    QString folder_;
    ExportOptions options_; ///< Of the last export of data.
    bool ofData_ = false;
    ExportJob export_;
};

} // namespace loadline::ui
