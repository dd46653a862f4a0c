#pragma once

#include "ui/models/threads/thread_index.h"

#include <QStringList>

#include <span>

namespace loadline::ui {

/// One row of the thread map, and the rows that lie under it.
struct ThreadMapRow {
    using Ptr = std::shared_ptr<ThreadMapRow>;
    enum class Kind : std::uint8_t {
        Thread, ///< At depth 0, it stands for its process too, which has no other.
        Process,
        Pool,
        Brief, ///< The short-lived threads of `process` or, with none, the short-lived processes.
    };
    /// What makes it the same row after a new arrangement.
    struct Key {
        Kind kind = Kind::Thread;
        TaskId task;
        std::string pool;

        auto operator<=>(const Key&) const = default;
    };

    Key key;
    IndexedTask::Ptr process;
    IndexedTask::Ptr thread;
    std::vector<IndexedTask::Ptr> members; ///< Of a pool or of the short-lived.
    std::vector<Ptr> children;
    bool ended = false;
    std::optional<double> rank;
    int depth = 0;
    bool open = false;

    /// The threads that it stands for.
    std::span<const IndexedTask::Ptr> threads() const;
    bool endedBy(Nanoseconds time) const;
    /// A group gives the sum, which is a lower bound if some of its threads have a gap.
    std::optional<Reading> reading(const Snapshot& snapshot, IndexedTask::Series which, Nanoseconds time) const;
};

struct ThreadArrangement {
    enum class Order : std::uint8_t { Name, Id, Value };

    Order order = Order::Value;
    IndexedTask::Series series = IndexedTask::Time; ///< Its values at `instant` give Order::Value.
    Nanoseconds instant{};
    bool descending = true;
    bool foldPools = true;
    QStringList words; ///< Case-folded. Each must occur in the name or id of the thread or of its process.
    TimeRange view;    ///< The recorded time in view.
};

struct ThreadTree {
    std::vector<ThreadMapRow::Ptr> rows;
    int total = 0; ///< The threads that have a row without a filter, whenever they lived.
    int unwatched = 0;
    int matching = 0;
};

/// What has ended comes after what has not, and rows without a value after those with one, in either order.
ThreadTree arrangeThreads(const ThreadIndex& index, const Snapshot& snapshot, const ThreadArrangement& how);

} // namespace loadline::ui
