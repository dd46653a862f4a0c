#include "ui/feeds/spooled_feed.h"

#include "core/formats/capture/spool.h"
#include "core/model/error.h"
#include "core/model/units.h"
#include "core/platform/system/log.h"
#include "ui/feeds/saving.h"
#include "ui/theme/text.h"

#include <QThread>

namespace loadline::ui {
namespace {

class NoFrames final : public FrameSource {
public:
    explicit NoFrames(Recording recording) : recording_(std::move(recording)) {}

    const Recording& recording() const override { return recording_; }
    FramePtr next() override { return nullptr; }
    double progress() const override { return 1; }

private:
    Recording recording_;
};

/// The next frames after `time`, up to about `weight`. Fewer, or none, if the spool cannot give them.
std::vector<FramePtr> readBack(Spool& spool, Nanoseconds time, std::size_t weight)
{
    std::vector<FramePtr> frames;
    try {
        const auto source = spool.read(time + Nanoseconds{1});
        for (std::size_t read = 0; read < weight;) {
            FramePtr frame = source->next();
            if (!frame) {
                break;
            }
            read += Backlog::weightOf(*frame);
            frames.push_back(std::move(frame));
        }
    } catch (const Failure& failure) {
        log::fault(failure.what());
    }
    return frames;
}

} // namespace

SpooledFeed::SpooledFeed(Recording known, const Settings& settings, KeptRecordings store, std::size_t backlogCapacity)
    : Feed(settings),
      recording_(std::move(known)),
      store_(std::move(store)),
      sizeCap_(Spool::defaultSizeCap),
      hadCommandLines_(settings.commandLines),
      backlog_(backlogCapacity)
{
    storageTimer_.setInterval(std::chrono::seconds(2));
    connect(&storageTimer_, &QTimer::timeout, this, &SpooledFeed::reportStorage);
    connect(this, &Feed::settingsChanged, this, &SpooledFeed::configureSpool);
}

SpooledFeed::~SpooledFeed()
{
    if (begun_) {
        configureSpool();
        spool_->close(); // A replay or a saver may hold the spool for longer.
    }
    if (refiller_) {
        refiller_->wait();
    }
}

void SpooledFeed::shortenReadTimeout()
{
    if (begun_) {
        spool_->shortenReadTimeout();
    }
}

void SpooledFeed::startWorker(const QString& name, std::function<void()> work)
{
    worker_.reset(QThread::create([this, work = std::move(work)] {
        try {
            work();
        } catch (const std::exception& error) {
            log::fault(error.what());
            const QString message = tr("Sampling has stopped. %1").arg(sentence(error.what()));
            QMetaObject::invokeMethod(this, [this, message] { emit failed(message); }, Qt::QueuedConnection);
            QMetaObject::invokeMethod(this, [this] { emit stateChanged(State::Stopped); }, Qt::QueuedConnection);
        }
    }));
    worker_->setObjectName(name);
    worker_->start();
}

void SpooledFeed::joinWorker()
{
    if (worker_) {
        worker_->wait();
    }
}

void SpooledFeed::begin(const Recording& recording)
{
    recordingInFull_ = recording;
    spool_ = std::make_shared<Spool>(recording, store_);
    begun_ = true;
    wakeWindow();
}

void SpooledFeed::take(const FramePtr& frame)
{
    spool_->write(*frame);
    backlog_.push(frame);
    wakeWindow();
}

void SpooledFeed::take(ProcessListChanges changes)
{
    backlog_.push(std::move(changes));
    wakeWindow();
}

Feed::Replay SpooledFeed::replay() const
{
    if (!begun_) {
        return [recording = recording_](Nanoseconds) { return std::make_unique<NoFrames>(recording); };
    }
    return [spool = spool_](Nanoseconds from) { return spool->read(from); };
}

Feed::Saver SpooledFeed::saver(bool commandLines) const
{
    return begun_ ? spoolSaver([spool = spool_] { return spool->contents(); }, commandLines)
                  : Feed::saver(commandLines);
}

void SpooledFeed::setSizeCap(std::uint64_t sizeCap)
{
    sizeCap_ = sizeCap;
    configureSpool();
    wakeWindow();
}

void SpooledFeed::setNote(const RecordingNote& note)
{
    note_ = note;
    configureSpool();
}

void SpooledFeed::setKeptLimits(const KeptLimits& limits)
{
    keptLimits_ = limits;
    configureSpool();
}

std::string SpooledFeed::spoolPath() const
{
    return begun_ ? spool_->path() : std::string();
}

void SpooledFeed::configureSpool()
{
    const bool commandLines = settings().commandLines;
    hadCommandLines_ = hadCommandLines_ || commandLines;
    if (!begun_) {
        return;
    }
    spool_->setSizeCap(sizeCap_);
    spool_->setNote(
        {note_.command.substr(0, commandLines ? std::string::npos : note_.command.find(' ')), note_.exitStatus},
        /*removeCommandLines=*/hadCommandLines_ && !commandLines);
    if (keptLimits_) {
        spool_->setKeptLimits(*keptLimits_);
    }
}

void SpooledFeed::wakeWindow()
{
    if (!wakePending_.exchange(true)) {
        QMetaObject::invokeMethod(this, [this] { deliver(); }, Qt::QueuedConnection);
    }
}

void SpooledFeed::warn(const QString& message)
{
    log::fault(message.toStdString());
    emit warning(message);
}

void SpooledFeed::deliver()
{
    wakePending_ = false;
    if (!begun_) {
        return;
    }
    if (const auto recording = std::exchange(recordingInFull_, std::nullopt)) {
        configureSpool();
        if (std::exchange(recording_, *recording) != *recording) {
            emit recordingChanged();
        }
    }
    if (const auto changes = backlog_.takeProcessList()) {
        emit processListChanged(*changes);
    }
    if (refiller_) {
        return;
    }
    if (const auto frames = backlog_.takeAfter(delivered_)) {
        deliver(*frames);
    } else {
        refill();
    }
    reportStorage();
}

void SpooledFeed::reportStorage()
{
    storageTimer_.start();
    const LiveWriter::Status status = spool_->status();
    const Storage now{.size = spool_->size(),
                      .cap = sizeCap_,
                      .droppedUntil = spool_->droppedUntil(),
                      .held = status.problem.empty() ? 0 : status.queued,
                      .failed = status.overflowing};
    const Storage before = std::exchange(storage_, now);
    if (now.droppedUntil > before.droppedUntil) {
        emit droppedBefore(now.droppedUntil);
        if (before.droppedUntil == Nanoseconds{0}) {
            warn(tr("The recording has reached its limit of %1, so its oldest part has gone, and more will as it "
                    "grows. The limit is under File, Preferences.")
                     .arg(displayText(formatValue(static_cast<double>(now.cap), Unit::Bytes))));
        }
    }
    reportDiskProblem(status.problem);
    if (now.failed && !before.failed) {
        warn(tr("The disk has failed for too long, so the recording has a gap from here until it works again."));
    }
    if (now != before) {
        emit storageChanged(now);
    }
}

void SpooledFeed::reportDiskProblem(const std::string& problem)
{
    if (problem.empty() && !diskProblem_.isEmpty()) {
        log::info("the spool is being written again");
        emit recovered(std::exchange(diskProblem_, {}));
    } else if (!problem.empty() && diskProblem_.isEmpty()) {
        diskProblem_ = tr("The recording is held in memory until it can be written. %1").arg(sentence(problem));
        warn(diskProblem_);
    }
}

void SpooledFeed::deliver(const std::vector<FramePtr>& frames)
{
    for (const FramePtr& frame : frames) {
        delivered_ = frame->time;
        emit frameArrived(frame);
    }
}

void SpooledFeed::refill()
{
    const auto frames = std::make_shared<std::vector<FramePtr>>();
    refiller_.reset(
        QThread::create([this, frames, time = delivered_] { *frames = readBack(*spool_, time, backlog_.capacity()); }));
    connect(refiller_.get(), &QThread::finished, this, [this, frames] {
        refiller_->wait();
        refiller_.reset();
        deliver(frames->empty() ? backlog_.takeRemainsAfter(delivered_) : *frames);
        deliver();
    });
    refiller_->start();
}

} // namespace loadline::ui
