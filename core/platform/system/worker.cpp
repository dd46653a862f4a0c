#include "core/platform/system/worker.h"

#include "core/platform/system/system.h"

#include <deque>

namespace loadline {

struct Worker::Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> jobs; ///< An empty one ends the thread.

    std::function<void()> take()
    {
        std::unique_lock lock(mutex);
        changed.wait(lock, [this] { return !jobs.empty(); });
        auto job = std::move(jobs.front());
        jobs.pop_front();
        return job;
    }
};

Worker::Worker(std::string name)
    : queue_(std::make_shared<Queue>()), thread_([queue = queue_, threadName = std::move(name)] {
          becomeBackgroundThread(threadName);
          while (const auto job = queue->take()) {
              job();
          }
      })
{
}

Worker::~Worker()
{
    constexpr std::chrono::milliseconds timeout{200};
    const auto drained = run([] {});
    post({});
    if (isReady(drained, timeout)) {
        thread_.join();
    } else {
        thread_.detach();
    }
}

void Worker::post(std::function<void()> job)
{
    {
        const std::scoped_lock lock(queue_->mutex);
        queue_->jobs.push_back(std::move(job));
    }
    queue_->changed.notify_one();
}

} // namespace loadline
