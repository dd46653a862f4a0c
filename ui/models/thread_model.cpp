#include "ui/models/thread_model.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <algorithm>
#include <numeric>

namespace loadline::ui {
namespace {

using Thread = ThreadModel::Thread;

const Metric* metricOf(int column)
{
    static const Metric* const cpu = &metric("thread.cpu");
    static const Metric* const wait = &metric("thread.wait");
    static const Metric* const time = &metric("thread.cpu.time");
    switch (column) {
    case ThreadModel::CpuColumn:
    case ThreadModel::ActivityColumn:
        return cpu;
    case ThreadModel::WaitColumn:
        return wait;
    case ThreadModel::TimeColumn:
        return time;
    default:
        return nullptr;
    }
}

bool isWatched(const Directory& directory, TaskId id)
{
    const ProcessInfo* process = directory.process(id);
    return process != nullptr && process->watched;
}

std::map<TaskId, Thread> watchedThreads(const Directory& directory)
{
    std::map<TaskId, Thread> threads;
    for (const auto& [id, info] : directory.threads()) {
        if (isWatched(directory, info.process)) {
            threads.emplace_hint(threads.end(), id,
                                 Thread{id, info.process, info.name, directory.process(info.process)->name,
                                        directory.exitTime(info.process, id).has_value()});
        }
    }
    const Metric* cpu = metricOf(ThreadModel::CpuColumn);
    const Metric* wait = metricOf(ThreadModel::WaitColumn);
    const Metric* time = metricOf(ThreadModel::TimeColumn);
    for (const auto& [id, info] : directory.series()) {
        if (info.metric != cpu && info.metric != wait && info.metric != time) {
            continue;
        }
        const auto found = threads.find(info.subject.thread);
        if (found == threads.end()) {
            continue;
        }
        Thread& thread = found->second;
        (info.metric == cpu ? thread.cpu : info.metric == wait ? thread.wait : thread.time) = id;
    }
    return threads;
}

std::vector<SeriesId> unreadableCounters(const Directory& directory)
{
    const Metric* unreadable = &metric("process.threads.unreadable");
    std::vector<SeriesId> counters;
    for (const auto& [id, info] : directory.series()) {
        if (info.metric == unreadable && isWatched(directory, info.subject.process)) {
            counters.push_back(id);
        }
    }
    return counters;
}

int alignmentOf(int column)
{
    const bool number = column >= ThreadModel::TidColumn && column <= ThreadModel::TimeColumn;
    return static_cast<int>(((number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt());
}

} // namespace

void ThreadModel::present(SnapshotPtr snapshot, Nanoseconds newest, Nanoseconds instant)
{
    snapshot_ = std::move(snapshot);
    newest_ = newest;
    instant_ = instant;
    if (snapshot_->directory() != directory_) {
        directory_ = snapshot_->directory();
        followDirectory();
    }
    keepSorted();
    if (!threads_.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    }
}

void ThreadModel::setInstant(Nanoseconds instant)
{
    instant_ = instant;
    if (!threads_.empty()) {
        emit dataChanged(index(0, CpuColumn), index(rowCount() - 1, TimeColumn));
    }
}

void ThreadModel::followDirectory()
{
    unreadable_ = unreadableCounters(*directory_);
    std::map<TaskId, Thread> wanted = watchedThreads(*directory_);
    for (int end = rowCount(); end > 0; --end) {
        int first = end;
        while (first > 0 && !wanted.contains(threadAt(first - 1).id)) {
            --first;
        }
        if (first < end) {
            beginRemoveRows({}, first, end - 1);
            threads_.erase(threads_.begin() + first, threads_.begin() + end);
            endRemoveRows();
        }
        end = first;
    }
    for (Thread& thread : threads_) {
        thread = std::move(wanted.extract(thread.id).mapped());
    }
    if (!wanted.empty()) {
        beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(wanted.size()) - 1);
        for (auto& [id, thread] : wanted) {
            threads_.push_back(std::move(thread));
        }
        endInsertRows();
    }
}

void ThreadModel::sort(int column, Qt::SortOrder order)
{
    sortColumn_ = column;
    sortOrder_ = order;
    keepSorted();
}

std::vector<int> ThreadModel::sortedRows() const
{
    struct Key {
        QString text;
        std::optional<double> number;
    };
    std::vector<Key> keys;
    keys.reserve(threads_.size());
    for (const Thread& thread : threads_) {
        if (metricOf(sortColumn_) != nullptr) {
            const auto now = reading(thread, sortColumn_, newest_);
            keys.push_back({.number = now ? now->value() : std::nullopt});
        } else if (sortColumn_ == TidColumn) {
            keys.push_back({.number = thread.id.id});
        } else {
            keys.push_back({text(thread, sortColumn_).toCaseFolded(), 0});
        }
    }
    std::vector<int> rows(threads_.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, [&](int left, int right) {
        const Key& a = keys[static_cast<std::size_t>(left)];
        const Key& b = keys[static_cast<std::size_t>(right)];
        if (a.number.has_value() != b.number.has_value()) {
            return a.number.has_value();
        }
        if (a.number != b.number || a.text != b.text) {
            return (a.number != b.number ? a.number < b.number : a.text < b.text) == (sortOrder_ == Qt::AscendingOrder);
        }
        return std::tie(threadAt(left).process, threadAt(left).id) <
               std::tie(threadAt(right).process, threadAt(right).id);
    });
    return rows;
}

void ThreadModel::keepSorted()
{
    const std::vector<int> oldRows = sortedRows();
    if (std::ranges::is_sorted(oldRows)) {
        return;
    }
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    std::vector<Thread> sorted;
    sorted.reserve(threads_.size());
    std::vector<int> newRows(threads_.size());
    for (const int oldRow : oldRows) {
        newRows[static_cast<std::size_t>(oldRow)] = static_cast<int>(sorted.size());
        sorted.push_back(std::move(threads_[static_cast<std::size_t>(oldRow)]));
    }
    threads_ = std::move(sorted);
    const QModelIndexList from = persistentIndexList();
    QModelIndexList to;
    for (const QModelIndex& old : from) {
        to.append(index(newRows[static_cast<std::size_t>(old.row())], old.column()));
    }
    changePersistentIndexList(from, to);
    emit layoutChanged({}, VerticalSortHint);
}

int ThreadModel::exitedCount() const
{
    return static_cast<int>(std::ranges::count_if(threads_, &Thread::exited));
}

int ThreadModel::unreadableCount() const
{
    double count = 0;
    for (const SeriesId counter : unreadable_) {
        if (const auto point = snapshot_->at(counter, instant_)) {
            count += point->reading.value().value_or(0);
        }
    }
    return static_cast<int>(count);
}

int ThreadModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(threads_.size());
}

int ThreadModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

std::optional<Reading> ThreadModel::reading(const Thread& thread, int column, Nanoseconds time) const
{
    const auto series = column == WaitColumn ? thread.wait : column == TimeColumn ? thread.time : thread.cpu;
    if (!series || metricOf(column) == nullptr) {
        return std::nullopt;
    }
    const auto exit = thread.exited ? directory_->exitTime(thread.process, thread.id) : std::nullopt;
    std::optional<Point> point;
    if (!exit || time < *exit) {
        point = snapshot_->at(*series, time);
    } else if (column == TimeColumn) {
        point = snapshot_->last(*series); // A total stays true after the exit.
    }
    return point ? std::optional(point->reading) : std::nullopt;
}

QString ThreadModel::text(const Thread& thread, int column) const
{
    switch (column) {
    case ProcessColumn:
        return displayText(thread.processName);
    case NameColumn:
        return displayText(thread.name);
    case TidColumn:
        return QString::number(thread.id.id);
    case ActivityColumn:
        return {};
    default:
        break;
    }
    const auto shown = reading(thread, column, instant_);
    if (!shown || shown->gap()) {
        return shown ? reasonText(shown->gap()->reason) : noReading();
    }
    const double value = *shown->value();
    const bool exact = shown->qualifier() == Qualifier::None;
    return qualified(column == TimeColumn ? stopwatchText(fromSeconds(value), value < 3600 && exact ? 2 : 0)
                                          : QString::number(value, 'f', value < 99.95 ? 1 : 0),
                     shown->qualifier());
}

QString ThreadModel::toolTip(const Thread& thread, int column) const
{
    if (metricOf(column) != nullptr) {
        const auto shown = reading(thread, column, instant_);
        return shown ? caveat(*shown) : QString();
    }
    const QString who = tr("%1 (TID %2) of %3 (PID %4)")
                            .arg(displayText(thread.name), QString::number(thread.id.id),
                                 displayText(thread.processName), QString::number(thread.process.id));
    return thread.exited ? who + u'\n' + tr("It has exited.") : who;
}

QVariant ThreadModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const Thread& thread = threadAt(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return text(thread, index.column());
    case Qt::ToolTipRole:
        return plainToolTip(toolTip(thread, index.column()));
    case Qt::TextAlignmentRole:
        return alignmentOf(index.column());
    case Qt::ForegroundRole: {
        const Theme theme = Theme::current();
        const auto shown = reading(thread, index.column(), instant_);
        if (shown && shown->gap()) {
            return theme.warning;
        }
        return thread.exited                  ? blend(theme.background, theme.text, 0.45)
               : shown && shown->value() == 0 ? theme.dimText
                                              : theme.text;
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
        return QStringList{tr("Process"),
                           tr("Thread"),
                           tr("TID"),
                           tr("CPU %"),
                           tr("Wait %"),
                           tr("CPU time"),
                           tr("CPU over time, 0 to 100 %")}
            .at(section);
    }
    if (role == Qt::ToolTipRole && metricOf(section) != nullptr) {
        return plainToolTip(catalogueText(metricOf(section)->meaning));
    }
    if (role == Qt::InitialSortOrderRole) {
        return metricOf(section) != nullptr ? Qt::DescendingOrder : Qt::AscendingOrder;
    }
    return role == Qt::TextAlignmentRole ? QVariant(alignmentOf(section)) : QVariant();
}

} // namespace loadline::ui
