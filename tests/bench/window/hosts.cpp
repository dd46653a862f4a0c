#include "core/model/error.h"
#include "tests/bench/window/scenes.h"
#include "tests/bench/window/timing.h"
#include "ui/feeds/feed.h"
#include "ui/shell/main_window.h"
#include "ui/timeline/hosts/host_groups.h"

#include <QAction>
#include <QScrollBar>
#include <fmt/format.h>

#include <list>

namespace loadline::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto hostInterval = 250ms;

/// A host that has run the made-up job for five minutes, and goes on at its own beat.
class JobFeed final : public ui::Feed {
public:
    explicit JobFeed(int number)
        : Feed({}), recording_{.host = fmt::format("node{:02}", number), .logicalCpus = 32}, next_(jobFrames(number))
    {
        setLink({Link::Phase::Up, QStringLiteral("Simulated"), {}});
        timer_.setInterval(hostInterval);
        connect(&timer_, &QTimer::timeout, this, [this] { tick(); });
    }

    Abilities abilities() const override { return {.live = true, .steering = true, .processList = true}; }
    const Recording& recording() const override { return recording_; }
    Replay replay() const override
    {
        return [](Nanoseconds /*from*/) -> std::unique_ptr<FrameSource> { throw Failure("nothing is spooled"); };
    }
    void start() override
    {
        for (auto time = 0ms; time < 5min; time += hostInterval) {
            tick();
        }
        timer_.start();
    }

private:
    void tick() { emit frameArrived(std::make_shared<const Frame>(next_())); }
    void steer(const Settings& /*settings*/) override {}

    Recording recording_;
    std::function<Frame()> next_;
    QTimer timer_;
};

/// Reports the turns of the event loop for six seconds, in which `act` is called four times a second.
void timeScene(std::string_view name, const std::function<void()>& act)
{
    std::vector<Lap> beats;
    QTimer heart;
    heart.setTimerType(Qt::PreciseTimer);
    const Lap start = Lap::now();
    heart.callOnTimeout([&beats, last = start]() mutable {
        const Lap now = Lap::now();
        beats.push_back(now - std::exchange(last, now));
    });
    QTimer hand;
    hand.callOnTimeout(act);
    heart.start(2ms);
    hand.start(hostInterval);
    runEventsFor(6s);
    const Lap all = Lap::now() - start;
    report(name, beats,
           fmt::format("{:.0f} % of a core in the GUI thread", 100 * toSeconds(all.cpu) / toSeconds(all.wall)));
}

} // namespace

void measureHosts(int hosts, const QString& pictures)
{
    std::list<JobFeed> owned;
    std::vector<ui::Feed*> feeds;
    for (int number = 1; number <= hosts; ++number) {
        feeds.push_back(&owned.emplace_back(number));
    }
    ui::MainWindow window(feeds);
    for (ui::Feed* feed : feeds) {
        feed->start();
    }
    showAtBenchSize(window);
    runEventsFor(1s);
    timeScene("folded", [] {});
    savePicture(window, pictures + QStringLiteral("/hosts-folded.png"));

    timeScene("changing host", [&window] { window.findChild<QAction*>("nextHost")->trigger(); });

    QAction* unfold = window.findChild<QAction*>("unfoldHosts");
    QScrollBar* bar = window.findChild<ui::HostGroups*>()->verticalScrollBar();
    timeScene("unfolded and scrolled", [unfold, bar] {
        unfold->trigger();
        bar->setValue(bar->value() + bar->pageStep() / 2);
    });
    savePicture(window, pictures + QStringLiteral("/hosts-unfolded.png"));
}

} // namespace loadline::bench
