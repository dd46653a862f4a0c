#include "ui/models/tracks/track_model.h"

#include <algorithm>
#include <utility>

namespace loadline::ui {
namespace {

/// For each process that was watched and no longer is, a series that was recorded only during that time.
std::vector<const SeriesInfo*> formerWatches(const Directory& directory)
{
    const Metric* onlyWhileWatched = &metric("process.memory.peak");
    std::vector<const SeriesInfo*> found;
    for (const auto& [id, info] : directory.series()) {
        const ProcessInfo* process =
            info.metric == onlyWhileWatched ? directory.process(info.subject.process) : nullptr;
        if (process != nullptr && !process->watched) {
            found.push_back(&info);
        }
    }
    return found;
}

bool draws(const TrackPlan& plan, SeriesId series)
{
    const auto among = [series](const std::vector<Line>& lines) {
        return std::ranges::any_of(lines, [series](const Line& line) { return line.series->id == series; });
    };
    return among(plan.machineLines) || among(plan.processLines) || among(plan.cgroupLimits) ||
           std::ranges::find(plan.bands, series, &SeriesInfo::id) != plan.bands.end();
}

} // namespace

void TrackModel::setSnapshot(const Snapshot& snapshot, TimeRange visible)
{
    const bool newDirectory = snapshot.directory() != directory_;
    if (newDirectory) {
        directory_ = snapshot.directory();
        formerWatches_ = formerWatches(*directory_);
        watchesAnything_ =
            std::ranges::any_of(directory_->processes(), [](const auto& entry) { return entry.second.watched; });
    }
    std::set<TaskId> inView;
    for (const SeriesInfo* series : formerWatches_) {
        const auto watched = snapshot.lifetime(series->id);
        if (watched && watched->to >= visible.from && watched->from <= visible.to) {
            inView.insert(series->subject.process);
        }
    }
    if (newDirectory || inView != watchedInView_) {
        watchedInView_ = std::move(inView);
        replan();
    }
}

void TrackModel::setPinnedThreads(const std::set<TaskId>& threads)
{
    const bool more = !std::ranges::includes(pinnedThreads_, threads);
    pinnedThreads_ = threads;
    replan();
    if (more && directory_) {
        showTrack(pinnedThreadsKey());
    }
}

void TrackModel::setTrackLayout(TrackLayout layout)
{
    layout_ = std::move(layout);
    for (Node* node : descendants(root_)) {
        node->expandedByDefault = node->plan->startsOpen;
    }
    replan();
}

void TrackModel::showTrack(const QString& key)
{
    layout_.hidden.erase(key);
    layout_.open[key] = true;
    if (const Node* node = find(key)) {
        for (node = node->parent; node != &root_; node = node->parent) {
            layout_.hidden.erase(node->key);
            layout_.open[node->key] = true;
        }
    } else {
        layout_.added.insert(key);
        replan();
    }
    applyEdit();
    emit trackRequested(key);
}

void TrackModel::showSeries(const std::vector<const SeriesInfo*>& series)
{
    if (!directory_) {
        return;
    }
    std::set<QString> allKeys;
    for (const Track& track : allTracks()) {
        allKeys.insert(keyOf(track));
    }
    const std::vector<TrackPlan> everyTrack = planTracks(directory_, {}, allKeys, {});
    const std::vector<Node*> rows = descendants(root_);
    QStringList keys;
    for (const SeriesInfo* each : series) {
        // A row that has the series, else a track that starts hidden, else the metric's own.
        const auto drawsIt = [each](const TrackPlan& plan) { return draws(plan, each->id); };
        const auto row = std::ranges::find_if(rows, [&](const Node* node) { return drawsIt(*node->plan); });
        const TrackPlan* plan = row != rows.end() ? (*row)->plan.get() : findPlan(everyTrack, drawsIt);
        keys << (plan != nullptr ? plan->key() : keyOf(*each->metric));
    }
    keys.removeDuplicates();
    for (const QString& key : std::as_const(keys)) {
        showTrack(key);
    }
    if (keys.size() > 1) {
        emit trackRequested(keys.front());
    }
}

void TrackModel::hideTrack(const QString& key)
{
    // An added track needs no entry in `hidden` unless it would be there by default.
    if (layout_.added.erase(key) > 0) {
        replan();
    }
    if (find(key) != nullptr) {
        layout_.hidden.insert(key);
    }
    applyEdit();
}

void TrackModel::moveTrack(const QString& key, const QString& neighbour, TrackLayout::Side side)
{
    if (const Node* node = find(key)) {
        QStringList siblings;
        for (const auto& sibling : node->parent->children) {
            siblings << sibling->key;
        }
        layout_.move(siblings, key, neighbour, side);
        applyEdit();
    }
}

void TrackModel::setExpanded(const QString& key, bool expanded)
{
    if (const Node* node = find(key); node != nullptr && node->expanded != expanded) {
        layout_.open[key] = expanded;
        applyEdit();
    }
}

void TrackModel::setHeight(const QString& key, std::optional<int> height)
{
    if (height) {
        layout_.heights[key] = std::min(*height, TrackLayout::maxHeight);
    } else {
        layout_.heights.erase(key);
    }
    applyEdit();
}

void TrackModel::applyEdit()
{
    updateChildren(root_);
    emit layoutEdited();
}

void TrackModel::replan()
{
    if (directory_) {
        root_.plan = std::make_shared<const TrackPlan>(
            TrackPlan{.children = planTracks(directory_, watchedInView_, layout_.added, pinnedThreads_)});
        updateChildren(root_);
    }
}

/// Makes the rows under `parent` match its plan and the layout, and signals only the differences.
void TrackModel::updateChildren(Node& parent)
{
    const QModelIndex parentIndex = indexOf(parent);
    auto& rows = parent.children;
    QStringList keys;
    for (const TrackPlan& plan : parent.plan->children) {
        keys << plan.key();
    }
    for (auto row = static_cast<int>(rows.size()); row-- > 0;) {
        if (const auto node = rows.begin() + row; !keys.contains((*node)->key)) {
            beginRemoveRows(parentIndex, row, row);
            rows.erase(node);
            endRemoveRows();
        }
    }
    QList<int> roles;
    int firstChanged = 0;
    int lastChanged = 0;
    for (int row = 0; const QString& key : layout_.sorted(keys)) {
        std::shared_ptr<const TrackPlan> plan(parent.plan, parent.plan->children.data() + keys.indexOf(key));
        const auto place = rows.begin() + row;
        const auto found = std::ranges::find(place, rows.end(), key, &Node::key);
        if (found == rows.end()) {
            auto node =
                std::make_unique<Node>(Node{.parent = &parent, .key = key, .expandedByDefault = plan->startsOpen});
            updateNode(*node, plan);
            beginInsertRows(parentIndex, row, row);
            rows.insert(place, std::move(node));
            endInsertRows();
        } else if (found != place) {
            const auto from = static_cast<int>(found - rows.begin());
            beginMoveRows(parentIndex, from, from, parentIndex, row);
            std::rotate(place, found, found + 1);
            endMoveRows();
        }
        Node& node = *rows[static_cast<std::size_t>(row)];
        for (const int role : updateNode(node, std::move(plan))) {
            firstChanged = roles.isEmpty() ? row : firstChanged;
            lastChanged = row;
            if (!roles.contains(role)) {
                roles << role;
            }
        }
        updateChildren(node);
        ++row;
    }
    if (!roles.isEmpty()) {
        emit dataChanged(index(firstChanged, 0, parentIndex), index(lastChanged, 0, parentIndex), roles);
    }
}

/// Returns the roles that have changed.
QList<int> TrackModel::updateNode(Node& node, std::shared_ptr<const TrackPlan> plan) const
{
    QList<int> roles;
    const auto assign = [&roles](auto& member, auto value, const QList<int>& affected) {
        if (member != value) {
            member = std::move(value);
            roles << affected;
        }
    };
    const auto open = layout_.open.find(node.key);
    assign(node.plan, std::move(plan), {PlanRole, Qt::DisplayRole});
    assign(node.expanded, open != layout_.open.end() ? open->second : node.expandedByDefault, {ExpandedRole});
    assign(node.hidden, layout_.hidden.contains(node.key), {HiddenRole});
    assign(node.height, layout_.heightOf(node.key), {HeightRole});
    return roles;
}

std::vector<TrackModel::Node*> TrackModel::descendants(const Node& parent, bool onlyVisible)
{
    std::vector<Node*> nodes;
    for (const auto& child : parent.children) {
        if (onlyVisible && (child->hidden || !parent.expanded)) {
            continue;
        }
        nodes.push_back(child.get());
        std::ranges::copy(descendants(*child, onlyVisible), std::back_inserter(nodes));
    }
    return nodes;
}

TrackModel::Node* TrackModel::find(const QString& key) const
{
    const std::vector<Node*> nodes = descendants(root_);
    const auto found = std::ranges::find(nodes, key, &Node::key);
    return found == nodes.end() ? nullptr : *found;
}

QModelIndexList TrackModel::visibleTracks() const
{
    QModelIndexList indexes;
    for (const Node* node : descendants(root_, true)) {
        indexes << indexOf(*node);
    }
    return indexes;
}

std::vector<std::shared_ptr<const TrackPlan>> TrackModel::plans() const
{
    std::vector<std::shared_ptr<const TrackPlan>> plans;
    std::ranges::transform(descendants(root_), std::back_inserter(plans), &Node::plan);
    return plans;
}

QModelIndex TrackModel::indexOf(const QString& key) const
{
    const Node* node = find(key);
    return node == nullptr ? QModelIndex() : indexOf(*node);
}

QModelIndex TrackModel::indexOf(const Node& node) const
{
    if (node.parent == nullptr) {
        return {};
    }
    const auto& siblings = node.parent->children;
    const auto place = std::ranges::find_if(siblings, [&](const auto& each) { return each.get() == &node; });
    return createIndex(static_cast<int>(place - siblings.begin()), 0, &node);
}

const TrackModel::Node& TrackModel::nodeAt(const QModelIndex& index) const
{
    return index.isValid() ? *static_cast<const Node*>(index.constInternalPointer()) : root_;
}

QModelIndex TrackModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent)
               ? createIndex(row, column, nodeAt(parent).children[static_cast<std::size_t>(row)].get())
               : QModelIndex();
}

QModelIndex TrackModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(*nodeAt(child).parent) : QModelIndex();
}

int TrackModel::rowCount(const QModelIndex& parent) const
{
    return static_cast<int>(nodeAt(parent).children.size());
}

QVariant TrackModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const Node& node = nodeAt(index);
    switch (role) {
    case Qt::DisplayRole:
        return node.plan->title;
    case KeyRole:
        return node.key;
    case PlanRole:
        return QVariant::fromValue(node.plan);
    case ExpandedRole:
        return node.expanded;
    case HiddenRole:
        return node.hidden;
    case HeightRole:
        return node.height ? QVariant(*node.height) : QVariant();
    default:
        return {};
    }
}

} // namespace loadline::ui
