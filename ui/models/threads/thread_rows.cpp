#include "ui/models/threads/thread_rows.h"

#include <algorithm>

namespace loadline::ui {
namespace {

using Row = ThreadMapRow;
using Rows = std::vector<Row::Ptr>;
using Kind = ThreadMapRow::Kind;

constexpr std::size_t smallestFold = 4;
constexpr int briefPartOfView = 10;

class Arranger {
public:
    Arranger(const Snapshot& snapshot, const ThreadArrangement& how) : snapshot_(snapshot), how_(how) {}

    ThreadTree arrange(const ThreadIndex& index)
    {
        for (const auto& [id, process] : index.processes()) {
            if (Row::Ptr row = processRow(process)) {
                tree_.rows.push_back(std::move(row));
            }
        }
        foldBrief(tree_.rows, nullptr);
        sort(tree_.rows);
        return std::move(tree_);
    }

private:
    Row::Ptr processRow(const IndexedTask::Ptr& process)
    {
        Rows rows;
        for (const IndexedTask::Ptr& thread : process->threads) {
            if (!thread->watched && timeInView(*thread) <= Nanoseconds{0}) {
                continue;
            }
            const bool ended = thread->endedBy(how_.view.to);
            ++tree_.total;
            tree_.unwatched += ended && !thread->watched ? 1 : 0;
            if (matches(*process, *thread)) {
                ++tree_.matching;
                auto row = std::make_shared<Row>();
                row->key.task = thread->id;
                row->process = process;
                row->thread = thread;
                row->ended = ended;
                row->rank = rankOf(*row);
                rows.push_back(std::move(row));
            }
        }
        if (rows.empty() || process->threads.size() == 1) {
            return rows.empty() ? nullptr : rows.front();
        }
        foldBrief(rows, process);
        if (how_.foldPools) {
            foldPools(rows, process);
        }
        Row::Ptr row = group({Kind::Process, process->id}, process, std::move(rows));
        if (how_.order == ThreadArrangement::Order::Id || how_.series == IndexedTask::Cpu) {
            row->rank = rankOf(*row);
        }
        return row;
    }

    bool matches(const IndexedTask& process, const IndexedTask& thread) const
    {
        return std::ranges::all_of(how_.words, [&](const QString& word) {
            return thread.searchText.contains(word) || process.searchText.contains(word);
        });
    }

    /// Of a thread that is no longer recorded.
    Nanoseconds timeInView(const IndexedTask& thread) const
    {
        return std::min(thread.past->to, how_.view.to) - std::max(thread.past->from, how_.view.from);
    }

    std::optional<double> rankOf(const Row& row) const
    {
        if (how_.order == ThreadArrangement::Order::Value) {
            const auto reading = row.reading(snapshot_, how_.series, how_.instant);
            return reading ? reading->value() : std::nullopt;
        }
        return how_.order == ThreadArrangement::Order::Id ? row.key.task.id : 0;
    }

    Row::Ptr group(Row::Key key, const IndexedTask::Ptr& process, Rows children) const
    {
        auto row = std::make_shared<Row>();
        row->key = std::move(key);
        row->process = process;
        row->children = std::move(children);
        sort(row->children);
        row->ended = row->children.front()->ended;
        for (const Row::Ptr& child : row->children) {
            if (row->key.kind != Kind::Process) {
                const auto threads = child->threads();
                row->members.insert(row->members.end(), threads.begin(), threads.end());
            }
            if (child->rank && (!row->rank || how_.order == ThreadArrangement::Order::Value)) {
                row->rank = row->rank.value_or(0) + *child->rank;
            }
        }
        return row;
    }

