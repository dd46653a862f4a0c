#include "core/formats/capture/spool.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/kept/kept_folder.h"
#include "core/formats/kept/spool_writer.h"
#include "core/model/text.h"
#include "core/platform/system/log.h"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

/// How long closing waits for the spool's disk before it turns to the folder of kept recordings, and between attempts.
constexpr auto drainTimeout = 1s;
/// At exit: for a disk that makes no progress, and for one whose failure began so recently that it may well pass.
constexpr auto progressTimeout = 3s;
constexpr auto outageTimeout = 15s;
/// At exit: for copying a spool that is safe, which the next start can do as well.
constexpr auto copyTimeout = 30s;

} // namespace

/// Shared with the threads that beat and close, which may be stuck in the disk for longer than the Spool lives.
class Spool::State : public std::enable_shared_from_this<State> {
public:
    State(const Recording& recording, KeptRecordings store, std::uint64_t sizeCap)
        : files(std::make_shared<kept::SpoolWriter>(store.spoolFolder(), sizeCap)),
          writer([&](ByteSink& output) { return makeCaptureWriter(recording, output); }, files),
          host_(recording.host),
          store_(std::move(store))
    {
    }

    /// Those of this process, after adding `added` if it is not null.
    static std::vector<std::shared_ptr<State>> all(const std::shared_ptr<State>& added = {})
    {
        static std::mutex mutex;
        static std::vector<std::weak_ptr<State>> known;
        const std::scoped_lock lock(mutex);
        known.push_back(added);
        std::erase_if(known, std::mem_fn(&std::weak_ptr<State>::expired));
        std::vector<std::shared_ptr<State>> states;
        for (const auto& each : known) {
            if (auto state = each.lock()) {
                states.push_back(std::move(state));
            }
        }
        return states;
    }

    void write(const Frame& frame)
    {
        const std::scoped_lock lock(mutex_);
        if (!closedAt_) {
            writer.write(frame);
        }
    }

    SpoolContents contents()
    {
        writer.flush();
        return files->contents(writer.unsynced());
    }

    void setKeptLimits(const KeptLimits& limits)
    {
        const std::scoped_lock lock(mutex_);
        limits_ = limits;
    }

    void close()
    {
        const std::scoped_lock lock(mutex_);
        if (closedAt_) {
            return;
        }
        closedAt_ = progressAt_ = SteadyClock::now();
        writer.finish();
        files->shortenReadTimeout();
        std::thread([self = shared_from_this(), limits = limits_] {
            becomeBackgroundThread("keep");
            try {
                self->keep(limits);
            } catch (const std::exception& error) {
                log::fault(error.what());
            }
            const std::scoped_lock finishing(self->mutex_);
            self->done_ = true;
            self->changed_.notify_all();
        }).detach();
    }

    /// After close(). A message if some of the recording is still only in memory.
    std::optional<std::string> waitUntilKept()
    {
        std::unique_lock lock(mutex_);
        while (!done_ && SteadyClock::now() < deadline()) {
            changed_.wait_for(lock, 100ms);
        }
        if (isSafe()) {
            return std::nullopt;
        }
        return fmt::format("{} of {} is lost: {}", files->size() > 0 ? "the end of the recording" : "the recording",
                           printable(host_), writer.status().problem);
    }

    const std::shared_ptr<kept::SpoolWriter> files;
    LiveWriter writer;

private:
    bool isSafe() const { return saved_ || writer.status().queued == 0; }

    SteadyClock::time_point deadline() const
    {
        const SteadyClock::time_point idle = std::max(progressAt_, files->lastProgress()) + progressTimeout;
        return isSafe() ? std::min(idle, *closedAt_ + copyTimeout)
                        : std::max(idle, files->lastProgress() + outageTimeout);
    }

