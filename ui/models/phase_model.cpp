#include "ui/models/phase_model.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <algorithm>
#include <limits>

namespace loadline::ui {

void PhaseModel::setPhases(std::vector<Phase> phases)
{
    std::vector<std::size_t> figures;
    for (std::size_t figure = 0; figure < phaseFigures().size(); ++figure) {
        if (std::ranges::any_of(phases, [&](const Phase& phase) { return !phase.figures.at(figure).gap(); })) {
            figures.push_back(figure);
        }
    }
    const int before = rowCount();
    const int after = static_cast<int>(phases.size());
    if (figures != figures_ || before == 0 || after < before ||
        phases.front().range.from != phases_.front().range.from) {
        beginResetModel();
        phases_ = std::move(phases);
        figures_ = std::move(figures);
        endResetModel();
        return;
    }
    if (after > before) {
        beginInsertRows({}, before, after - 1);
    }
    phases_ = std::move(phases);
    if (after > before) {
        endInsertRows();
    }
    if (!figures_.empty()) {
        emit dataChanged(index(0, 0), index(before - 1, columnCount() - 1));
    }
    emit headerDataChanged(Qt::Vertical, before - 1, before - 1); // The last phase is renamed when a marker ends it.
}

int PhaseModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(phases_.size());
}

int PhaseModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(figures_.size());
}

QVariant PhaseModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const std::size_t figure = figures_.at(index.column());
    const Reading& reading = phases_.at(index.row()).figures.at(figure);
    switch (role) {
    case Qt::DisplayRole:
        return readingText(reading, phaseFigures()[figure].unit);
    case Qt::ToolTipRole:
        return caveat(reading).isEmpty() ? QVariant() : plainToolTip(caveat(reading));
    case Qt::ForegroundRole:
        return reading.gap() != nullptr ? Theme::current().dimText : QVariant();
    case Qt::TextAlignmentRole:
        return static_cast<int>((Qt::AlignRight | Qt::AlignVCenter).toInt());
    case sortRole:
        return reading.value().value_or(std::numeric_limits<double>::lowest());
    default:
        return {};
    }
}

QVariant PhaseModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const bool ofPhase = orientation == Qt::Vertical;
    if (section < 0 || section >= (ofPhase ? rowCount() : columnCount())) {
        return {};
    }
    if (role == Qt::DisplayRole) {
        return ofPhase ? displayText(phases_.at(section).name)
                       : catalogueText(phaseFigures()[figures_.at(section)].label);
    }
    if (role == Qt::ToolTipRole && ofPhase) {
        return plainToolTip(displayText(phases_.at(section).name) + u'\n' + rangeText(phases_.at(section).range));
    }
    if (role == Qt::TextAlignmentRole && !ofPhase) {
        return static_cast<int>((Qt::AlignRight | Qt::AlignBottom).toInt()) | Qt::TextWordWrap;
    }
    return {};
}

} // namespace loadline::ui
