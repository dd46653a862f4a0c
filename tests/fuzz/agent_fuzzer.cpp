#include "core/formats/capture/wire.h"
#include "core/remote/agent_reader.h"
#include "core/remote/remote_clock.h"
#include "core/remote/splicer.h"
#include "tests/fuzz/consume.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/mutate.h"

#include <algorithm>
#include <deque>
#include <functional>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using namespace remote;

/// True unless `read` refuses its input, which is a proper answer.
bool accepts(const std::function<void()>& read)
{
    try {
        read();
        return true;
    } catch (const capture::Malformed&) {
        return false;
    } catch (const capture::OverLimit&) {
        return false;
    } catch (const VersionMismatch&) {
        return false;
    }
}

/// What a session makes of the same stream on two links in a row.
class SplicedFrames final : public FrameSource {
public:
    explicit SplicedFrames(std::string_view bytes)
    {
        for (int link = 0; link < 2; ++link) {
            accepts([&] { read(bytes); });
            frames_.push_back(splicer_.interrupt({}, now_ += 1s));
        }
    }

    const Recording& recording() const override { return recording_; }
    double progress() const override { return frames_.empty() ? 1 : 0; }
    FramePtr next() override
    {
        FramePtr frame;
        if (!frames_.empty()) {
            frame = std::move(frames_.front());
            frames_.pop_front();
        }
        return frame;
    }

private:
    void read(std::string_view bytes)
    {
        AgentReader reader;
        RemoteClock clock;
        Nanoseconds start{};
        reader.add(bytes);
        while (auto item = reader.next()) {
            now_ += 3s;
            if (const auto* pong = std::get_if<Pong>(&*item)) {
                clock.add(std::min(pong->sent, now_), pong->sinceBoot, now_);
            } else if (const auto* started = std::get_if<Started>(&*item)) {
                start = started->sinceBoot;
                splicer_.beginAgent(started->gone);
            } else if (auto* frame = std::get_if<Frame>(&*item)) {
                const Nanoseconds time = std::min(clock.toLocal(start + frame->time), now_);
                frames_.push_back(splicer_.add(std::move(*frame), reader.frames().directory(), time));
            }
        }
    }

    Recording recording_;
    Splicer splicer_;
    Nanoseconds now_{};
    std::deque<FramePtr> frames_;
};

std::vector<Message> messagesIn(std::string_view bytes)
{
    std::vector<Message> messages;
    MessageReader reader;
    reader.add(bytes);
    accepts([&] {
        while (auto message = reader.next()) {
            messages.push_back(std::move(*message));
        }
    });
    return messages;
}

/// Something of every kind, for the mutations to start from.
std::vector<Message> someMessages()
{
    const TaskId job{7, 80ms};
    Started started;
    started.gone.push_back({job, {8, 90ms}});
    ProcessListChanges list;
    list.changed.push_back({.id = job, .cpu = 1, .gpu = 2.0});
    Start start;
    start.settings.watch.names.emplace_back("job");
    std::vector messages{encode(Pong{1s, 1s}), encode(started), encode(list), encode(start)};
    FrameEncoder encoder;
    for (int tick = 1; tick <= 4; ++tick) {
        Frame frame{.time = tick * 6s};
        const TaskId process{job.id + tick / 3, job.started};
        frame.processes.push_back({.id = process, .watched = true});
        frame.series.push_back({0, &metric("monitor.ticks.missed")});
        frame.series.push_back({1, &metric("process.cpu"), {.process = process}});
        frame.samples = {{0, 6s, 1.0}, {1, 6s, tick == 2 ? Reading(Gap()) : Reading(50.0)}};
        frame.events.push_back({tick == 2 ? Event::Kind::Exit : Event::Kind::Marker, frame.time, process});
        messages.push_back(encoder.encode(frame));
        messages.push_back(encode(Pong{tick * 6s, tick * 6s}));
    }
    return messages;
}

/// Changes one message and compresses all again, since the reader would otherwise stop at the damage.
std::string withOneMessageMutated(std::string_view bytes, unsigned dice)
{
    std::vector<Message> messages = messagesIn(bytes);
    if (messages.size() < 3) {
        messages = someMessages();
    }
    Message& chosen = messages[dice % messages.size()];
    chosen.contents = mutatedRecord(chosen.contents, dice / 16);
    MessageWriter writer;
    std::string stream = hello("0");
    for (const Message& message : messages) {
        stream += writer.encode(message);
    }
    return stream;
}

} // namespace
} // namespace loadline::test

using namespace loadline;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    test::SplicedFrames frames(test::asText(data, size));
    History history(frames.recording());
    test::consume(frames, history);
    for (const remote::Message& message : test::messagesIn(test::asText(data, size))) {
        test::accepts([&] { remote::decodeStart(message.contents); });
    }
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed)
{
    if (seed % 8 == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    return test::withOneMessageMutated(test::asText(data, size), seed / 8).copy(reinterpret_cast<char*>(data), room);
}
