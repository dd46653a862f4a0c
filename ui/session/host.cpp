#include "ui/session/host.h"

#include "ui/theme/text.h"

#include <algorithm>

namespace loadline::ui {
namespace {

HistoryLimits limitsForOneOf(std::size_t hosts, bool live)
{
    constexpr std::size_t minMemory = std::size_t{16} << 20;
    HistoryLimits limits;
    // A live window may stay open for weeks beside the job, and has the spool to read from.
    limits.memory = std::max(limits.memory / (live ? 2 : 1) / hosts, minMemory);
    return limits;
}

} // namespace

Host::Host(Feed& feed, std::size_t hosts)
    : feed_(feed),
      limits_(limitsForOneOf(hosts, feed.abilities().live)),
      history_(feed.recording(), limits_),
      state_(feed.abilities().live ? Feed::State::Live : Feed::State::Loading)
{
    connectHistory();
    connectStatus();
}

void Host::connectHistory()
{
    connect(&feed_, &Feed::recordingChanged, this, [this] {
        history_ = History(feed_.recording(), limits_);
        emit historyChanged();
    });
    connect(&feed_, &Feed::frameArrived, this, [this](const FramePtr& frame) {
        history_.append(frame);
        emit historyChanged();
    });
    connect(&feed_, &Feed::digestArrived, this, [this](const Digest& digest) {
        history_.append(digest);
        emit historyChanged();
    });
    connect(&feed_, &Feed::droppedBefore, this, [this](Nanoseconds time) {
        history_.dropBefore(time);
        emit historyChanged();
    });
    connect(&loader_, &DetailLoader::loaded, this, [this](const DetailPtr& detail) {
        history_.setDetail(detail);
        emit detailChanged();
    });
    connect(&loader_, &DetailLoader::busyChanged, this, [this](bool busy) {
        loading_ = busy;
        emit loadingChanged();
    });
    connect(&loader_, &DetailLoader::failed, this, &Host::warning);
}

void Host::connectStatus()
{
    connect(&feed_, &Feed::warning, this, &Host::warning);
    connect(&feed_, &Feed::recovered, this, &Host::recovered);
    connect(&feed_, &Feed::linkChanged, this, &Host::statusChanged);
    connect(&feed_, &Feed::failed, this, [this](const QString& message) {
        failed_ = true;
        emit warning(message);
        emit statusChanged();
    });
    connect(&feed_, &Feed::stateChanged, this, [this](Feed::State state) {
        state_ = state;
        emit statusChanged();
    });
    connect(&feed_, &Feed::storageChanged, this, [this](const Feed::Storage& storage) {
        storage_ = storage;
        emit statusChanged();
    });
    connect(&feed_, &Feed::settingsChanged, this, &Host::statusChanged);
}

QString Host::name() const
{
    const std::string& recorded = feed_.recording().host;
    return feed_.abilities().live || recorded.empty() ? feed_.title() : displayText(recorded);
}

void Host::setUnfolded(bool unfolded)
{
    if (std::exchange(unfolded_, unfolded) != unfolded) {
        emit unfoldedChanged(unfolded);
        emit detailChanged();
    }
}

void Host::setBaseline(Baseline baseline)
{
    baseline_ = std::move(baseline);
    emit baselineChanged();
}

void Host::loadDetail(std::optional<TimeRange> range, int columns)
{
    if (const auto missing = range ? history_.missingDetail(*range, columns) : std::nullopt) {
        loader_.load(feed_.replay(), *missing, *range);
    } else {
        loader_.cancel();
    }
}

} // namespace loadline::ui
