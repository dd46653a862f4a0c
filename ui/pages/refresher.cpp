#include "ui/pages/refresher.h"

#include "ui/theme/text.h"

#include <QElapsedTimer>
#include <QEvent>
#include <QWidget>

#include <utility>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds settling = 80ms;
constexpr std::chrono::milliseconds shortestRest = 2s;
/// A long analysis rests for longer, so that keeping up takes a tenth of a core at most.
constexpr int restPerWork = 9;

std::vector<TimeRange> extentsOf(const Refresher::Question& question)
{
    std::vector<TimeRange> extents{question.snapshot->extent()};
    for (const SnapshotPtr& host : question.hosts) {
        extents.push_back(host->extent());
    }
    return extents;
}

} // namespace

Refresher::Refresher(QWidget& page, std::function<Question()> ask, Analysis analyse)
    : page_(page), ask_(std::move(ask)), analyse_(std::move(analyse))
{
    pool_.setMaxThreadCount(1);
    pool_.setObjectName("analysis");
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &Refresher::start);
    page.installEventFilter(this);
}

Refresher::~Refresher()
{
    stop_.request_stop();
    pool_.waitForDone();
}

void Refresher::update()
{
    const Question question = page_.isVisible() ? ask_() : Question();
    if (!question.snapshot || question == asked_) {
        return;
    }
    if (asked_.snapshot && extentsOf(asked_) == extentsOf(question)) {
        restart(); // Nothing new was recorded, so the view has moved.
    } else if (!running_ && !timer_.isActive()) {
        timer_.start(std::chrono::ceil<std::chrono::milliseconds>(rest_.remainingTimeAsDuration()));
    }
}

void Refresher::restart()
{
    cancel();
    if (page_.isVisible()) {
        timer_.start(settling);
    }
}

bool Refresher::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Show) {
        restart();
    } else if (event->type() == QEvent::Hide) {
        cancel();
    }
    return false;
}

void Refresher::cancel()
{
    timer_.stop();
    std::exchange(stop_, {}).request_stop();
    running_ = false;
    asked_ = {};
    rest_ = {};
}

void Refresher::start()
{
    asked_ = ask_();
    running_ = asked_.snapshot != nullptr;
    if (running_) {
        pool_.start([this, question = asked_, stop = stop_.get_token()] { answer(question, stop); });
    }
}

void Refresher::answer(const Question& question, const std::stop_token& stop)
{
    if (stop.stop_requested()) {
        return;
    }
    QElapsedTimer work;
    work.start();
    Delivery deliver;
    try {
        deliver = analyse_(question, stop);
    } catch (const std::exception& error) {
        deliver = [this, cause = sentence(error.what())] { emit failed(cause); };
    }
    const auto rest = std::max(shortestRest, std::chrono::milliseconds(work.elapsed() * restPerWork));
    QMetaObject::invokeMethod(this, [this, stop, rest, deliver = std::move(deliver)] {
        if (!stop.stop_requested()) {
            running_ = false;
            rest_.setRemainingTime(rest);
            deliver();
            update();
        }
    });
}

} // namespace loadline::ui
