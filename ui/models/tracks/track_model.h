#pragma once

#include "core/history/snapshot.h"
#include "ui/models/tracks/track_layout.h"
#include "ui/models/tracks/track_plan.h"

#include <QAbstractItemModel>

namespace loadline::ui {

/// One host's tracks: those of planTracks(), with the user's TrackLayout applied. A track's children are the tracks
/// that collapse into it. Hidden tracks keep their rows. The model is never reset.
class TrackModel final : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Role {
        KeyRole = Qt::UserRole, ///< TrackPlan::key()
        PlanRole,               ///< std::shared_ptr<const TrackPlan>
        ExpandedRole,
        HiddenRole,
        HeightRole, ///< Invalid unless the user has set one.
    };

    using QAbstractItemModel::QAbstractItemModel;

    /// Plans the tracks again if there are new declarations, or if a formerly watched process enters or leaves
    /// `visible`.
    void setSnapshot(const Snapshot& snapshot, TimeRange visible);
    /// Puts the CPU and the wait of `threads` on a track of their own, which is removed when there are none.
    void setPinnedThreads(const std::set<TaskId>& threads);
    const TrackLayout& trackLayout() const { return layout_; }
    void setTrackLayout(TrackLayout layout);

    // The user's edits. They take keys, since the layout also covers tracks that have no row.
    /// Adds or unhides the track, and expands it and its ancestors.
    void showTrack(const QString& key);
    /// The same for the tracks that draw `series`.
    void showSeries(const std::vector<const SeriesInfo*>& series);
    void hideTrack(const QString& key);
    /// Does nothing unless the two are siblings.
    void moveTrack(const QString& key, const QString& neighbour, TrackLayout::Side side);
    void setExpanded(const QString& key, bool expanded);
    /// With no height, the track shares the room with the others.
    void setHeight(const QString& key, std::optional<int> height);

    QModelIndex indexOf(const QString& key) const;
    /// The tracks that are neither hidden nor under a hidden or collapsed one, from top to bottom.
    QModelIndexList visibleTracks() const;
    /// Of all tracks, from top to bottom.
    std::vector<std::shared_ptr<const TrackPlan>> plans() const;
    /// In the default order.
    const std::vector<TrackPlan>& topLevelPlans() const { return root_.plan->children; }
    const Directory* directory() const { return directory_.get(); } ///< Null before the first snapshot.
    bool watchesAnything() const { return watchesAnything_; }
    /// Whether a process that is no longer watched was watched during the visible range.
    bool showsFormerWatches() const { return !watchedInView_.empty(); }

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

signals:
    /// The user has changed trackLayout().
    void layoutEdited();
    /// The user has asked to see the track, so views scroll to it.
    void trackRequested(const QString& key);

private:
    struct Node {
        Node* parent = nullptr;
        QString key;
        std::shared_ptr<const TrackPlan> plan;
        /// The plan's when the row was inserted, so that a third GPU does not collapse the first two.
        bool expandedByDefault = true;
        bool expanded = true;
        bool hidden = false;
        std::optional<int> height;
        std::vector<std::unique_ptr<Node>> children;
    };

    /// The descendants of `parent`, from top to bottom.
    static std::vector<Node*> descendants(const Node& parent, bool onlyVisible = false);
    Node* find(const QString& key) const;
    const Node& nodeAt(const QModelIndex& index) const;
    QModelIndex indexOf(const Node& node) const;
    void replan();
    void updateChildren(Node& parent);
    QList<int> updateNode(Node& node, std::shared_ptr<const TrackPlan> plan) const;
    void applyEdit();

    TrackLayout layout_;
    std::set<TaskId> pinnedThreads_;
    std::shared_ptr<const Directory> directory_;
    bool watchesAnything_ = false;
    std::vector<const SeriesInfo*> formerWatches_;
    std::set<TaskId> watchedInView_;
    Node root_{.plan = std::make_shared<const TrackPlan>()};
};

} // namespace loadline::ui