    void foldBrief(Rows& rows, const IndexedTask::Ptr& process) const
    {
        const auto lasts = [this](const IndexedTask::Ptr& thread) {
            return !thread->past || timeInView(*thread) > how_.view.length() / briefPartOfView;
        };
        const auto brief = std::ranges::partition(
            rows, [&](const Row::Ptr& row) { return std::ranges::any_of(row->threads(), lasts); });
        if (brief.size() >= smallestFold) {
            Row::Ptr row =
                group({Kind::Brief, process ? process->id : TaskId{}}, process, {brief.begin(), brief.end()});
            rows.erase(brief.begin(), brief.end());
            rows.push_back(std::move(row));
        }
    }

    /// The main thread keeps its own row, since unnamed threads inherit its name but do other work.
    void foldPools(Rows& rows, const IndexedTask::Ptr& process) const
    {
        std::map<std::string_view, Rows> pools;
        for (Row::Ptr& row : std::exchange(rows, {})) {
            const bool foldable = row->thread && row->thread->id.id != process->id.id;
            (foldable ? pools[row->thread->pool] : rows).push_back(std::move(row));
        }
        for (auto& [name, pool] : pools) {
            if (pool.size() < smallestFold) {
                rows.insert(rows.end(), pool.begin(), pool.end());
                continue;
            }
            // "python3" four times over is no numbered pool, and keeps its name.
            const std::string& first = pool.front()->thread->rawName;
            const bool alike =
                std::ranges::all_of(pool, [&](const auto& row) { return row->thread->rawName == first; });
            Row::Key key{Kind::Pool, process->id, alike ? first : std::string(name)};
            rows.push_back(group(std::move(key), process, std::move(pool)));
        }
    }

    void sort(Rows& rows) const
    {
        const auto tier = [](const Row& row) {
            return (row.key.kind == Kind::Brief ? 4 : 0) + (row.ended ? 2 : 0) + (row.rank ? 0 : 1);
        };
        std::ranges::sort(rows, [&](const Row::Ptr& left, const Row::Ptr& right) {
            const Row& a = *left;
            const Row& b = *right;
            if (tier(a) != tier(b)) {
                return tier(a) < tier(b);
            }
            if (how_.order == ThreadArrangement::Order::Name) {
                const bool siblings = a.process == b.process;
                if (const int order = sortName(a, siblings).compare(sortName(b, siblings)); order != 0) {
                    return (order > 0) == how_.descending;
                }
            } else if (a.rank != b.rank) {
                return (a.rank > b.rank) == how_.descending;
            }
            return a.key < b.key;
        });
    }

    static const QString& sortName(const Row& row, bool withinProcess)
    {
        return withinProcess ? row.threads().front()->sortName : row.process->sortName;
    }

    const Snapshot& snapshot_;
    const ThreadArrangement& how_;
    ThreadTree tree_;
};

} // namespace

std::span<const IndexedTask::Ptr> ThreadMapRow::threads() const
{
    if (thread) {
        return {&thread, 1};
    }
    return key.kind == Kind::Process ? process->threads : members;
}

bool ThreadMapRow::endedBy(Nanoseconds time) const
{
    return std::ranges::all_of(threads(), [time](const IndexedTask::Ptr& each) { return each->endedBy(time); });
}

std::optional<Reading> ThreadMapRow::reading(const Snapshot& snapshot, IndexedTask::Series which,
                                             Nanoseconds time) const
{
    if (key.kind == Kind::Process && process->series[which]) {
        return process->reading(snapshot, which, time);
    }
    std::optional<double> sum;
    std::optional<Reading> gap;
    Qualifier qualifier = Qualifier::None;
    for (const IndexedTask::Ptr& each : threads()) {
        const auto one = each->reading(snapshot, which, time);
        if (one && one->gap() != nullptr) {
            gap = one;
        } else if (one) {
            sum = sum.value_or(0) + *one->value();
            qualifier = std::max(qualifier, one->qualifier());
        }
    }
    return sum ? Reading(*sum, gap ? Qualifier::LowerBound : qualifier) : gap;
}

ThreadTree arrangeThreads(const ThreadIndex& index, const Snapshot& snapshot, const ThreadArrangement& how)
{
    return Arranger(snapshot, how).arrange(index);
}

} // namespace loadline::ui
