#include "ui/feeds/detail_loader.h"

#include "ui/theme/text.h"

namespace loadline::ui {

DetailLoader::DetailLoader()
{
    connect(&runner_, &JobRunner::failed, this, [this](const std::string& cause) { finish(nullptr, sentence(cause)); });
}

void DetailLoader::load(const Feed::Replay& replay, TimeRange range, TimeRange view)
{
    // A far wider read would take longer, and might keep only summaries.
    if ((busy_ || failing_) && asked_ && asked_->contains(range.from) && asked_->contains(range.to) &&
        asked_->length() <= 3 * range.length()) {
        return;
    }
    const Nanoseconds margin = range.length() / 4;
    const TimeRange wider{range.from - margin, range.to + margin};
    asked_ = wider;
    setBusy(true);
    runner_.replace([this, replay, wider, view](const JobRunner::Context& job) {
        const auto frames = replay(std::max(wider.from, Nanoseconds{0}));
        job.deliver([this, detail = readDetail(*frames, wider, job.stop, detailMemory, view)] { finish(detail, {}); });
    });
}

void DetailLoader::cancel()
{
    if (busy_) {
        runner_.cancel();
        asked_.reset();
        setBusy(false);
    }
}

void DetailLoader::finish(const DetailPtr& detail, const QString& error)
{
    setBusy(false);
    const bool failedBefore = std::exchange(failing_, !detail);
    if (detail) {
        emit loaded(detail);
    } else if (!failedBefore) {
        emit failed(tr("The original samples cannot be read, so the charts show summaries. %1").arg(error));
    }
}

void DetailLoader::setBusy(bool busy)
{
    if (std::exchange(busy_, busy) != busy) {
        emit busyChanged(busy);
    }
}

} // namespace loadline::ui
