#include "ui/session/session.h"

#include "ui/session/host.h"
#include "ui/session/time_axis.h"

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

/// Short intervals then cost no more drawing than this allows.
constexpr std::chrono::milliseconds periodForData = 100ms;
/// Hosts do not tick together, and a redraw for each would cost as much as the shortest interval does.
constexpr std::chrono::milliseconds periodForHosts = 250ms;
/// Where redrawing is expensive, as with thousands of short-lived tasks, new data gets one part in this many of the
/// time.
constexpr int periodPerCost = 20;
constexpr std::chrono::milliseconds longestPeriodForData = 1s;
constexpr std::chrono::milliseconds periodForMoves = 16ms;
constexpr std::chrono::milliseconds periodForCatchingUp = 1500ms;
/// Keeps the ruler from racing in the first moments of a recording.
constexpr Nanoseconds shortestLiveRecording = 10s;
/// Five readings at the shortest interval.
constexpr Nanoseconds shortestSpan = 50ms;

Nanoseconds scaled(Nanoseconds length, double factor)
{
    return fromSeconds(toSeconds(length) * factor);
}

} // namespace

Session::Session(const std::vector<Feed*>& feeds, Nanoseconds span, QObject* parent)
    : QObject(parent), span_(span), live_(feeds.front()->abilities().live)
{
    for (Feed* feed : feeds) {
        keep(*feed, feeds.size());
    }
    current_ = hosts_.front().get();
    placeView();
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &Session::redraw);
    sinceRedraw_.start();
}

Session::~Session()
{
    for (const auto& host : hosts_) {
        host->disconnect(this);
    }
}

Host& Session::keep(Feed& feed, std::size_t hosts)
{
    Host* host = hosts_.emplace_back(std::make_unique<Host>(feed, hosts)).get();
    connect(host, &Host::historyChanged, this, &Session::invalidateHistory);
    connect(host, &Host::detailChanged, this, &Session::invalidateView);
    connect(host, &Host::loadingChanged, this, &Session::noteLoading);
    connect(host, &Host::statusChanged, this, &Session::statusChanged);
    connect(host, &Host::warning, this, [this, host](const QString& message) {
        const QString name = host->name();
        emit warning(hosts_.size() > 1 && !message.contains(name) ? tr("%1: %2").arg(name, message) : message);
    });
    connect(host, &Host::recovered, this, &Session::recovered);
    return *host;
}

std::vector<Host*> Session::hosts() const
{
    std::vector<Host*> all(hosts_.size());
    std::ranges::transform(hosts_, all.begin(), [](const auto& host) { return host.get(); });
    return all;
}

std::vector<Host*> Session::recordedHosts() const
{
    std::vector<Host*> recorded = hosts();
    std::erase_if(recorded, [](const Host* host) { return host->feed().abilities().live && !host->hasFrames(); });
    return recorded.empty() ? std::vector{current_} : recorded;
}

Host& Session::addHost(Feed& feed)
{
    Host& host = keep(feed, hosts_.size() + 1);
    emit hostAdded(host);
    emit hostsChanged();
    invalidateView();
    return host;
}

void Session::removeHost(Host& host)
{
    const auto place = std::ranges::find(hosts_, &host, &std::unique_ptr<Host>::get);
    if (&host == current_) {
        setCurrent(**(place == hosts_.begin() ? std::next(place) : std::prev(place)));
    }
    emit removingHost(host);
    host.disconnect(this);
    hosts_.erase(place);
    emit hostsChanged();
    noteLoading();
    invalidateHistory();
    invalidateView();
}

void Session::setCurrent(Host& host)
{
    if (std::exchange(current_, &host) != &host) {
        emit currentChanged();
        emit statusChanged();
        historyStale_ = true;
        viewStale_ = true;
        redraw();
    }
}

TimeRange Session::extent() const
{
    std::vector<SnapshotPtr> all(hosts_.size());
    std::ranges::transform(hosts_, all.begin(), &Host::snapshot);
    return jointExtent(all);
}

void Session::noteLoading()
{
    const bool loading = std::ranges::any_of(hosts_, &Host::loading);
    if (std::exchange(loading_, loading) != loading) {
        emit loadingChanged(loading);
    }
}

void Session::setCatchingUp(bool catchingUp)
{
    catchingUp_ = catchingUp;
    invalidateView();
}

