#include "core/formats/write_queue.h"

#include <utility>

namespace loadline {
namespace {

constexpr std::chrono::seconds syncPeriod{4};
constexpr std::chrono::milliseconds retryPeriod{500};
constexpr std::chrono::seconds stallThreshold{2};

} // namespace

WriteQueue::WriteQueue(std::shared_ptr<LiveWriter::Destination> destination, std::uint64_t capacity)
    : destination_(std::move(destination)), capacity_(capacity)
{
}

void WriteQueue::write(std::string_view bytes)
{
    if (bytes.empty()) {
        return;
    }
    auto copy = std::make_shared<const std::string>(bytes);
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({end_, std::move(copy)});
    end_ += bytes.size();
    lastChunkAt_ = Clock::now();
    wakeWriter_.notify_one();
}

void WriteQueue::runWriter(Nanoseconds idleTime, const std::function<void()>& onIdle)
{
    Lock lock(mutex_);
    while (!closed_ && !destinationClosed_) {
        const bool hasWork = !waiting_.empty() || mustRewind_;
        const Clock::time_point idleAt = lastChunkAt_ + idleTime;
        if (const auto now = Clock::now(); now >= idleAt) {
            lastChunkAt_ = now;
            lock.unlock();
            onIdle();
            lock.lock();
        } else if (hasWork && now >= retryAt_) {
            writeNext(lock);
        } else {
            wakeWriter_.wait_until(lock, hasWork ? std::min(retryAt_, idleAt) : idleAt);
        }
    }
}

void WriteQueue::writeNext(Lock& lock)
{
    writingSince_ = Clock::now();
    if (mustRewind_) {
        const std::uint64_t offset = written_.empty() ? writtenEnd_ : written_.front().offset;
        bool rewound = false;
        mustRewind_ = !attempt(lock, [&] { rewound = destination_->rewind(offset); });
        if (rewound) {
            waiting_.insert(waiting_.begin(), written_.begin(), written_.end());
            written_.clear();
            writtenEnd_ = offset;
        }
    } else if (const LiveWriter::Chunk chunk = waiting_.front();
               attempt(lock, [&] { destination_->write(*chunk.bytes); })) {
        waiting_.pop_front();
        written_.push_back(chunk);
        writtenEnd_ += chunk.bytes->size();
        releaseBefore(writtenEnd_ - std::min(writtenEnd_, capacity_ / 4)); // The sync may be stuck.
        if (waiting_.empty() && !syncFailed_) {
            error_.clear();
        }
    }
    writingSince_.reset();
    timedOut_ = false;
    if (drainers_ > 0) {
        wakeSyncer_.notify_one();
    }
    progressed_.notify_all();
}

void WriteQueue::runSyncer()
{
    Lock lock(mutex_);
    while (!closed_ && !destinationClosed_) {
        const auto hurried = [this] {
            return drainers_ > 0 && syncedEnd_ < writtenEnd_ && waiting_.empty() && !mustRewind_;
        };
        wakeSyncer_.wait_for(lock, syncPeriod, [&] { return closed_ || hurried(); });
        if (closed_ || syncedEnd_ >= writtenEnd_ || mustRewind_) {
            continue;
        }
        const std::uint64_t target = writtenEnd_;
        const std::uint64_t errorsBefore = errorCount_;
        syncing_ = true;
        syncFailed_ = !attempt(lock, [this] { destination_->sync(); });
        syncing_ = false;
        timedOut_ = false;
        // A write that ran meanwhile may have been given the error that was meant for this sync.
        if (errorCount_ == errorsBefore && !writingSince_) {
            syncedEnd_ = target;
            releaseBefore(target);
            if (waiting_.empty()) {
                error_.clear();
            }
        }
        progressed_.notify_all();
    }
}

bool WriteQueue::attempt(Lock& lock, const std::function<void()>& action)
{
    lock.unlock();
    try {
        action();
        lock.lock();
        return true;
    } catch (const std::exception& error) {
        lock.lock();
        destinationClosed_ = destinationClosed_ || dynamic_cast<const LiveWriter::Closed*>(&error) != nullptr;
        error_ = error.what();
        ++errorCount_;
        mustRewind_ = true;
        retryAt_ = Clock::now() + retryPeriod;
        wakeWriter_.notify_one();
        return false;
    }
}

void WriteQueue::releaseBefore(std::uint64_t offset)
{
    while (!written_.empty() && written_.front().offset + written_.front().bytes->size() <= offset) {
        written_.pop_front();
    }
}

bool WriteQueue::drain(Nanoseconds timeout)
{
    Lock lock(mutex_);
    ++drainers_;
    retryAt_ = {};
    wakeWriter_.notify_one();
    wakeSyncer_.notify_one();
    const std::uint64_t target = end_;
    const std::uint64_t errorsBefore = errorCount_;
    const auto failed = [&] { return errorCount_ != errorsBefore || destinationClosed_; };
    for (bool moving = true; moving && syncedEnd_ < target && !failed();) {
        const std::uint64_t before = writtenEnd_;
        moving = progressed_.wait_for(lock, timeout,
                                      [&] { return writtenEnd_ != before || syncedEnd_ >= target || failed(); });
    }
    --drainers_;
    timedOut_ = syncedEnd_ < target && !failed();
    return syncedEnd_ >= target;
}

bool WriteQueue::close(Nanoseconds timeout)
{
    Lock lock(mutex_);
    closed_ = true;
    wakeWriter_.notify_one();
    wakeSyncer_.notify_one();
    return progressed_.wait_for(lock, timeout, [this] { return !writingSince_ && !syncing_; });
}

double WriteQueue::fill() const
{
    const std::scoped_lock lock(mutex_);
    if (destinationClosed_) {
        throw LiveWriter::Closed(error_);
    }
    return static_cast<double>(end_ - writtenEnd_) / static_cast<double>(capacity_);
}

LiveWriter::Status WriteQueue::status() const
{
    const std::scoped_lock lock(mutex_);
    // A sync may take long on a disk that is merely busy, and holds nothing up until the end.
    const bool stalled = timedOut_ || (writingSince_ && Clock::now() - *writingSince_ > stallThreshold);
    const bool inDoubt = !error_.empty() && !written_.empty();
    return {.problem = error_.empty() && stalled ? "the disk does not respond" : error_,
            .queued = end_ - (inDoubt ? written_.front().offset : writtenEnd_),
            .stalled = stalled};
}

std::vector<LiveWriter::Chunk> WriteQueue::unsynced() const
{
    const std::scoped_lock lock(mutex_);
    std::vector<LiveWriter::Chunk> all(written_.begin(), written_.end());
    all.insert(all.end(), waiting_.begin(), waiting_.end());
    return all;
}

} // namespace loadline
