#pragma once

#include "ui/models/report.h"

#include <QAbstractItemModel>

namespace loadline::ui {

/// A report's sections, with their rows as children. The first column has the names, and the others the figures.
class ReportModel final : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    void setReport(ReportPtr report);
    const Report& report() const { return *report_; }
    /// Null for a section.
    const Report::Row* rowAt(const QModelIndex& index) const;
    /// The section that `index` is, or is in.
    const Report::Section& sectionAt(const QModelIndex& index) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    ReportPtr report_ = std::make_shared<const Report>();
};

} // namespace loadline::ui
