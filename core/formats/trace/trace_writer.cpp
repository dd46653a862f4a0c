#include "core/formats/trace/trace_writer.h"

#include "core/formats/csv/csv_text.h"
#include "core/model/directory.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;

/// Every counter must belong to a process. Linux hands out ids below this one (PID_MAX_LIMIT), so it is free.
constexpr Pid firstSparePid = 1 << 22;

std::string jsonText(std::string_view text)
{
    std::string json = "\"";
    for (const char c : validUtf8(text)) {
        if (static_cast<unsigned char>(c) < 0x20) {
            json += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            json.append(c == '"' || c == '\\' ? "\\" : "") += c;
        }
    }
    return json += '"';
}

std::int64_t microseconds(Nanoseconds time)
{
    return std::chrono::floor<std::chrono::microseconds>(std::max(time, 0ns)).count();
}

/// The process ids of a trace, which all its hosts share.
struct TraceIds {
    std::unordered_set<Pid> usedPids;
    Pid nextSparePid = firstSparePid;
};

/// Adds the events of one host to a text.
class HostEvents {
public:
    /// Among several hosts, `label` is the host's name; else it is empty.
    HostEvents(const Recording& recording, std::string label, std::string& text, TraceIds& ids)
        : label_(std::move(label)), text_(text), ids_(ids), machinePid_(ids.nextSparePid++)
    {
        add("{}\n"
            R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
            machinePid_ == firstSparePid ? "" : ",", machinePid_, jsonText(trimmed("Machine " + recording.host)));
        // Perfetto shows no metadata but names, whereas it lists the arguments of an event.
        std::string start;
        csv::appendTime(start, std::chrono::round<std::chrono::milliseconds>(recording.start));
        begin('i', placeOf({}));
        add(R"(,"cat":"recording","name":"Recording started","s":"p","ts":0,"args":{{"host":{},"start":"{}"}}}})",
            jsonText(recording.host), start);
    }

    void write(const Frame& frame)
    {
        directory_.advance(frame);
        if (pids_.size() > 2 * directory_.processes().size()) {
            std::erase_if(pids_, [this](const auto& entry) { return directory_.process(entry.first) == nullptr; });
        }
        for (const ProcessInfo& process : frame.processes) {
            writeProcess(process);
        }
        for (const ThreadInfo& thread : frame.threads) {
            writeName(placeOf(thread.process, thread.id), "thread_name", thread.name);
        }
        for (const Sample& sample : frame.samples) {
            if (Counter* counter = counterOf(sample.series)) {
                writeSample(*counter, frame.time, sample);
            }
        }
        for (const Event& event : frame.events) {
            writeEvent(event);
        }
        if (std::ranges::count(frame.events, Event::Kind::Exit, &Event::kind) > 0 || frame.time - sweptAt_ >= 1s) {
            endCounters(frame.time);
        }
    }

    /// `time` is that of the last frame of any host.
    void finish(Nanoseconds time)
    {
        endCounters(time);
        for (auto& [id, counter] : counters_) {
            endGap(counter, counter.stopped ? time : counter.until);
        }
    }

private:
    struct Counter {
        const Metric* metric = nullptr;
        TaskId process;
        TaskId thread;
        std::string beforeTime;  ///< The start of each of its events.
        std::string beforeValue; ///< From the time to the value.
        std::string gapFields;
        std::optional<Gap> gap; ///< The one that has begun and not ended.
        Nanoseconds until{};    ///< The time of its last sample.
        Nanoseconds span{};     ///< Of that sample.
        Nanoseconds timeout{};  ///< With no sample for this long, it has stopped.
        bool holding = false;   ///< A viewer draws its last value onwards.
        bool stopped = false;   ///< It is no longer recorded, though its task has not exited.
    };

