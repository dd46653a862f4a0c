#include "ui/models/report_model.h"

#include "ui/theme/text.h"

namespace loadline::ui {

// An index's id is 0 for a section. For a row, it is one more than its section's number.

void ReportModel::setReport(ReportPtr report)
{
    beginResetModel();
    report_ = std::move(report);
    endResetModel();
}

const Report::Row* ReportModel::rowAt(const QModelIndex& index) const
{
    return index.internalId() == 0 ? nullptr : &sectionAt(index).rows.at(index.row());
}

const Report::Section& ReportModel::sectionAt(const QModelIndex& index) const
{
    return report_->sections.at(index.internalId() == 0 ? index.row() : index.internalId() - 1);
}

QModelIndex ReportModel::index(int row, int column, const QModelIndex& parent) const
{
    const quintptr id = parent.isValid() ? parent.row() + 1 : 0;
    return hasIndex(row, column, parent) ? createIndex(row, column, id) : QModelIndex();
}

QModelIndex ReportModel::parent(const QModelIndex& child) const
{
    return child.internalId() == 0 ? QModelIndex() : createIndex(static_cast<int>(child.internalId()) - 1, 0);
}

int ReportModel::rowCount(const QModelIndex& parent) const
{
    if (!parent.isValid()) {
        return static_cast<int>(report_->sections.size());
    }
    return parent.internalId() == 0 && parent.column() == 0 ? static_cast<int>(sectionAt(parent).rows.size()) : 0;
}

int ReportModel::columnCount(const QModelIndex& /*parent*/) const
{
    return 1 + Report::maxFigures;
}

QVariant ReportModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const Report::Row* row = rowAt(index);
    const Report::Section& section = sectionAt(index);
    if (role == Qt::ToolTipRole && row != nullptr) {
        return plainToolTip(row->label() + u'\n' + row->note);
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (index.column() == 0) {
        return row != nullptr ? row->label() : section.title;
    }
    const QStringList& figures = row != nullptr ? row->figures : section.headings;
    return figures.value(figures.size() - columnCount() + index.column());
}

} // namespace loadline::ui
