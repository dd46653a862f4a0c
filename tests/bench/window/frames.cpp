#include "core/model/error.h"
#include "tests/bench/window/plain_plot.h"
#include "tests/bench/window/scenes.h"
#include "ui/feeds/file_feed.h"
#include "ui/models/threads/thread_model.h"
#include "ui/session/time_axis.h"
#include "ui/shell/main_window.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/summary/overview.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QGuiApplication>
#include <QScreen>
#include <QWheelEvent>
#include <QWindow>

namespace loadline::bench {
namespace {

using namespace std::chrono_literals;

constexpr int framesEach = 100;
constexpr int stridesEachWay = 25;

/// Works a window with the pointer, and times each event until the X server has the picture that follows from it.
class Driver : public QObject {
public:
    explicit Driver(ui::MainWindow& window) : window_(window), timeline_(*window.findChild<ui::TimelineView*>())
    {
        window.installEventFilter(this);
        connect(&timeline_.axis(), &ui::TimeAxis::changed, this, [this] { answered_ = true; });
        connect(&timeline_.axis(), &ui::TimeAxis::cursorMoved, this, [this] { answered_ = answered_ || hovering_; });
        connect(window.findChild<ui::Session*>(), &ui::Session::loadingChanged, this,
                [this](bool loading) { loading_ = loading; });
    }

    void measure(const std::string& name, Nanoseconds span, int stride, const QString& pictures)
    {
        emit timeline_.overview().rangeRequested({3h, 3h + span});
        settle();
        if (timeline_.axis().scale().visible.length() != span) {
            throw Failure("the window does not show a " + name);
        }
        const auto sweep = [stride](int step) {
            return stride * (stridesEachWay - std::abs(step % (2 * stridesEachWay) - stridesEachWay));
        };
        hovering_ = true;
        report("cursor " + name, repeat([&](int step) { mouse(QEvent::MouseMove, sweep(step), Qt::NoButton); }));
        hovering_ = false;
        checkNothingIsStale();
        mouse(QEvent::MouseButtonPress, 0, Qt::LeftButton);
        report("pan " + name, repeat([&](int step) { mouse(QEvent::MouseMove, sweep(step), Qt::LeftButton); }));
        mouse(QEvent::MouseButtonRelease, 0, Qt::NoButton);
        report("zoom " + name, repeat([&](int step) { wheel(step % 2 == 1 ? 1 : -1); }));
        settle();
        savePicture(window_, pictures + u'/' + QString::fromStdString(name) + ".png");
        report("peer " + name, timePlainPlot(timeline_.axis(), framesEach / 4));
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        painted_ = painted_ || (answered_ && event->type() == QEvent::UpdateRequest);
        return false;
    }

private:
    void settle()
    {
        runEventsFor(300ms);
        runEventsUntil("the original samples", [this] { return !loading_; });
        runEventsFor(300ms);
    }

    /// A move that repainted too little would be quick for the wrong reason.
    void checkNothingIsStale()
    {
        const auto onScreen = [this] {
            QGuiApplication::sync();
            return window_.screen()->grabWindow(window_.winId()).toImage();
        };
        settle();
        const QImage before = onScreen();
        window_.repaint();
        if (onScreen() != before) {
            throw Failure("moving the cursor left stale pixels");
        }
    }

    std::vector<Lap> repeat(const std::function<void(int)>& input)
    {
        std::vector<Lap> laps;
        for (int step = 1; step <= framesEach; ++step) {
            runEventsFor(17ms); // The window draws at most one frame in 16 ms.
            answered_ = painted_ = false;
            const Lap start = Lap::now();
            input(step);
            runEventsUntil("a frame", [this] { return painted_; });
            QGuiApplication::sync();
            laps.push_back(Lap::now() - start);
        }
        return laps;
    }

    QPointF pointAt(int offset) const
    {
        const QWidget& chart = *timeline_.tracks().entries().front().chart;
        return chart.mapTo(&window_, QPoint(timeline_.axis().left() + 100 + offset, chart.height() * 2 / 3));
    }

    void mouse(QEvent::Type type, int offset, Qt::MouseButtons held)
    {
        const QPointF point = pointAt(offset);
        QMouseEvent event(type, point, window_.mapToGlobal(point),
                          type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton, held, {});
        QCoreApplication::sendEvent(window_.windowHandle(), &event);
    }

    void wheel(int notches)
    {
        const QPointF point = pointAt(0);
        QWheelEvent event(point, window_.mapToGlobal(point), {}, {0, notches * QWheelEvent::DefaultDeltasPerStep}, {},
                          {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(window_.windowHandle(), &event);
    }

    ui::MainWindow& window_;
    ui::TimelineView& timeline_;
    bool hovering_ = false;
    bool answered_ = false;
    bool painted_ = false;
    bool loading_ = false;
};

/// Tracks that are scrolled out of sight cost nothing, so all are made to fit.
void fitTracks(ui::MainWindow& window)
{
    ui::TrackStack& tracks = window.findChild<ui::TimelineView*>()->tracks();
    ui::TrackLayout layout;
    for (const auto& plan : tracks.model().plans()) {
        layout.open[plan->key()] = true;
        layout.heights[plan->key()] = plan->track->stacked ? 160 : 72;
    }
    tracks.model().setTrackLayout(layout);
    window.findChild<ui::ThreadModel*>()->setAllOpen(true);
    runEventsFor(300ms);
    const auto inSight = [](const ui::TrackStack::Entry& entry) {
        return entry.chart->isOpenChart() && !entry.chart->visibleRegion().isEmpty();
    };
    if (std::ranges::count_if(tracks.entries(), inSight) != 7) {
        throw Failure("the window does not show seven charts");
    }
}

} // namespace

void measureFrames(const QString& capture, const QString& pictures)
{
    ui::FileFeed feed(ui::openStoredRecording(capture, {}));
    ui::MainWindow window(feed);
    bool loaded = false;
    QObject::connect(&feed, &ui::Feed::stateChanged, &window, [&loaded] { loaded = true; });
    feed.start();
    showAtBenchSize(window);
    runEventsUntil("the capture", [&loaded] { return loaded; });
    runEventsFor(300ms);
    fitTracks(window);

    Driver driver(window);
    driver.measure("minute", 1min, 32, pictures);
    driver.measure("day", 24h, 4, pictures);
}

} // namespace loadline::bench
