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
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &Refresher::start);
    connect(&runner_, &JobRunner::failed, this,
            [this](const std::string& cause) { finish([&] { emit failed(sentence(cause)); }, {}); });
    page.installEventFilter(this);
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
    runner_.cancel();
    running_ = false;
    asked_ = {};
    rest_ = {};
}

void Refresher::start()
{
    asked_ = ask_();
    running_ = asked_.snapshot != nullptr;
    if (running_) {
        runner_.replace([this, question = asked_](const JobRunner::Context& job) {
            QElapsedTimer work;
            work.start();
            const Delivery deliver = analyse_(question, job.stop);
            job.deliver([this, deliver, took = std::chrono::milliseconds(work.elapsed())] { finish(deliver, took); });
        });
    }
}

void Refresher::finish(const Delivery& deliver, std::chrono::milliseconds took)
{
    running_ = false;
    rest_.setRemainingTime(std::max(shortestRest, took * restPerWork));
    deliver();
    update();
}

} // namespace loadline::ui
