#include "ui/models/processes/process_model.h"

#include "core/sampling/settings.h"
#include "ui/feeds/feed.h"
#include "ui/models/processes/process_cells.h"
#include "ui/models/processes/process_node.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <functional>

namespace loadline::ui {
namespace {

ProcessNode* nodeOf(const QModelIndex& index)
{
    return static_cast<ProcessNode*>(index.internalPointer());
}

QVariant alignmentOf(ProcessColumn column)
{
    return ((isText(column) ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
}

using Watch = ProcessRow::Watch;

/// Calls `visit` on each descendant, from the top down. It returns whether to go on below that one.
void visitDescendants(TaskId root, ProcessNodes& nodes, const std::function<bool(ProcessNode&)>& visit)
{
    std::unordered_multimap<TaskId, ProcessNode*> children;
    for (auto& [id, node] : nodes) {
        if (id != root && !node.exited) {
            children.emplace(node.row.parent, &node);
        }
    }
    for (std::vector<TaskId> pending{root}; !pending.empty();) {
        const auto [first, last] = children.equal_range(pending.back());
        pending.pop_back();
        for (auto child = first; child != last; ++child) {
            if (visit(*child->second)) {
                pending.push_back(child->second->row.id);
            }
        }
    }
}

void tick(ProcessNode& node, ProcessNodes& nodes, WatchList& watch)
{
    std::erase(watch.excluded, node.row.id);
    watch.processes.push_back(node.row.id);
    node.requested = Watch::Chosen;
    visitDescendants(node.row.id, nodes, [&](ProcessNode& descendant) {
        if (watch.children && !descendant.watched()) {
            std::erase(watch.excluded, descendant.row.id);
            descendant.requested = Watch::Descendant;
        }
        return true;
    });
}

void untick(ProcessNode& node, ProcessNodes& nodes, WatchList& watch)
{
    std::erase(watch.processes, node.row.id);
    watch.excluded.push_back(node.row.id); // A rule or an ancestor may match it as well.
    node.requested = Watch::No;
    visitDescendants(node.row.id, nodes, [](ProcessNode& descendant) {
        if (descendant.watch() != Watch::Descendant) {
            return false;
        }
        descendant.requested = Watch::No;
        return true;
    });
}

/// Changes `watch` as ticking or unticking `process` should, and sets ProcessNode::requested on the rows concerned.
void setWatched(TaskId process, bool watched, ProcessNodes& nodes, WatchList& watch)
{
    if (ProcessNode& node = nodes.at(process); node.watched() != watched) {
        (watched ? tick : untick)(node, nodes, watch);
    }
}

} // namespace

ProcessModel::ProcessModel(QObject* parent) : QAbstractItemModel(parent) {}

void ProcessModel::follow(Feed& feed)
{
    const auto takeWatchList = [this, &feed] { setWatchList(feed.settings().watch); };
    takeWatchList();
    connect(&feed, &Feed::settingsChanged, this, takeWatchList);
    connect(&feed, &Feed::processListChanged, this, &ProcessModel::apply);
    connect(this, &ProcessModel::watchListEdited, &feed,
            [&feed](const WatchList& watch) { feed.request(&Settings::watch, watch); });
}

void ProcessModel::apply(const ProcessListChanges& changes)
{
    const bool answered = listsUntilAnswered_ == 1;
    listsUntilAnswered_ = std::max(listsUntilAnswered_ - 1, 0);
    std::vector<TaskId> ended = changes.removed;
    for (auto& [id, node] : nodes_) {
        if (changes.complete && !std::exchange(node.exited, true)) {
            ended.push_back(id);
        }
        if (answered) {
            node.requested.reset();
        }
    }
    for (const TaskId id : changes.removed) {
        if (const auto found = nodes_.find(id); found != nodes_.end()) {
            found->second.exited = true;
        }
    }
    for (const ProcessRow& row : changes.changed) {
        nodes_[row.id].update(row);
    }
    exits_.update(ended, nodes_, history_);
    if (rankedAt_ && !ended.empty()) {
        recallExited(rankedAt_, nodes_, history_);
    }
    unreadable_ = changes.unreadable;
    if (!held_ || changes.complete) {
        rearrange();
    }
    if (changes.complete || !ended.empty() || answered || shownAt_) {
        announceCells();
    } else {
        announceRows(changes.changed);
    }
    emit updated();
}

void ProcessModel::setListing(const ProcessListing& listing)
{
    if (std::exchange(listing_, listing) != listing) {
        rearrange();
        announceData();
    }
}

void ProcessModel::setWatchList(const WatchList& watch)
{
    if (std::exchange(watch_, watch) != watch) {
        emit updated();
    }
}

void ProcessModel::editWatchList(const WatchList& watch)
{
    setWatchList(watch);
    emit watchListEdited(watch_);
}

void ProcessModel::showInstant(std::optional<Nanoseconds> instant)
{
    if (std::exchange(shownAt_, instant) || instant) { // The same instant may have gained its original samples.
        announceCells();
        emit instantChanged();
    }
}

void ProcessModel::rankAt(std::optional<Nanoseconds> instant)
{
    if (std::exchange(rankedAt_, instant) != instant) {
        recallExited(instant, nodes_, history_);
        rearrange();
        announceData();
    }
}

void ProcessModel::clearExited()
{
    exits_.clear(nodes_);
    rearrange();
    announceData();
}

std::optional<Reading> ProcessModel::figure(const ProcessNode& node, ProcessColumn column,
                                            std::optional<Nanoseconds> instant) const
{
    if (isMeasured(column) && instant) {
        return history_.at(node.row.id, column, *instant);
    }
    if (isMeasured(column) && node.exited) {
        return node.kept ? history_.peak(node.row.id, column) : std::nullopt;
    }
    return node.figure(column);
}

void ProcessModel::setHeld(bool held)
{
    if (std::exchange(held_, held) && !held) {
        rearrange();
        announceData();
    }
}

void ProcessModel::sort(int column, Qt::SortOrder order)
{
    if (column >= 0 && column < processColumnCount) {
        ProcessListing sorted = listing_;
        sorted.sortColumn = static_cast<ProcessColumn>(column);
        sorted.sortOrder = order;
        setListing(sorted);
    }
}

/// A view's work for each insertion or removal grows with the list, so scattered ones would take quadratic time.
/// Instead, rows come and go in one run at the end of the top level, and one layout change does the moving.
void ProcessModel::rearrange()
{
    Arrangement next = arrange(nodes_, listing_, [this](const ProcessNode& node) {
        // A peak must not outrank what runs now.
        const bool peak = node.exited && !rankedAt_ && isMeasured(listing_.sortColumn);
        const auto reading = peak ? std::nullopt : figure(node, listing_.sortColumn, rankedAt_);
        return reading ? reading->value() : std::nullopt;
    });
    std::vector<ProcessNode*> arrivals;
    for (const auto& [parent, children] : next) {
        std::ranges::copy_if(children, std::back_inserter(arrivals), [](auto* node) { return node->position < 0; });
    }
    std::size_t departures = 0;
    for (auto& [id, node] : nodes_) {
        if (node.position >= 0 && !node.listed) {
            next[nullptr].push_back(&node);
            ++departures;
        }
    }
    appendAtTop(arrivals);
    changeLayout(std::move(next));
    removeFromTop(departures);
    std::erase_if(nodes_, [](const auto& entry) { return entry.second.gone(); });
}

void ProcessModel::appendAtTop(const std::vector<ProcessNode*>& arrivals)
{
    if (arrivals.empty()) {
        return;
    }
    int position = rowCount();
    beginInsertRows({}, position, position + static_cast<int>(arrivals.size()) - 1);
    for (ProcessNode* node : arrivals) {
        node->parent = nullptr;
        node->position = position++;
        shown_[nullptr].push_back(node);
    }
    endInsertRows();
}

void ProcessModel::changeLayout(Arrangement next)
{
    if (next == shown_) {
        return;
    }
    emit layoutAboutToBeChanged();
    shown_ = std::move(next);
    for (const auto& [parent, children] : shown_) {
        for (int position = 0; ProcessNode * child : children) {
            child->parent = parent;
            child->position = position++;
        }
    }
    const QModelIndexList before = persistentIndexList();
    QModelIndexList after;
    for (const QModelIndex& old : before) {
        after << indexOf(nodeOf(old), old.column());
    }
    changePersistentIndexList(before, after);
    emit layoutChanged();
}

void ProcessModel::removeFromTop(std::size_t count)
{
    if (count == 0) {
        return;
    }
    beginRemoveRows({}, rowCount() - static_cast<int>(count), rowCount() - 1);
    for (auto& top = shown_[nullptr]; count > 0; --count) {
        top.back()->position = -1;
        top.pop_back();
    }
    endRemoveRows();
}

void ProcessModel::announceCells()
{
    for (const auto& [parent, children] : shown_) {
        if (!children.empty()) {
            emit dataChanged(indexOf(children.front()), indexOf(children.back(), processColumnCount - 1));
        }
    }
}

/// Also those whose look comes from the recording: the colour of a watched row, and the peaks of an exited one.
void ProcessModel::announceRows(const std::vector<ProcessRow>& changed)
{
    const auto announce = [this](ProcessNode& node) {
        if (node.position >= 0) {
            emit dataChanged(indexOf(&node), indexOf(&node, processColumnCount - 1));
        }
    };
    for (const ProcessRow& row : changed) {
        announce(nodes_.at(row.id));
    }
    for (auto& [id, node] : nodes_) {
        if (node.exited || node.watched()) {
            announce(node);
        }
    }
}

void ProcessModel::announceData()
{
    announceCells();
    emit updated();
}

const ProcessNode& ProcessModel::nodeAt(const QModelIndex& index)
{
    return *nodeOf(index);
}

QModelIndexList ProcessModel::branches() const
{
    QModelIndexList indexes;
    for (const auto& [parent, children] : shown_) {
        if (parent != nullptr) {
            indexes << indexOf(parent);
        }
    }
    return indexes;
}

ProcessModel::Counts ProcessModel::counts() const
{
    Counts result{.unreadable = unreadable_};
    for (const auto& [id, node] : nodes_) {
        result.exited += node.kept ? 1 : 0;
        if (!node.exited && listing_.admits(node)) {
            result.containers = result.containers || !node.row.container.empty();
            result.ranks = result.ranks || node.row.rank;
            ++result.processes;
            result.watched += node.watched() ? 1 : 0;
        }
    }
    return result;
}

QModelIndex ProcessModel::indexOf(ProcessNode* node, int column) const
{
    return node != nullptr ? createIndex(node->position, column, node) : QModelIndex();
}

QModelIndex ProcessModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? indexOf(shown_.at(nodeOf(parent))[row], column) : QModelIndex();
}

QModelIndex ProcessModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(nodeOf(child)->parent) : QModelIndex();
}

int ProcessModel::rowCount(const QModelIndex& parent) const
{
    const auto family = parent.column() > 0 ? shown_.end() : shown_.find(nodeOf(parent));
    return family == shown_.end() ? 0 : static_cast<int>(family->second.size());
}

int ProcessModel::columnCount(const QModelIndex& /*parent*/) const
{
    return processColumnCount;
}

QVariant ProcessModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const ProcessNode& node = nodeAt(index);
    const auto column = static_cast<ProcessColumn>(index.column());
    switch (role) {
    case Qt::DisplayRole:
        return ProcessCells::text(node, column, figure(node, column, shownAt_));
    case Qt::ToolTipRole:
        return plainToolTip(
            ProcessCells::explanation(node, figure(node, column, shownAt_)) +
            (node.kept && !shownAt_ ? u'\n' + tr("It has exited. Its figures are its peaks.") : QString()));
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::ForegroundRole:
        return ProcessCells::isFaint(node, column, figure(node, column, shownAt_)) ? QVariant(Theme::current().dimText)
                                                                                   : QVariant();
    case Qt::CheckStateRole:
        if (column != ProcessColumn::Name || node.row.id.started == TaskId::unknownStart) {
            return {};
        }
        return int{node.watched() ? Qt::Checked : Qt::Unchecked};
    default:
        return {};
    }
}

