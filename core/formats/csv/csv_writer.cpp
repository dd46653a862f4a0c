#include "core/formats/csv/csv_writer.h"

#include "core/formats/checkpoint_series.h"
#include "core/formats/csv/csv_text.h"
#include "core/model/directory.h"

#include <algorithm>
#include <unordered_map>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view header =
    "time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note\n";

/// Adds the rows of one host to a text.
class HostRows {
public:
    HostRows(Recording recording, std::string& text, const CsvOptions& options)
        : recording_(std::move(recording)),
          dialect_(csv::Dialect::of(options.semicolons)),
          chosenEvents_(options.chosenEvents),
          text_(text)
    {
    }

    void write(const Frame& frame)
    {
        learn(frame);
        auto event = frame.events.begin();
        for (; event != frame.events.end() && (event->time < frame.time || event->kind == Event::Kind::Start);
             ++event) {
            writeEvent(*event);
        }
        const std::string time = timeCells(frame.time);
        writeSamples(time, frame.samples);
        for (; event != frame.events.end(); ++event) {
            writeEvent(*event);
        }
    }

private:
    /// The cells that all rows of a series share.
    struct Row {
        const Metric* metric = nullptr;
        std::string beforeValue;
        std::string afterValue;
        std::uint64_t names = 0;       ///< The value of names_ when these were written.
        std::optional<SeriesId> after; ///< For a checkpoint's series: the last other one that was declared before it.
        std::optional<Gap> gap;        ///< The one that was written and still lasts.
    };

    void learn(const Frame& frame)
    {
        const auto renamed = [](const auto& info, const auto* known) { return known && known->name != info.name; };
        for (const ProcessInfo& process : frame.processes) {
            names_ += renamed(process, directory_.process(process.id)) ? 1 : 0;
        }
        for (const ThreadInfo& thread : frame.threads) {
            names_ += renamed(thread, directory_.thread(thread.id)) ? 1 : 0;
        }
        for (const SeriesId id : directory_.advance(frame)) {
            rows_.erase(id);
        }
        for (const SeriesInfo& series : frame.series) {
            if (series.id < CheckpointEncoder::firstId) {
                lastDeclared_ = std::max(lastDeclared_, series.id);
            } else if (Row& row = rows_[series.id]; !row.after) {
                row.after = lastDeclared_;
            }
        }
    }

    /// In the order in which their series were declared, which is how an import of the file will number them.
    void writeSamples(const std::string& time, const std::vector<Sample>& samples)
    {
        const auto checkpoints = std::ranges::lower_bound(samples, CheckpointEncoder::firstId, {}, &Sample::series);
        auto checkpoint = checkpoints;
        for (const Sample& sample : std::span(samples.begin(), checkpoints)) {
            for (; checkpoint != samples.end() && rows_[checkpoint->series].after < sample.series; ++checkpoint) {
                writeSample(time, *checkpoint);
            }
            writeSample(time, sample);
        }
        for (; checkpoint != samples.end(); ++checkpoint) {
            writeSample(time, *checkpoint);
        }
    }

    std::string timeCells(Nanoseconds time) const
    {
        std::string cells;
        csv::appendTimeCells(cells, recording_.start, time, dialect_);
        return cells;
    }

    /// From the separator before `host` to the one after `metric`.
    std::string subjectCells(const Subject& subject, std::string_view metricId) const
    {
        std::string cells;
        const auto text = [&](std::string_view value) { csv::appendText(cells += dialect_.separator, value); };
        const auto task = [&text](TaskId id, const auto* info) {
            text(id ? std::to_string(id.id) : "");
            text(info ? std::string_view(info->name) : "");
        };
        text(recording_.host);
        text(subject.device);
        task(subject.process, directory_.process(subject.process));
        task(subject.thread, directory_.thread(subject.thread));
        cells += dialect_.separator;
        if (const auto started = (subject.thread ? subject.thread : subject.process).started; started >= 0ms) {
            csv::appendFixed(cells, started.count(), 3, 2, dialect_.point);
        }
        text(subject.part);
        text(metricId);
        return cells += dialect_.separator;
    }

    void writeSample(const std::string& time, const Sample& sample)
    {
        Row& row = rows_[sample.series];
        if (row.names != names_) {
            const SeriesInfo* series = directory_.series(sample.series);
            if (series == nullptr) {
                return;
            }
            row.metric = series->metric;
            row.beforeValue = subjectCells(series->subject, series->metric->id.text());
            row.afterValue = dialect_.separator + std::string(symbolOf(series->metric->unit)) + dialect_.separator;
            row.names = names_;
        }
        const Gap* gap = sample.reading.gap();
        if (gap != nullptr && row.gap && row.gap->reason == gap->reason && row.gap->detail == gap->detail) {
            return;
        }
        text_.append(time).append(row.beforeValue);
        if (gap != nullptr) {
            row.gap = *gap;
            csv::appendText(text_.append(row.afterValue), describe(*gap));
        } else {
            row.gap.reset();
            csv::appendValue(text_, *row.metric, *sample.reading.value(), dialect_.point);
            text_.append(row.afterValue).append(nameOf(sample.reading.qualifier()));
        }
        text_ += '\n';
    }

    void writeEvent(const Event& event)
    {
        if (chosenEvents_ && !chosenEvents_(event.kind)) {
            return;
        }
        text_ += timeCells(event.time);
        const std::string part(event.kind == Event::Kind::Alert ? alertPart : "");
        text_ += subjectCells({.device = event.device, .process = event.process, .thread = event.thread, .part = part},
                              eventMetrics.at(static_cast<std::size_t>(event.kind)));
        csv::appendText(text_.append(2, dialect_.separator), event.text);
        text_ += '\n';
    }

    Recording recording_;
    csv::Dialect dialect_;
    std::function<bool(Event::Kind)> chosenEvents_;
    std::string& text_;
    Directory directory_;
    std::unordered_map<SeriesId, Row> rows_;
    SeriesId lastDeclared_ = 0;
    std::uint64_t names_ = 1; ///< Rises when a process or thread is renamed.
};

class CsvWriter final : public TextWriter {
public:
    CsvWriter(const std::vector<Recording>& hosts, ByteSink& output, const CsvOptions& options) : TextWriter(output)
    {
        std::ranges::replace(text() = header, ',', csv::Dialect::of(options.semicolons).separator);
        hosts_.reserve(hosts.size());
        for (const Recording& host : hosts) {
            hosts_.emplace_back(host, text(), options);
        }
    }

private:
    void append(std::size_t host, const Frame& frame) override { hosts_[host].write(frame); }

    std::vector<HostRows> hosts_;
};

} // namespace

std::unique_ptr<HostsSink> makeHostsCsvWriter(const std::vector<Recording>& hosts, ByteSink& output,
                                              const CsvOptions& options)
{
    return std::make_unique<CsvWriter>(hosts, output, options);
}

} // namespace loadline
