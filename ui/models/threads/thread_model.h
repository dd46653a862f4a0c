#pragma once

#include "ui/models/threads/thread_rows.h"

#include <QAbstractTableModel>
#include <QTimer>

#include <set>

namespace loadline::ui {

/// The rows of the thread map that are not folded away. Values are read from the snapshot when a view asks for them,
/// so rows that are not shown cost only their sort key.
class ThreadModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { NameColumn, IdColumn, CpuColumn, WaitColumn, TimeColumn, ActivityColumn, ColumnCount };

    explicit ThreadModel(QObject* parent = nullptr);

    /// Shows the values at `instant`, but sorts by those at `pinned`, else at the end of the view, so that rows do not
    /// move with the cursor. A mere move in time arranges the rows a little later.
    void present(SnapshotPtr snapshot, TimeRange visible, Nanoseconds instant, std::optional<Nanoseconds> pinned = {});
    void setInstant(Nanoseconds instant);
    /// While held, rows come, go and move only when the user asks for it.
    void setHeld(bool held);
    bool held() const { return held_; }
    const QString& filter() const { return filter_; }
    void setFilter(const QString& text);
    void setFoldPools(bool fold);
    void setOpen(int row, bool open);
    /// Opens or closes every process.
    void setAllOpen(bool open);
    /// Opens the rows that `threads` lie under, and returns the threads' own.
    std::vector<int> reveal(const std::set<TaskId>& threads);
    void togglePin(TaskId thread);
    void clearPins();

    const ThreadMapRow::Ptr& rowAt(int row) const { return rows_.at(static_cast<std::size_t>(row)); }
    const ThreadTree& tree() const { return tree_; }
    const std::set<TaskId>& pins() const { return pins_; }
    bool hasEnded(int row) const { return rowAt(row)->endedBy(how_.view.to); }
    /// At the instant.
    ThreadCounts counts() const { return index_.countAt(instant_); }
    /// The threads that have no row of values because they could not be read, at the instant.
    int unreadableCount() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    /// The rows or the counts of tree() may have changed.
    void arranged();
    void pinsChanged(const std::set<TaskId>& threads);

private:
    using Rows = std::vector<ThreadMapRow::Ptr>;

    void followIndex();
    void arrange();
    void unfold();
    void showRows(Rows rows);
    void announceValues();
    bool awaitsSum(const ThreadMapRow& row, int column) const;
    std::optional<Reading> reading(const QModelIndex& index) const;
    QString text(const QModelIndex& index) const;

    SnapshotPtr snapshot_;
    Nanoseconds instant_{};
    ThreadIndex index_;
    QString filter_;
    ThreadArrangement how_;
    ThreadTree tree_;
    Rows rows_;
    std::vector<IndexedTask::Ptr> unreadable_;
    std::map<ThreadMapRow::Key, bool> opened_; ///< The user's choices.
    std::optional<bool> processesOpen_;
    std::set<TaskId> pins_;
    mutable std::map<std::pair<int, int>, std::optional<Reading>> readings_; ///< By row and column, at the instant.
    bool held_ = false;
    Nanoseconds arrangedAt_{};
    QTimer arranging_;
    QTimer settling_; ///< Runs while the instant is on the move.
};

} // namespace loadline::ui