QVariant ProcessModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= processColumnCount) {
        return {};
    }
    const auto column = static_cast<ProcessColumn>(section);
    switch (role) {
    case Qt::DisplayRole:
        return ProcessCells::heading(column);
    case Qt::ToolTipRole:
        return plainToolTip(ProcessCells::meaning(column));
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::InitialSortOrderRole:
        return isMeasured(column) ? Qt::DescendingOrder : Qt::AscendingOrder;
    default:
        return {};
    }
}

Qt::ItemFlags ProcessModel::flags(const QModelIndex& index) const
{
    if (!index.isValid()) {
        return {};
    }
    const Qt::ItemFlags usual = Qt::ItemIsEnabled | Qt::ItemIsSelectable;
    const ProcessNode& node = nodeAt(index);
    const bool watchable = !node.exited && node.row.id.started != TaskId::unknownStart;
    return index.column() == 0 && watchable ? usual | Qt::ItemIsUserCheckable : usual;
}

bool ProcessModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable)) {
        return false;
    }
    setWatched(nodeAt(index).row.id, value.toInt() != Qt::Unchecked, nodes_, watch_);
    // The next list may have been on its way already.
    listsUntilAnswered_ = 2;
    emit watchListEdited(watch_);
    announceData();
    return true;
}

} // namespace loadline::ui
