#pragma once

#include "core/formats/export.h"
#include "core/history/snapshot.h"

#include <QDialog>

class QButtonGroup;
class QCheckBox;
class QComboBox;

namespace loadline::ui {

class SeriesChoice;

/// What there is to export at the moment.
struct ExportScope {
    SnapshotPtr snapshot;
    TimeRange visible;
    std::optional<TimeRange> selection;
    /// With several hosts, `snapshot` is the current one's.
    int hosts = 1;
    QString currentHost;
    std::optional<TimeRange> extent; ///< Of all hosts.
};

/// Asks what to export and in which form.
class ExportDialog final : public QDialog {
    Q_OBJECT

public:
    /// The format and its switches start as in `before`.
    ExportDialog(const ExportScope& scope, const ExportOptions& before, QWidget* parent);

    ExportOptions options() const;
    /// Otherwise it is for the current one.
    bool forAllHosts() const;

private:
    QLayout* hostChoice(const ExportScope& scope);
    QLayout* rangeChoice(const ExportScope& scope);
    QLayout* seriesChoice();
    QLayout* formatChoice(const ExportOptions& before);
    void refresh();

    std::vector<TimeRange> ranges_; ///< By the ids of the buttons in range_.
    QButtonGroup* hosts_;
    QButtonGroup* range_;
    QButtonGroup* which_;
    SeriesChoice* series_;
    QComboBox* format_;
    QCheckBox* semicolons_;
    QCheckBox* commandLines_;
    QPushButton* proceed_ = nullptr;
};

} // namespace loadline::ui