    /// Goes on until the disks have the whole recording, and then applies `limits`.
    void keep(const std::optional<KeptLimits>& limits)
    {
        const bool wanted = !limits || limits->count > 0;
        while (wanted && !writer.drain(drainTimeout)) {
            // The spool's files may be too stuck even to read, so what is in memory goes first. The whole replaces it.
            const SpoolContents tail = files->contentsInMemory(writer.unsynced());
            if (addToStore(tail, /*mayMove=*/false)) {
                markSaved();
                if (tail.times().from == Nanoseconds{0} || addToStore(contents(), /*mayMove=*/false)) {
                    finishKeeping(limits);
                    return;
                }
            }
            std::this_thread::sleep_for(drainTimeout);
        }
        markSaved();
        files->stop();
        if (wanted && !addToStore(contents(), /*mayMove=*/true)) {
            files->unlock(); // It stays, and is listed, until the other folder can take it.
            return;
        }
        finishKeeping(limits);
    }

    void markSaved()
    {
        const std::scoped_lock lock(mutex_);
        saved_ = true;
    }

    void finishKeeping(const std::optional<KeptLimits>& limits)
    {
        files->stop();
        files->unlock();
        if (!files->path().empty()) {
            kept::removeSpool(files->path());
        }
        if (limits) {
            store_.tidy(*limits);
        }
    }

    bool addToStore(const SpoolContents& contents, bool mayMove)
    {
        try {
            kept::FoundSpool spool{files->path(), files->sidecar(), contents};
            if (contents.times().to < Nanoseconds{0}) {
                return true; // It has no frame.
            }
            kept::describe(contents, spool.sidecar.description);
            kept::keepSpool(store_.folder(), spool, mayMove, [&](double share) {
                // An attempt that gets no further than one which failed is no progress.
                const double copied = share * static_cast<double>(contents.size());
                if (const std::scoped_lock lock(mutex_); copied > maxCopied_) {
                    maxCopied_ = copied;
                    progressAt_ = SteadyClock::now();
                }
            });
            return true;
        } catch (const std::runtime_error& error) {
            log::fault(error.what());
            return false;
        }
    }

    const std::string host_;
    const KeptRecordings store_;

    std::mutex mutex_; ///< For the rest.
    std::condition_variable changed_;
    std::optional<KeptLimits> limits_;
    std::optional<SteadyClock::time_point> closedAt_;
    SteadyClock::time_point progressAt_;
    double maxCopied_ = 0; ///< In bytes.
    bool saved_ = false;   ///< Nothing that is wanted is only in memory.
    bool done_ = false;
};

Spool::Spool(const Recording& recording, KeptRecordings store, std::uint64_t sizeCap)
    : state_(std::make_shared<State>(recording, std::move(store), sizeCap))
{
    State::all(state_);
    state_->writer.flush();
    std::thread([files = state_->files] {
        becomeBackgroundThread("heartbeat");
        files->runHeartbeat();
    }).detach();
}

Spool::~Spool()
{
    try {
        close();
    } catch (const std::exception& error) { // The next start finds the files.
        log::fault(error.what());
    }
}

void Spool::write(const Frame& frame)
{
    state_->write(frame);
}

SpoolContents Spool::contents()
{
    return state_->contents();
}

std::unique_ptr<CaptureReader> Spool::read(Nanoseconds from)
{
    return contents().read(from);
}

const std::string& Spool::path() const
{
    return state_->files->path();
}

LiveWriter::Status Spool::status() const
{
    return state_->writer.status();
}

std::uint64_t Spool::size() const
{
    return state_->files->size();
}

Nanoseconds Spool::droppedUntil() const
{
    return state_->files->droppedUntil();
}

void Spool::setSizeCap(std::uint64_t sizeCap)
{
    state_->files->setSizeCap(sizeCap);
}

void Spool::setNote(const RecordingNote& note, bool removeCommandLines)
{
    state_->files->setNote(note, removeCommandLines);
}

void Spool::setKeptLimits(const KeptLimits& limits)
{
    state_->setKeptLimits(limits);
}

void Spool::shortenReadTimeout()
{
    state_->files->shortenReadTimeout();
}

void Spool::close()
{
    state_->close();
}

std::vector<std::string> Spool::closeAll()
{
    const auto states = State::all();
    std::ranges::for_each(states, &State::close);
    std::vector<std::string> problems;
    for (const auto& state : states) {
        if (auto problem = state->waitUntilKept()) {
            problems.push_back(std::move(*problem));
        }
    }
    return problems;
}

} // namespace loadline