    template <typename... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments)
    {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    }

    /// Begins an event, which the caller completes.
    void begin(char phase, std::string_view fields) { add(",\n{{\"ph\":\"{}\",{}", phase, fields); }

    /// A trace knows a process by its id alone, so the second to have an id gets a spare one.
    Pid pidOf(TaskId process)
    {
        if (!process) {
            return machinePid_;
        }
        const auto [entry, isNew] = pids_.try_emplace(process, process.id);
        if (isNew && !ids_.usedPids.insert(process.id).second) {
            entry->second = ids_.nextSparePid++;
        }
        return entry->second;
    }

    std::string placeOf(TaskId process, TaskId thread = {})
    {
        const Pid pid = pidOf(process);
        return fmt::format(R"("pid":{},"tid":{})", pid, thread && thread.id != process.id ? thread.id : pid);
    }

    void writeName(std::string_view place, std::string_view kind, std::string_view name)
    {
        if (!name.empty()) {
            begin('M', place);
            add(R"(,"name":"{}","args":{{"name":{}}}}})", kind, jsonText(name));
        }
    }

    void writeProcess(const ProcessInfo& process)
    {
        const bool moved = pidOf(process.id) != process.id.id;
        const std::string name = moved ? fmt::format("{} (PID {})", process.name, process.id.id) : process.name;
        writeName(placeOf(process.id), "process_name", label_.empty() ? name : label_ + ": " + name);
    }

    /// Perfetto has counters for processes only, and tells them apart by name.
    std::string counterName(const SeriesInfo& series) const
    {
        const Subject& subject = series.subject;
        std::string name(series.metric->id.text());
        const ThreadInfo* thread = directory_.thread(subject.thread);
        for (const std::string& word : {subject.device, subject.thread ? std::to_string(subject.thread.id) : "",
                                        thread ? thread->name : "", subject.part}) {
            name.append(word.empty() ? "" : " ").append(word);
        }
        return name;
    }

    Counter* counterOf(SeriesId id)
    {
        if (const auto known = counters_.find(id); known != counters_.end()) {
            return &known->second;
        }
        const SeriesInfo* series = directory_.series(id);
        if (series == nullptr) {
            return nullptr;
        }
        const std::string name = counterName(*series);
        const std::string place = placeOf(series->subject.process);
        const Unit unit = series->metric->unit;
        Counter& counter = counters_[id];
        counter.metric = series->metric;
        counter.process = series->subject.process;
        counter.thread = series->subject.thread;
        counter.beforeTime = fmt::format(",\n{{\"ph\":\"C\",{},\"name\":{},\"ts\":", place, jsonText(name));
        counter.beforeValue = fmt::format(R"(,"args":{{{}:)", jsonText(unit == Unit::One ? "count" : symbolOf(unit)));
        const std::uint64_t gapId = (static_cast<std::uint64_t>(machinePid_ - firstSparePid) << 32U) + id;
        counter.gapFields =
            fmt::format(R"({},"cat":"gap","id":"{:#x}","name":{})", place, gapId, jsonText(name + ": no value"));
        return &counter;
    }

    void writeSample(Counter& counter, Nanoseconds time, const Sample& sample)
    {
        // A viewer holds a counter's value from its time on, whereas a rate is about the span before its reading.
        const Nanoseconds from = std::max(time - sample.span, counter.until);
        stopIfSilent(counter, from);
        const Gap* gap = sample.reading.gap();
        if (const bool resumed = std::exchange(counter.stopped, false); resumed || !gap || counter.gap != *gap) {
            endGap(counter, resumed ? from : counter.until);
        }
        if (const auto value = sample.reading.value()) {
            writeValue(counter, counter.metric->kind == Metric::Kind::Rate ? from : time, *value);
            counter.holding = true;
        } else if (gap != nullptr && !counter.gap) {
            counter.gap = *gap;
            beginGap(counter, from, describe(*gap));
        }
        counter.until = time;
        counter.span = sample.span;
        // A first span says little of the period, which is up to a minute for an expensive source.
        counter.timeout = std::max<Nanoseconds>(sample.span * 3, counter.timeout == 0s ? 2min : 10s);
    }

    void writeValue(const Counter& counter, Nanoseconds time, double value)
    {
        csv::appendFixed(text_ += counter.beforeTime, microseconds(time), 0);
        csv::appendValue(text_ += counter.beforeValue, *counter.metric, value);
        text_ += "}}";
    }

    void beginGap(const Counter& counter, Nanoseconds time, std::string_view reason)
    {
        begin('b', counter.gapFields);
        add(R"(,"ts":{},"args":{{"reason":{}}}}})", microseconds(time), jsonText(reason));
    }

    void endGap(Counter& counter, Nanoseconds time)
    {
        if (std::exchange(counter.gap, std::nullopt)) {
            begin('e', counter.gapFields);
            add(R"(,"ts":{}}})", microseconds(time));
        }
    }

    /// Perfetto draws a counter's last value to the end of the trace, and takes null for an error
    /// (json_trace_parser.cc). Only a 0 ends the line. A level is shown up to `time`, and a rate for its span.
    void release(Counter& counter, Nanoseconds time)
    {
        if (std::exchange(counter.holding, false)) {
            const bool rate = counter.metric->kind == Metric::Kind::Rate;
            writeValue(counter, rate ? counter.until : std::max(time, counter.until + 1us), 0);
        }
    }

    /// Nothing announces the end of a series whose task lives on.
    void stopIfSilent(Counter& counter, Nanoseconds now)
    {
        const bool begun = counter.holding || counter.gap;
        if (begun && !counter.stopped && now - counter.until > counter.timeout) {
            counter.stopped = true;
            release(counter, counter.until + counter.span);
            if (!counter.gap) {
                counter.gap.emplace();
                beginGap(counter, counter.until, "not recorded");
            }
        }
    }

    void endCounters(Nanoseconds now)
    {
        sweptAt_ = now;
        for (auto entry = counters_.begin(); entry != counters_.end();) {
            Counter& counter = entry->second;
            const auto exit = directory_.exitTime(counter.process, counter.thread);
            stopIfSilent(counter, exit.value_or(now));
            if (exit) {
                release(counter, *exit);
                endGap(counter, counter.stopped ? *exit : counter.until);
            }
            entry = exit ? counters_.erase(entry) : std::next(entry);
        }
    }

    void writeEvent(const Event& event)
    {
        constexpr std::array<std::string_view, 6> kinds{"start", "exit", "marker", "device", "oom", "alert"};
        const std::string_view kind = kinds.at(static_cast<std::size_t>(event.kind));
        const char processScope = event.process || !label_.empty() ? 'p' : 'g';
        const std::string name =
            (event.device.empty() ? "" : event.device + ": ") + (event.text.empty() ? std::string(kind) : event.text);
        begin('i', placeOf(event.process, event.thread));
        add(R"(,"cat":"{}","name":{},"s":"{}","ts":{}}})", kind, jsonText(name), event.thread ? 't' : processScope,
            microseconds(event.time));
    }

    std::string label_;
    std::string& text_;
    TraceIds& ids_;
    Pid machinePid_;
    Directory directory_;
    std::map<SeriesId, Counter> counters_;
    std::unordered_map<TaskId, Pid> pids_;
    Nanoseconds sweptAt_{};
};

class TraceWriter final : public TextWriter {
public:
    TraceWriter(const std::vector<Recording>& hosts, ByteSink& output) : TextWriter(output)
    {
        // Perfetto opens a trace that is cut anywhere, but only if it is a bare array (json_trace_tokenizer.cc).
        text() += '[';
        hosts_.reserve(hosts.size());
        for (const Recording& recording : hosts) {
            hosts_.emplace_back(recording, hosts.size() > 1 ? recording.host : std::string(), text(), ids_);
        }
    }

private:
    void append(std::size_t host, const Frame& frame) override
    {
        hosts_[host].write(frame);
        lastTime_ = std::max(lastTime_, frame.time);
    }

    void appendEnd() override
    {
        for (HostEvents& host : hosts_) {
            host.finish(lastTime_);
        }
        text() += "\n]\n";
    }

    Nanoseconds lastTime_{};
    TraceIds ids_;
    std::vector<HostEvents> hosts_;
};

} // namespace

std::unique_ptr<HostsSink> makeTraceWriter(const std::vector<Recording>& hosts, ByteSink& output)
{
    return std::make_unique<TraceWriter>(hosts, output);
}

} // namespace loadline
