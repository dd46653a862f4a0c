#include "ui/feeds/file_feed.h"

#include "core/platform/system/log.h"
#include "ui/feeds/backlog.h"
#include "ui/theme/text.h"

#include <QThread>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

/// About a hundredth of a second's work for the history.
constexpr std::size_t fullBatch = 20'000;
/// A file this small is read sample by sample, for as long as that stays quick.
constexpr std::uint64_t smallFile = std::uint64_t{1} << 20;
constexpr std::size_t quickToRead = 500'000;
/// Polled, since no notice comes of what another machine writes to a network file system.
constexpr auto pollPeriod = 500ms;
constexpr auto shortestSilence = 10s;

} // namespace

FileFeed::FileFeed(StoredRecording stored) : Feed({}), stored_(std::move(stored)) {}

FileFeed::~FileFeed()
{
    stop_.request_stop();
    if (worker_) {
        worker_->wait();
    }
}

void FileFeed::start()
{
    worker_.reset(QThread::create([this] { read(); }));
    worker_->setObjectName("reader");
    worker_->start();
}

Feed::Replay FileFeed::replay() const
{
    return [open = stored_.open](Nanoseconds from) {
        auto reader = open();
        reader->seek(from);
        return reader;
    };
}

void FileFeed::read()
{
    try {
        report(stored_.warnings);
        const auto reader = stored_.open();
        load(*reader);
        follow(*reader);
        report(reader->warnings());
        enter(State::Complete);
    } catch (const std::exception& error) {
        log::fault(error.what());
        handOver(1);
        const QString message = tr("The charts end here: %1").arg(displayText(error.what()));
        QMetaObject::invokeMethod(this, [this, message] { emit failed(message); }, Qt::QueuedConnection);
        enter(State::Stopped);
    }
}

void FileFeed::load(CaptureReader& reader)
{
    if (stored_.size() <= smallFile) {
        while (weightTaken_ < quickToRead && takeFrame(reader)) {
        }
    }
    while (takeDigest(reader)) {
    }
    while (takeFrame(reader)) {
    }
    handOver(1);
}

void FileFeed::follow(CaptureReader& reader)
{
    using Clock = std::chrono::steady_clock;
    if (!stored_.mayGrow || reader.finished()) {
        return;
    }
    enter(State::Unfinished);
    auto grown = Clock::now();
    Clock::duration pace{};
    while (!reader.finished() && rest()) {
        const std::vector<std::string> warningsBefore = reader.warnings();
        const std::size_t weightBefore = weightTaken_;
        while (takeFrame(reader)) {
        }
        if (weightTaken_ > weightBefore) {
            handOver(1);
            enter(State::Following);
            pace = Clock::now() - std::exchange(grown, Clock::now());
        } else if (Clock::now() - grown > std::max<Clock::duration>(shortestSilence, 3 * pace)) {
            enter(State::Unfinished);
        }
        // A block that is half written looks like damage, but only for a moment.
        if (reader.warnings() == warningsBefore) {
            report(warningsBefore);
        }
    }
}

bool FileFeed::takeFrame(CaptureReader& reader)
{
    const FramePtr frame = reader.next();
    return frame && take(frame, Backlog::weightOf(*frame), reader.progress());
}

bool FileFeed::takeDigest(CaptureReader& reader)
{
    auto digest = reader.nextDigest();
    if (!digest) {
        return false;
    }
    const std::size_t weight = 1 + digest->series.size() + digest->changes.changeCount();
    return take(std::move(*digest), weight, reader.progress());
}

bool FileFeed::take(Piece piece, std::size_t weight, double progress)
{
    batch_.push_back(std::move(piece));
    batchWeight_ += weight;
    weightTaken_ += weight;
    if (batchWeight_ >= fullBatch) {
        handOver(progress);
    }
    return !stop_.stop_requested();
}

void FileFeed::handOver(double progress)
{
    std::unique_lock lock(mutex_);
    if (!taken_.wait(lock, stop_.get_token(), [this] { return !batchWaiting_; })) {
        return;
    }
    batchWaiting_ = true;
    batchWeight_ = 0;
    const auto batch = std::make_shared<const std::vector<Piece>>(std::exchange(batch_, {}));
    const auto deliver = [this, batch, progress] {
        for (const Piece& piece : *batch) {
            if (const auto* frame = std::get_if<FramePtr>(&piece)) {
                emit frameArrived(*frame);
            } else {
                emit digestArrived(std::get<Digest>(piece));
            }
        }
        emit progressed(static_cast<int>(progress * 100));
        const std::scoped_lock taking(mutex_);
        batchWaiting_ = false;
        taken_.notify_one();
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
}

void FileFeed::report(const std::vector<std::string>& warnings)
{
    constexpr qsizetype maxLines = 5;
    QStringList lines;
    for (const std::string& warning : warnings) {
        if (reported_.insert(warning).second) {
            log::info(warning);
            lines << displayText(warning);
        }
    }
    if (const qsizetype more = lines.size() - maxLines; more > 1) {
        lines = lines.first(maxLines) << tr("The log has %1 more of these.").arg(more);
    }
    if (!lines.isEmpty()) {
        QMetaObject::invokeMethod(this, [this, lines] { emit warning(lines.join(u'\n')); }, Qt::QueuedConnection);
    }
}

void FileFeed::enter(State state)
{
    if (std::exchange(state_, state) != state) {
        QMetaObject::invokeMethod(this, [this, state] { emit stateChanged(state); }, Qt::QueuedConnection);
    }
}

bool FileFeed::rest()
{
    std::unique_lock lock(mutex_);
    taken_.wait_for(lock, stop_.get_token(), pollPeriod, [] { return false; });
    return !stop_.stop_requested();
}

} // namespace loadline::ui
