#pragma once

#include "core/history/snapshot.h"

#include <QWidget>

#include <set>

class QLabel;
class QSortFilterProxyModel;
class QStandardItemModel;

namespace loadline::ui {

/// A list of a recording's series with tick boxes and a filter. None is ticked at first.
class SeriesChoice final : public QWidget {
    Q_OBJECT

public:
    explicit SeriesChoice(std::shared_ptr<const Directory> directory, QWidget* parent = nullptr);

    /// Includes those that the filter hides.
    const std::set<SeriesId>& ticked() const { return ticked_; }

signals:
    void changed();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void filterBy(const QString& text);
    void tickShown(Qt::CheckState state);
    void showCount();

    std::shared_ptr<const Directory> directory_;
    QStandardItemModel* all_;
    QSortFilterProxyModel* shown_;
    QLabel* count_;
    std::set<SeriesId> ticked_;
};

} // namespace loadline::ui
