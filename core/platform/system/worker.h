#pragma once

#include <functional>
#include <future>
#include <string>
#include <thread>

namespace loadline {

/// A thread for calls that may never return. Jobs run in order, and must own all that they use, because the
/// destructor abandons a thread that does not finish promptly.
class Worker {
public:
    explicit Worker(std::string name);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    template <typename Job>
    std::future<std::invoke_result_t<Job>> run(Job job)
    {
        auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Job>()>>(std::move(job));
        auto result = task->get_future();
        post([task] { (*task)(); });
        return result;
    }

private:
    struct Queue;

    void post(std::function<void()> job);

    std::shared_ptr<Queue> queue_;
    std::thread thread_;
};

template <typename T>
bool isReady(const std::future<T>& future, std::chrono::nanoseconds timeout = {})
{
    return future.valid() && future.wait_for(timeout) == std::future_status::ready;
}

} // namespace loadline
