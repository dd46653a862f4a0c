#pragma once

#include "core/model/entities.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace loadline::prometheus {

/// Picks the busiest threads, up to a cap. Every change starts new series in Prometheus, so a thread keeps its place
/// until another has been clearly busier for a while.
class ThreadChoice {
public:
    explicit ThreadChoice(std::size_t cap) : cap_(cap) {}

    /// `cpu` is the thread's percentage over `span`; none if it could not be read.
    void note(TaskId thread, std::optional<double> cpu, Nanoseconds span);
    void forget(TaskId thread) { threads_.erase(thread); }
    void choose();

    bool chosen(TaskId thread) const;
    std::size_t omitted() const { return threads_.size() - std::min(cap_, threads_.size()); }

private:
    struct Thread {
        double load = 0;
        bool chosen = false;
    };

    std::size_t cap_;
    bool anyChosen_ = false;
    std::unordered_map<TaskId, Thread> threads_;
};

} // namespace loadline::prometheus
