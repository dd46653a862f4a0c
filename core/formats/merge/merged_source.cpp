#include "core/formats/merge/merged_source.h"

#include "core/formats/merge/machine_merge.h"
#include "core/formats/merge/series_merge.h"
#include "core/model/repeated_checkpoints.h"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>
#include <utility>

namespace loadline::merging {
namespace {

using namespace std::chrono_literals;

/// Tells a new marker or device event from one that another input has already told of.
class EventMerge {
public:
    /// `tick` is the time from the input's previous frame to the one that holds the event.
    bool isNew(InputId input, const Event& event, Nanoseconds tick);

private:
    struct Told {
        Event event;
        Nanoseconds doubt{}; ///< By how much another recorder's time for it can differ.
        std::set<InputId> inputs;
    };

    std::deque<Told> recent_;
};

/// A marker or an alert has its true time, but for the rounding of a CSV's start and times.
constexpr Nanoseconds markerDoubt = 3ms;
/// Other events have the time of the tick at which their source was next read, and some are read seldom.
constexpr Nanoseconds slowestSource = 5s;
constexpr std::size_t maxRemembered = 1024;

auto contentOf(const Event& event)
{
    return std::tie(event.kind, event.process, event.thread, event.text, event.device);
}

bool EventMerge::isNew(InputId input, const Event& event, Nanoseconds tick)
{
    const bool exact = event.kind == Event::Kind::Marker || event.kind == Event::Kind::Alert;
    const Nanoseconds doubt = exact ? markerDoubt : std::max(tick, slowestSource);
    const auto same = std::ranges::find_if(recent_, [&](const Told& told) {
        return std::chrono::abs(event.time - told.event.time) <= std::max(doubt, told.doubt) &&
               contentOf(told.event) == contentOf(event) && !told.inputs.contains(input);
    });
    if (same != recent_.end()) {
        same->inputs.insert(input);
        return false;
    }
    if (recent_.size() == maxRemembered) {
        recent_.pop_front();
    }
    Told& told = recent_.emplace_back();
    told.event = event;
    told.doubt = doubt;
    told.inputs.insert(input);
    return true;
}

class MergedSource final : public FrameSource {
public:
    MergedSource(std::vector<std::unique_ptr<FrameSource>> sources, Recording recording)
        : recording_(std::move(recording)), series_(sources.size(), recording_.logicalCpus, tasks_)
    {
        for (auto& source : sources) {
            Input& input = inputs_.emplace_back();
            input.id = inputs_.size() - 1;
            input.source = std::move(source);
            input.frame = input.source->next();
        }
    }

    const Recording& recording() const override { return recording_; }

    double progress() const override
    {
        double sum = 0;
        for (const Input& input : inputs_) {
            sum += input.frame ? input.source->progress() : 1;
        }
        return sum / static_cast<double>(inputs_.size());
    }

    std::vector<std::string> warnings() const override
    {
        std::vector<std::string> all;
        for (const Input& input : inputs_) {
            std::ranges::move(input.source->warnings(), std::back_inserter(all));
        }
        return all;
    }

    FramePtr next() override
    {
        while (const auto time = nextTime()) {
            Frame frame = frameAt(*time);
            if (!frame.empty()) {
                previous_ = frame.time;
                return std::make_shared<const Frame>(std::move(frame));
            }
        }
        return nullptr;
    }

private:
    struct Input {
        InputId id = 0;
        std::unique_ptr<FrameSource> source;
        FramePtr frame;             ///< Its next one; null once it has ended.
        Nanoseconds tick{};         ///< From the frame before to that one.
        bool declared = false;      ///< The frame's devices and tasks have been taken in.
        std::size_t eventsDone = 0; ///< Of the frame's.
    };

    std::optional<Nanoseconds> nextTime() const
    {
        std::optional<Nanoseconds> time;
        for (const Input& input : inputs_) {
            if (input.frame) {
                time = std::min(time.value_or(input.frame->time), input.frame->time);
            }
        }
        return time;
    }

    Frame frameAt(Nanoseconds time)
    {
        forgetExited(time);
        Frame frame{.time = time};
        for (Input& input : inputs_) {
            takeEvents(input, frame);
        }
        for (Input& input : inputs_) {
            if (input.frame && input.frame->time == time) {
                takeFrame(input, frame);
            }
        }
        // Each of these has been merged by rules of its own, which a new field needs too.
        auto& [end, sources, devices, processes, threads, series, samples, events] = frame;
        std::ranges::sort(samples, {}, &Sample::series);
        std::ranges::stable_sort(events, {}, &Event::time);
        tasks_.addExits(frame);
        return frame;
    }

    void declare(Input& input, Frame& frame)
    {
        if (!std::exchange(input.declared, true)) {
            machine_.declare(input.id, *input.frame, frame);
            tasks_.declare(input.id, *input.frame, frame);
        }
    }

    /// An event keeps its time by going into the first frame after it, whichever input that is of.
    void takeEvents(Input& input, Frame& frame)
    {
        while (input.frame && input.eventsDone < input.frame->events.size() &&
               input.frame->events[input.eventsDone].time <= frame.time) {
            declare(input, frame);
            const Event& event = input.frame->events[input.eventsDone++];
            if (isNew(input, event)) {
                frame.events.emplace_back(event).time = std::max(event.time, previous_);
            }
        }
    }

    bool isNew(const Input& input, const Event& event)
    {
        if (event.kind == Event::Kind::Exit) {
            return false; // It has to wait for the samples of its frame.
        }
        if (event.kind == Event::Kind::Start) {
            return tasks_.starts(event);
        }
        // A recorder that finds a probe late gives its earlier checkpoints other times.
        const bool echo = event.kind == Event::Kind::Marker && !tasks_.leads(input.id, event.process);
        return !echo && !repeats_.isRepeat(event, input.id) && events_.isNew(input.id, event, input.tick);
    }

    void takeFrame(Input& input, Frame& frame)
    {
        declare(input, frame);
        series_.add(input.id, *input.frame, frame);
        for (const Event& event : input.frame->events) {
            if (event.kind == Event::Kind::Exit) {
                tasks_.noteExit(input.id, event);
            }
            if (event.isProcessExit()) {
                repeats_.forget(event.process);
            }
        }
        input.frame = input.source->next();
        input.declared = false;
        input.eventsDone = 0;
        if (input.frame) {
            input.tick = input.frame->time - frame.time;
        } else {
            machine_.end(input.id, frame);
            tasks_.end(input.id);
            series_.end(input.id);
        }
    }

    /// Later than a Directory would, since another input may tell of the task for the first time only now.
    void forgetExited(Nanoseconds now)
    {
        if (now - forgottenAt_ > 1min) {
            forgottenAt_ = now;
            tasks_.forget(now - 1min);
            series_.forget();
        }
    }

    Recording recording_;
    std::vector<Input> inputs_;
    MachineMerge machine_;
    TaskMerge tasks_;
    SeriesMerge series_;
    EventMerge events_;
    RepeatedCheckpoints repeats_;
    Nanoseconds previous_{}; ///< The time of the last frame that was given.
    Nanoseconds forgottenAt_{};
};

} // namespace

std::unique_ptr<FrameSource> merged(std::vector<std::unique_ptr<FrameSource>> inputs, Recording recording)
{
    return std::make_unique<MergedSource>(std::move(inputs), std::move(recording));
}

} // namespace loadline::merging
