#include "ui/feeds/spooled_feed.h"

#include "core/formats/capture/spool.h"
#include "core/model/error.h"
#include "core/model/units.h"
#include "core/platform/log.h"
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
std::vector<FramePtr> readBack(Spool* spool, Nanoseconds time, std::size_t weight)
{
    std::vector<FramePtr> frames;
    try {
        const auto source = spool != nullptr ? spool->read(time + Nanoseconds{1}) : nullptr;
        for (std::size_t read = 0; source && read < weight;) {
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

SpooledFeed::SpooledFeed(Recording known, const Settings& settings, std::string spoolFolder,
                         std::size_t backlogCapacity)
    : Feed(settings),
      recording_(std::move(known)),
      spoolFolder_(std::move(spoolFolder)),
      sizeCap_(Spool::defaultSizeCap),
      backlog_(backlogCapacity)
{
}

SpooledFeed::~SpooledFeed()
{
    if (refiller_) {
        refiller_->wait();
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
    try {
        if (spoolFolder_.empty()) {
            throw Failure("neither HOME nor XDG_CACHE_HOME is set");
        }
        spool_ = std::make_shared<Spool>(recording, spoolFolder_);
    } catch (const Failure& failure) {
        spoolProblem_ = failure.what();
        warn(tr("The charts are live, but nothing is kept to save or export. %1").arg(sentence(spoolProblem_)));
    }
    begun_ = true;
    wakeWindow();
}

void SpooledFeed::take(const FramePtr& frame)
{
    writeToSpool(*frame);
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
    return [spool = spool_, problem = spoolProblem_](Nanoseconds from) {
        if (!spool) {
            throw Failure(problem);
        }
        return spool->read(from);
    };
}

Feed::Saver SpooledFeed::saver(bool commandLines) const
{
    return begun_ && spool_ ? spoolSaver([spool = spool_] { return spool->contents(); }, commandLines)
                            : Feed::saver(commandLines);
}

void SpooledFeed::setSizeCap(std::uint64_t sizeCap)
{
    sizeCap_ = sizeCap;
    if (begun_ && spool_) {
        spool_->setSizeCap(sizeCap);
    }
    wakeWindow();
}

void SpooledFeed::writeToSpool(const Frame& frame)
{
    if (!spool_ || spoolFailed_) {
        return;
    }
    try {
        spool_->write(frame);
    } catch (const Failure& failure) {
        spoolFailed_ = true;
        warn(tr("The charts stay live, but what can be saved or exported ends here. %1").arg(sentence(failure.what())));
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
    QMetaObject::invokeMethod(this, [this, message] { emit troubled(message); }, Qt::QueuedConnection);
}

void SpooledFeed::deliver()
{
    wakePending_ = false;
    if (!begun_) {
        return;
    }
    if (const auto recording = std::exchange(recordingInFull_, std::nullopt)) {
        setSizeCap(sizeCap_);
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
    const Storage now =
        spool_ ? Storage{spool_->size(), sizeCap_, spool_->droppedUntil(), spoolFailed_} : Storage{.failed = true};
    const Storage before = std::exchange(storage_, now);
    if (now.droppedUntil > before.droppedUntil) {
        emit droppedBefore(now.droppedUntil);
        if (before.droppedUntil == Nanoseconds{0}) {
            warn(tr("The recording has reached its limit of %1, so its oldest part has gone, and more will as it "
                    "grows. The limit is under File, Preferences.")
                     .arg(displayText(formatValue(static_cast<double>(now.cap), "B"))));
        }
    }
    if (now != before) {
        emit storageChanged(now);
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
    refiller_.reset(QThread::create(
        [this, frames, time = delivered_] { *frames = readBack(spool_.get(), time, backlog_.capacity()); }));
    connect(refiller_.get(), &QThread::finished, this, [this, frames] {
        refiller_->wait();
        refiller_.reset();
        deliver(frames->empty() ? backlog_.takeRemainsAfter(delivered_) : *frames);
        deliver();
    });
    refiller_->start();
}

} // namespace loadline::ui
