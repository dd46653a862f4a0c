#include "ui/models/threads/thread_model.h"

#include "ui/models/threads/thread_text.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;
using Kind = ThreadMapRow::Kind;

/// Sums of more threads than this wait for the cursor to rest.
constexpr std::size_t maxSummedAtOnce = 32;
/// With more, a row for each process is the better overview.
constexpr int maxProcessesOpen = 2;

bool hasValues(int column)
{
    return column >= ThreadModel::CpuColumn && column <= ThreadModel::TimeColumn;
}

IndexedTask::Series seriesOf(int column)
{
    return column == ThreadModel::WaitColumn   ? IndexedTask::Wait
           : column == ThreadModel::TimeColumn ? IndexedTask::Time
                                               : IndexedTask::Cpu;
}

int threadColumnAlignment(int column)
{
    const bool number = column == ThreadModel::IdColumn || hasValues(column);
    return static_cast<int>(((number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt());
}

} // namespace

ThreadModel::ThreadModel(QObject* parent) : QAbstractTableModel(parent)
{
    arranging_.setSingleShot(true);
    arranging_.setInterval(500ms);
    connect(&arranging_, &QTimer::timeout, this, [this] {
        if (!held_) {
            arrange();
        }
    });
    settling_.setSingleShot(true);
    settling_.setInterval(80ms);
    connect(&settling_, &QTimer::timeout, this, &ThreadModel::announceValues);
}

void ThreadModel::present(SnapshotPtr snapshot, TimeRange visible, Nanoseconds instant,
                          std::optional<Nanoseconds> pinned)
{
    snapshot_ = std::move(snapshot);
    const TimeRange extent = snapshot_->extent();
    how_.view = {std::max(visible.from, extent.from), std::min(visible.to, extent.to)};
    how_.instant = pinned.value_or(how_.view.to);
    if (std::exchange(instant_, instant) != instant && visible.to < extent.to) {
        settling_.start();
    }
    readings_.clear();
    const bool changed = index_.update(*snapshot_);
    if (changed) {
        followIndex();
    }
    if (!held_ && (changed || extent.to - arrangedAt_ >= 1s)) {
        arrange();
        return;
    }
    if (!arranging_.isActive()) {
        arranging_.start();
    }
    announceValues();
}

void ThreadModel::followIndex()
{
    unreadable_.clear();
    for (const auto& [id, process] : index_.processes()) {
        if (process->series[IndexedTask::Unreadable] && process->watched) {
            unreadable_.push_back(process);
        }
    }
    if (std::erase_if(pins_, [this](TaskId thread) { return !index_.threads().contains(thread); }) > 0) {
        emit pinsChanged(pins_);
    }
}

void ThreadModel::setInstant(Nanoseconds instant)
{
    if (std::exchange(instant_, instant) != instant) {
        settling_.start();
        readings_.clear();
        if (!rows_.empty()) {
            emit dataChanged(index(0, CpuColumn), index(rowCount() - 1, TimeColumn));
        }
    }
}

void ThreadModel::announceValues()
{
    if (!rows_.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    }
}

void ThreadModel::setHeld(bool held)
{
    if (std::exchange(held_, held) && !held) {
        arrange();
    }
}

void ThreadModel::setFilter(const QString& text)
{
    filter_ = text;
    how_.words = text.toCaseFolded().split(u' ', Qt::SkipEmptyParts);
    arrange();
}

void ThreadModel::setFoldPools(bool fold)
{
    how_.foldPools = fold;
    arrange();
}

void ThreadModel::sort(int column, Qt::SortOrder order)
{
    using enum ThreadArrangement::Order;
    how_.order = column == NameColumn ? Name : column == IdColumn ? Id : Value;
    how_.series = seriesOf(column);
    how_.descending = order == Qt::DescendingOrder;
    arrange();
}

void ThreadModel::setOpen(int row, bool open)
{
    opened_[rowAt(row)->key] = open;
    unfold();
}

void ThreadModel::setAllOpen(bool open)
{
    std::erase_if(opened_, [](const auto& entry) { return entry.first.kind == Kind::Process; });
    processesOpen_ = open;
    unfold();
}

std::vector<int> ThreadModel::reveal(const std::set<TaskId>& threads)
{
    const auto wanted = [&](const IndexedTask::Ptr& thread) { return thread && threads.contains(thread->id); };
    const auto open = [&](const auto& self, const Rows& siblings) -> void {
        for (const ThreadMapRow::Ptr& row : siblings) {
            if (!row->children.empty() && std::ranges::any_of(row->threads(), wanted)) {
                opened_[row->key] = true;
                self(self, row->children);
            }
        }
    };
    arrange();
    open(open, tree_.rows);
    unfold();
    std::vector<int> rows;
    for (int row = 0; row < rowCount(); ++row) {
        if (wanted(rowAt(row)->thread)) {
            rows.push_back(row);
        }
    }
    return rows;
}

void ThreadModel::togglePin(TaskId thread)
{
    if (pins_.erase(thread) == 0) {
        pins_.insert(thread);
    }
    announceValues();
    emit pinsChanged(pins_);
}

void ThreadModel::clearPins()
{
    pins_.clear();
    announceValues();
    emit pinsChanged(pins_);
}

void ThreadModel::arrange()
{
    arranging_.stop();
    if (snapshot_) {
        arrangedAt_ = snapshot_->extent().to;
        tree_ = arrangeThreads(index_, *snapshot_, how_);
        unfold();
    }
}

void ThreadModel::unfold()
{
    const bool allEnded = std::ranges::all_of(tree_.rows, &ThreadMapRow::ended);
    const auto leads = [allEnded](const ThreadMapRow::Ptr& row) {
        return row->key.kind == Kind::Process && row->depth == 0 && (!row->ended || allEnded);
    };
    const bool few = std::ranges::count_if(tree_.rows, leads) <= maxProcessesOpen;
    const auto isOpen = [&](const ThreadMapRow::Ptr& row) {
        if (const auto choice = opened_.find(row->key); choice != opened_.end()) {
            return choice->second;
        }
        return row->key.kind == Kind::Process && (!how_.words.isEmpty() || processesOpen_.value_or(few && leads(row)));
    };
    Rows rows;
    const auto add = [&](const auto& self, const Rows& siblings, int depth) -> void {
        for (const ThreadMapRow::Ptr& row : siblings) {
            row->depth = depth;
            row->open = !row->children.empty() && isOpen(row);
            rows.push_back(row);
            if (row->open) {
                self(self, row->children, depth + 1);
            }
        }
    };
    add(add, tree_.rows, 0);
    showRows(std::move(rows));
    readings_.clear();
    announceValues();
    emit arranged();
}

/// Rows come and go at the end, around one change of layout: thousands of scattered removals would take seconds.
void ThreadModel::showRows(Rows rows)
{
    if (std::ranges::equal(rows, rows_, {}, &ThreadMapRow::key, &ThreadMapRow::key)) {
        rows_ = std::move(rows);
        return;
    }
    const int count = static_cast<int>(rows.size());
    const int before = rowCount();
    if (count > before) {
        beginInsertRows({}, before, count - 1);
        rows_.insert(rows_.end(), rows.begin() + before, rows.end());
        endInsertRows();
    }
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList from = persistentIndexList();
    QModelIndexList to;
    for (const QModelIndex& old : from) {
        const auto found = std::ranges::find(rows, rowAt(old.row())->key, &ThreadMapRow::key);
        to.append(found == rows.end() ? QModelIndex() : index(static_cast<int>(found - rows.begin()), old.column()));
    }
    std::ranges::move(rows, rows_.begin());
    readings_.clear();
    changePersistentIndexList(from, to);
    emit layoutChanged({}, VerticalSortHint);
    if (count < before) {
        beginRemoveRows({}, count, before - 1);
        rows_.resize(rows.size());
        endRemoveRows();
    }
}

int ThreadModel::unreadableCount() const
{
    double count = 0;
    for (const IndexedTask::Ptr& process : unreadable_) {
        // Thousands may have exited, and the cursor moves often.
        const auto absent = [this](const IndexedTask::Ptr& thread) {
            return thread->past && !thread->past->contains(instant_);
        };
        if (process->exited && !process->threads.empty() && std::ranges::all_of(process->threads, absent)) {
            continue;
        }
        if (const auto reading = process->reading(*snapshot_, IndexedTask::Unreadable, instant_)) {
            count += reading->value().value_or(0);
        }
    }
    return static_cast<int>(count);
}

int ThreadModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int ThreadModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

bool ThreadModel::awaitsSum(const ThreadMapRow& row, int column) const
{
    const bool own = row.key.kind == Kind::Process && row.process->series[seriesOf(column)];
    return settling_.isActive() && !own && row.threads().size() > maxSummedAtOnce;
}

std::optional<Reading> ThreadModel::reading(const QModelIndex& index) const
{
    const ThreadMapRow& row = *rowAt(index.row());
    if (!hasValues(index.column()) || awaitsSum(row, index.column())) {
        return std::nullopt;
    }
    const auto [entry, isNew] = readings_.try_emplace({index.row(), index.column()});
    if (isNew) {
        entry->second = row.reading(*snapshot_, seriesOf(index.column()), instant_);
    }
    return entry->second;
}

QString ThreadModel::text(const QModelIndex& index) const
{
    const ThreadMapRow& row = *rowAt(index.row());
    switch (index.column()) {
    case NameColumn:
        return threadRowName(row);
    case IdColumn:
        return row.thread || row.key.kind == Kind::Process ? QString::number(row.key.task.id) : QString();
    case ActivityColumn:
        return {};
    default:
        return awaitsSum(row, index.column()) ? QStringLiteral("…")
                                              : threadCellText(reading(index), seriesOf(index.column()));
    }
}

QVariant ThreadModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    switch (role) {
    case Qt::DisplayRole:
        return text(index);
    case Qt::ToolTipRole:
        return plainToolTip(threadRowDetails(*rowAt(index.row()), *snapshot_, instant_));
    case Qt::AccessibleDescriptionRole:
        return threadRowDetails(*rowAt(index.row()), *snapshot_, instant_);
    case Qt::TextAlignmentRole:
        return threadColumnAlignment(index.column());
    case Qt::ForegroundRole: {
        const Theme theme = Theme::current();
        const auto shown = reading(index);
        if (shown && shown->gap() != nullptr) {
            return theme.warning;
        }
        const bool minor = index.column() == IdColumn || (shown && shown->value() == 0);
        return hasEnded(index.row()) ? blend(theme.background, theme.text, 0.45) : minor ? theme.dimText : theme.text;
    }
    default:
        return {};
    }
}

QVariant ThreadModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) {
        return {};
    }
    if (role == Qt::DisplayRole) {
        return QStringList{tr("Name"), tr("ID"), tr("CPU %"), tr("Wait %"), tr("CPU time"), tr("Activity")}.at(section);
    }
    if (role == Qt::ToolTipRole) {
        const auto meaning = [](MetricId id) { return catalogueText(metric(id).meaning); };
        return plainToolTip(QStringList{QString(), tr("A process's PID, or a thread's TID."), meaning("thread.cpu"),
                                        meaning("thread.wait"), meaning("thread.cpu.time"),
                                        tr("The stronger the colour, the less of the time was idle.\n"
                                           "The height is shared between running and the two kinds of waiting.")}
                                .at(section));
    }
    if (role == Qt::InitialSortOrderRole) {
        return section >= CpuColumn ? Qt::DescendingOrder : Qt::AscendingOrder;
    }
    return role == Qt::TextAlignmentRole ? QVariant(threadColumnAlignment(section)) : QVariant();
}

} // namespace loadline::ui
