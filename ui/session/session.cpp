#include "ui/session/session.h"

#include "ui/session/host.h"
#include "ui/settings/configuration.h"

#include <QAction>
#include <QScopedValueRollback>

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

/// Short intervals then cost no more drawing than this allows.
constexpr std::chrono::milliseconds periodForData = 100ms;
/// Hosts do not tick together, and a redraw for each would cost as much as the shortest interval does.
constexpr std::chrono::milliseconds periodForHosts = 250ms;
/// Limits redraws for new data to 5 % of the time, which matters with thousands of short-lived tasks.
constexpr int periodPerCost = 20;
constexpr std::chrono::milliseconds longestPeriodForData = 1s;
constexpr std::chrono::milliseconds periodForMoves = 16ms;
constexpr std::chrono::milliseconds periodForCatchingUp = 1500ms;
/// Keeps the ruler from racing in the first moments of a recording.
constexpr Nanoseconds shortestLiveRecording = 10s;
/// Five readings at the shortest interval.
constexpr Nanoseconds shortestSpan = 50ms;
constexpr auto clockTimeKey = "timeline/clockTime";

Nanoseconds scaled(Nanoseconds length, double factor)
{
    return fromSeconds(toSeconds(length) * factor);
}

/// The least move of `visible` that shows all of `range`, large enough to be read.
TimeRange viewOf(TimeRange range, TimeRange visible)
{
    const Nanoseconds span = visible.length();
    if (range.length() > span || range.length() < span / 50) {
        const Nanoseconds margin = range.length() > span ? range.length() / 20 : range.length() * 2;
        return {range.from - margin, range.to + margin};
    }
    const Nanoseconds end = std::clamp(visible.to, range.to, range.from + span);
    return {end - span, end};
}

} // namespace

Session::Session(const std::vector<Feed*>& feeds, QObject* parent)
    : QObject(parent), live_(feeds.front()->abilities().live), actions_(*this, live_)
{
    for (Feed* feed : feeds) {
        makeHost(*feed, feeds.size());
    }
    current_ = hosts_.front().get();
    placeView();
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &Session::redraw);
    sinceRedraw_.start();
    connectActions();
}

Session::~Session()
{
    for (const auto& host : hosts_) {
        host->disconnect(this);
    }
}

void Session::connectActions()
{
    connect(actions_.pause, &QAction::toggled, this, &Session::setPaused);
    connect(actions_.fitAll, &QAction::triggered, this, [this] { setSpan(wholeRecording); });
    connect(actions_.clockTime, &QAction::toggled, &axis_, &TimeAxis::setClockTime);
    actions_.clockTime->setChecked(Configuration().value(clockTimeKey).toString() == u"true");
    connect(actions_.clockTime, &QAction::triggered, this, [](bool on) { Configuration().setValue(clockTimeKey, on); });
    connect(&axis_, &TimeAxis::selectionChanged, this, [this] {
        actions_.zoomToSelection->setEnabled(axis_.selection().has_value());
        if (!revealing_) {
            emit selectedByUser();
        }
    });
}

Host& Session::makeHost(Feed& feed, std::size_t hosts)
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
    Host& host = makeHost(feed, hosts_.size() + 1);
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
        toReveal_.clear();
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

void Session::reveal(TimeRange range, const std::vector<SeriesId>& series)
{
    const QScopedValueRollback revealing(revealing_, true);
    range.from = std::max(range.from, current_->snapshot()->extent().from);
    if (range.to <= range.from) {
        axis_.select(std::nullopt); // None of it was recorded.
        return;
    }
    axis_.select(range);
    const TimeRange visible = axis_.scale().visible;
    const TimeRange wanted = viewOf(range, visible);
    if (axis_.live()) {
        setPaused(true);
    }
    if (wanted != visible) {
        show(wanted);
    }
    toReveal_ = series;
    if (!axis_.live() && wanted == visible) {
        requestSeries();
    }
}

void Session::requestSeries()
{
    if (!toReveal_.empty()) {
        emit seriesRequested(std::exchange(toReveal_, {}));
    }
}

void Session::setExposed(bool exposed)
{
    exposed_ = exposed;
    schedule(periodForData);
}

void Session::holdAt(std::optional<Nanoseconds> end)
{
    heldEnd_ = end;
    actions_.pause->setChecked(live_ && end.has_value());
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
    const SnapshotPtr snapshot = current_->snapshot();
    if (std::exchange(historyStale_, false)) {
        newest_ = snapshot;
        emit historyChanged(snapshot);
    }
    if (std::exchange(viewStale_, false)) {
        redrawView(snapshot);
    }
    emit redrawn();
}

void Session::redrawView(const SnapshotPtr& snapshot)
{
    placeView();
    // A view of everything has original samples read back for it. Zooming in drops them, which must change no answer.
    if (const TimeRange all = snapshot->extent(); visible_.contains(all.from) && visible_.contains(all.to)) {
        newest_ = snapshot;
    }
    for (const auto& host : hosts_) {
        host->updateShown();
    }
    const bool following = live_ && !heldEnd_;
    if (following) {
        axis_.pin(std::nullopt);
    }
    axis_.present(snapshot, visible_, following, extent());
    emit viewChanged();
    for (const auto& host : hosts_) {
        const bool shown = !catchingUp_ && (host.get() == current_ || host->unfolded());
        host->loadDetail(shown ? std::optional(visible_) : std::nullopt, columns_);
    }
    if (!toReveal_.empty()) {
        QMetaObject::invokeMethod(this, &Session::requestSeries, Qt::QueuedConnection);
    }
    const std::chrono::milliseconds took(sinceRedraw_.elapsed());
    redrawCost_ = std::min(std::exchange(lastRedraw_, took), took);
}

} // namespace loadline::ui
