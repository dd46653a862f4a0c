#pragma once

#include "core/sampling/settings.h"
#include "ui/models/processes/process_arrangement.h"
#include "ui/models/processes/process_exits.h"

#include <QAbstractItemModel>

#include <unordered_set>

namespace loadline::ui {

class Feed;

/// All processes of a host, filtered and sorted, as a tree or a list, with a tick box on each. It is never reset: a
/// persistent index follows its process for as long as that is listed.
class ProcessModel final : public QAbstractItemModel {
    Q_OBJECT

public:
    explicit ProcessModel(QObject* parent = nullptr);

    /// Takes its changes and watch list from `feed`, and sends edits of that list there.
    void follow(Feed& feed);
    void apply(const ProcessListChanges& changes);
    const ProcessListing& listing() const { return listing_; }
    void setListing(const ProcessListing& listing);
    /// While held, figures change but no row comes, goes or moves, unless the listing is changed.
    void setHeld(bool held);
    /// The list that ticking and unticking start from.
    void setWatchList(const WatchList& watch);
    const WatchList& watchList() const { return watch_; }
    /// Asks for another list, on the user's behalf.
    void editWatchList(const WatchList& watch);

    /// Where peaks and past figures come from.
    void setHistory(SnapshotPtr snapshot) { history_.present(std::move(snapshot)); }
    const SnapshotPtr& history() const { return history_.snapshot(); }
    /// Shows the figures of a past instant, or with none those of the present. No row moves.
    void showInstant(std::optional<Nanoseconds> instant);
    std::optional<Nanoseconds> shownInstant() const { return shownAt_; }
    /// Sorts by the figures of a past instant, and lists the processes that had some and have exited since.
    void rankAt(std::optional<Nanoseconds> instant);
    void clearExited();

    const ProcessNodes& nodes() const { return nodes_; }

    /// `index` must be valid.
    static const ProcessNode& nodeAt(const QModelIndex& index);
    /// The rows that have children.
    QModelIndexList branches() const;
    /// Those that the user has collapsed. The view keeps them here, since it shows other hosts too.
    std::unordered_set<TaskId>& closedBranches() { return closed_; }

    struct Counts {
        int processes = 0; ///< Without kernel threads, unless those are listed.
        int watched = 0;
        int exited = 0; ///< Those that are kept.
        int unreadable = 0;
        bool containers = false;
        bool ranks = false;
    };
    Counts counts() const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    void watchListEdited(const loadline::WatchList& watch);
    /// Follows all the signals of one change.
    void updated();
    void instantChanged();

private:
    QModelIndex indexOf(ProcessNode* node, int column = 0) const;
    std::optional<Reading> figure(const ProcessNode& node, ProcessColumn column,
                                  std::optional<Nanoseconds> instant) const;
    void rearrange();
    void appendAtTop(const std::vector<ProcessNode*>& arrivals);
    void changeLayout(Arrangement next);
    void removeFromTop(std::size_t count);
    void announceCells();
    void announceRows(const std::vector<ProcessRow>& changed);
    void announceData();

    ProcessNodes nodes_;
    Arrangement shown_{{nullptr, {}}};
    std::unordered_set<TaskId> closed_;
    ProcessListing listing_;
    WatchList watch_;
    ProcessHistory history_;
    ProcessExits exits_;
    std::optional<Nanoseconds> shownAt_;
    std::optional<Nanoseconds> rankedAt_;
    bool held_ = false;
    int unreadable_ = 0;
    int listsUntilAnswered_ = 0;
};

} // namespace loadline::ui
