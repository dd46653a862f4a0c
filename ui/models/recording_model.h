#pragma once

#include "core/formats/kept/kept_recordings.h"

#include <QAbstractTableModel>
#include <QIcon>

namespace loadline::ui {

/// A row for each kept recording, in no order.
class RecordingModel final : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Pinned, Command, Host, Started, Outcome, Length, Size, ColumnCount };
    enum Role : std::uint16_t {
        SortRole = Qt::UserRole,
        SearchRole,  ///< All of the row's text, uncut.
        WarningRole, ///< True for the outcome of a command that failed or a recorder that did not end in order.
    };

    explicit RecordingModel(QObject* parent = nullptr);

    /// Changes only the rows that differ, so views keep their selection.
    void setRecordings(const std::vector<KeptRecording>& recordings);
    const KeptRecording& at(int row) const { return rows_.at(row); }
    bool hasOtherHosts() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<KeptRecording> rows_;
    QIcon pin_;
};

} // namespace loadline::ui
