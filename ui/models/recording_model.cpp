#include "ui/models/recording_model.h"

#include "core/platform/system/system.h"
#include "ui/models/recording_text.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

namespace loadline::ui {
namespace {

using State = KeptRecording::State;

/// A command line can have megabytes, which would take seconds to lay out.
constexpr qsizetype maxCellLength = 400;
constexpr qsizetype maxToolTipLength = 2000;

QString cellText(const KeptRecording& recording, int column)
{
    switch (column) {
    case RecordingModel::Command:
        return commandText(recording, maxCellLength);
    case RecordingModel::Host:
        return displayText(recording.host);
    case RecordingModel::Started:
        return dateText(recording.start);
    case RecordingModel::Length:
        return lengthText(recording);
    case RecordingModel::Outcome:
        return outcomeText(recording);
    case RecordingModel::Size:
        return sizeText(recording.size);
    default:
        return {};
    }
}

QVariant sortKey(const KeptRecording& recording, int column)
{
    switch (column) {
    case RecordingModel::Pinned:
        return !recording.pinned;
    case RecordingModel::Started:
        return qlonglong{recording.start.time_since_epoch().count()};
    case RecordingModel::Length:
        return qlonglong{recording.length.count()};
    case RecordingModel::Size:
        return qulonglong{recording.size};
    default:
        return cellText(recording, column);
    }
}

QString outcomeHelp(State state)
{
    switch (state) {
    case State::Closed:
        return {};
    case State::Interrupted:
        return RecordingModel::tr("Loadline crashed or was killed. This is what it had written.");
    case State::Rescued:
        return RecordingModel::tr("loadline-cli record could not write it where it was asked to.");
    case State::InProgress:
        return RecordingModel::tr("It can be pinned or deleted once it has ended.");
    }
    return {};
}

QString cellToolTip(const KeptRecording& recording, int column)
{
    switch (column) {
    case RecordingModel::Pinned:
        return recording.pinned ? RecordingModel::tr("Pinned: no limit deletes it") : QString();
    case RecordingModel::Command:
        return commandText(recording, maxToolTipLength) + "\n\n" + displayText(recording.path);
    case RecordingModel::Outcome:
        return (outcomeText(recording) + u'\n' + outcomeHelp(recording.state)).trimmed();
    case RecordingModel::Host:
        return cellText(recording, column);
    default:
        return {};
    }
}

QString searchText(const KeptRecording& recording)
{
    return QStringList{commandText(recording, std::numeric_limits<qsizetype>::max()), displayText(recording.host),
                       dateText(recording.start), outcomeText(recording),
                       recording.pinned ? RecordingModel::tr("Pinned") : QString()}
        .join(u'\n');
}

int recordingAlignment(int column)
{
    const bool number = column == RecordingModel::Length || column == RecordingModel::Size;
    return static_cast<int>(((number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt());
}

} // namespace

RecordingModel::RecordingModel(QObject* parent) : QAbstractTableModel(parent), pin_(symbolicIcon("pin")) {}

void RecordingModel::setRecordings(const std::vector<KeptRecording>& recordings)
{
    std::map<std::string_view, const KeptRecording*> unseen;
    for (const KeptRecording& recording : recordings) {
        unseen.emplace(recording.path, &recording);
    }
    for (int row = rowCount() - 1; row >= 0; --row) {
        const auto now = unseen.extract(rows_[row].path);
        if (now.empty()) {
            beginRemoveRows({}, row, row);
            rows_.erase(rows_.begin() + row);
            endRemoveRows();
        } else if (rows_[row] != *now.mapped()) {
            rows_[row] = *now.mapped();
            emit dataChanged(index(row, 0), index(row, ColumnCount - 1));
        }
    }
    if (!unseen.empty()) {
        beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(unseen.size()) - 1);
        for (const auto& [path, recording] : unseen) {
            rows_.push_back(*recording);
        }
        endInsertRows();
    }
}

bool RecordingModel::hasOtherHosts() const
{
    return std::ranges::any_of(rows_, [own = hostName()](const KeptRecording& row) { return row.host != own; });
}

int RecordingModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int RecordingModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RecordingModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const KeptRecording& recording = at(index.row());
    const int column = index.column();
    const bool showsPin = column == Pinned && recording.pinned;
    switch (role) {
    case Qt::DisplayRole:
        return cellText(recording, column);
    case Qt::DecorationRole:
        return showsPin ? QVariant(pin_) : QVariant();
    case Qt::AccessibleTextRole:
        return showsPin ? tr("Pinned") : cellText(recording, column);
    case Qt::ToolTipRole:
        return plainToolTip(cellToolTip(recording, column));
    case Qt::TextAlignmentRole:
        return recordingAlignment(column);
    case SortRole:
        return sortKey(recording, column);
    case SearchRole:
        return searchText(recording);
    case WarningRole:
        return column == Outcome && (recording.note.exitStatus.value_or(0) != 0 ||
                                     recording.state == State::Interrupted || recording.state == State::Rescued);
    default:
        return {};
    }
}

QVariant RecordingModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return recordingAlignment(section);
    }
    const std::array<QString, ColumnCount> headings{tr("Pin"),     tr("Command"), tr("Host"), tr("Started"),
                                                    tr("Outcome"), tr("Length"),  tr("Size")};
    return role == Qt::DisplayRole ? headings.at(section) : QVariant();
}

} // namespace loadline::ui