void Session::setColumns(int columns)
{
    columns_ = columns;
    viewStale_ = true;
    schedule(periodForData);
}

void Session::setSpan(Nanoseconds span)
{
    if (span == wholeRecording && heldEnd_) {
        holdAt(live_ ? std::optional(extent().to) : std::nullopt);
    }
    if (std::exchange(span_, span) != span) {
        emit spanChanged(span);
    }
    invalidateView();
}

void Session::setPaused(bool paused)
{
    if (paused != heldEnd_.has_value()) {
        holdAt(paused ? std::optional(visible_.to) : std::nullopt);
        invalidateView();
    }
}

void Session::show(TimeRange range)
{
    const Nanoseconds length = allowedSpan(range.length());
    const TimeRange recorded = extent();
    const Nanoseconds end = std::min(std::max(range.to, recorded.from + length), recorded.to);
    if (heldEnd_ || end < visible_.to) {
        holdAt(end);
    }
    setSpan(length == wholeSpan() ? wholeRecording : length);
}

void Session::zoom(double factor, double anchor)
{
    const Nanoseconds length = allowedSpan(scaled(visible_.length(), factor));
    const Nanoseconds end = visible_.to + scaled(length - visible_.length(), 1 - anchor);
    show({end - length, end});
}

void Session::pan(double share)
{
    if (span_ != wholeRecording) {
        const Nanoseconds step = scaled(visible_.length(), share);
        show({visible_.from + step, visible_.to + step});
    }
}

void Session::setExposed(bool exposed)
{
    exposed_ = exposed;
    schedule(periodForData);
}

void Session::holdAt(std::optional<Nanoseconds> end)
{
    if (std::exchange(heldEnd_, end).has_value() != end.has_value()) {
        emit pausedChanged(end.has_value());
    }
}

Nanoseconds Session::wholeSpan() const
{
    return std::max(extent().length(), live_ ? shortestLiveRecording : shortestSpan);
}

/// Zooming out ends at the whole recording, or at the present span if that is longer already.
Nanoseconds Session::allowedSpan(Nanoseconds wanted) const
{
    return std::clamp(wanted, shortestSpan, std::max(wholeSpan(), visible_.length()));
}

void Session::placeView()
{
    const TimeRange recorded = extent();
    Nanoseconds end = heldEnd_.value_or(recorded.to);
    if (span_ == wholeRecording) {
        visible_ = {std::min(recorded.from, end - (live_ ? shortestLiveRecording : shortestSpan)), end};
        return;
    }
    if (heldEnd_ && !live_) {
        end = std::min(std::max(end, recorded.from + span_), recorded.to);
    }
    visible_ = {end - span_, end};
}

void Session::invalidateHistory()
{
    historyStale_ = true;
    viewStale_ = viewStale_ || !heldEnd_;
    schedule(std::clamp(redrawCost_ * periodPerCost, hosts_.size() > 1 ? periodForHosts : periodForData,
                        longestPeriodForData));
}

void Session::invalidateView()
{
    placeView();
    viewStale_ = true;
    schedule(periodForMoves);
}

void Session::schedule(std::chrono::milliseconds period)
{
    period = catchingUp_ ? periodForCatchingUp : period;
    const auto wait = std::max(0ms, period - std::chrono::milliseconds(sinceRedraw_.elapsed()));
    if (!exposed_) {
        timer_.stop();
    } else if ((historyStale_ || viewStale_) && (!timer_.isActive() || wait < timer_.remainingTimeAsDuration())) {
        timer_.start(wait);
    }
}

void Session::redraw()
{
    sinceRedraw_.start();
    const SnapshotPtr newest = current_->snapshot();
    if (std::exchange(historyStale_, false)) {
        emit historyChanged(newest);
    }
    if (!std::exchange(viewStale_, false)) {
        return;
    }
    placeView();
    emit viewAboutToChange();
    emit viewChanged(newest, visible_, live_ && !heldEnd_);
    for (const auto& host : hosts_) {
        const bool shown = !catchingUp_ && (host.get() == current_ || host->unfolded());
        host->loadDetail(shown ? std::optional(visible_) : std::nullopt, columns_);
    }
    const std::chrono::milliseconds took(sinceRedraw_.elapsed());
    redrawCost_ = std::min(std::exchange(lastRedraw_, took), took);
}

} // namespace loadline::ui
