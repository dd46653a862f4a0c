#pragma once

#include "core/analysis/phases.h"

#include <QAbstractTableModel>

namespace loadline::ui {

/// A row for each phase, headed by its name, and a column for each figure that any phase has a value for.
class PhaseModel final : public QAbstractTableModel {
public:
    static constexpr int sortRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    /// It is reset only if the columns change or phases go.
    void setPhases(std::vector<Phase> phases);
    const std::vector<Phase>& phases() const { return phases_; }
    /// For each column, its place in phaseFigures().
    const std::vector<std::size_t>& figures() const { return figures_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<Phase> phases_;
    std::vector<std::size_t> figures_;
};

} // namespace loadline::ui
