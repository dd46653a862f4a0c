#include "core/formats/capture/records.h"

#include "core/model/secrets.h"

#include <algorithm>
#include <cmath>

// Each record's encoder and decoder stand side by side, and their numbers are the tags of docs/capture-format.md.
namespace loadline::capture {
namespace {

enum ChangeTag : std::uint8_t { MetricTag = 1, SourceTag, DeviceTag, ProcessTag, ThreadTag, SeriesTag, EventTag };
enum DirectoryTag : std::uint8_t { TheRecording = 1, Declarations };

std::int64_t encodeReason(std::optional<GapReason> reason)
{
    return reason ? static_cast<std::int64_t>(*reason) + 1 : 0;
}

std::optional<GapReason> decodeReason(std::int64_t number)
{
    if (number == 0) {
        return std::nullopt;
    }
    const bool known = 0 < number && number <= encodeReason(GapReason::Partial);
    return known ? static_cast<GapReason>(number - 1) : GapReason::Failed;
}

RecordWriter encode(const Metric& metric)
{
    RecordWriter record;
    record.text(1, metric.id.text()).text(2, metric.label).text(3, symbolOf(metric.unit));
    record.number(4, static_cast<std::int64_t>(metric.kind)).number(5, metric.decimals);
    record.number(6, metric.toSteps(metric.maximum.value_or(0)));
    record.text(7, metric.track != nullptr ? metric.track->id : "").text(8, metric.meaning);
    record.number(9, static_cast<std::int64_t>(metric.role)).number(10, static_cast<std::int64_t>(metric.scope));
    record.number(11, static_cast<std::int64_t>(metric.aggregation));
    return record;
}

/// A number past `last` is from a newer Loadline.
template <typename Enum>
Enum decodeEnum(std::int64_t number, Enum last, Enum otherwise)
{
    return 0 <= number && number <= static_cast<std::int64_t>(last) ? static_cast<Enum>(number) : otherwise;
}

MetricDescription decodeMetric(const Record& record)
{
    const auto decimals = static_cast<int>(std::clamp<std::int64_t>(record.number(5), -1, 19));
    const double maximum = static_cast<double>(record.number(6)) / std::pow(10.0, decimals);
    return {.id = record.bytes(1),
            .label = record.bytes(2),
            .unit = record.bytes(3),
            .kind = decodeEnum(record.number(4), Metric::Kind::Total, Metric::Kind::Level),
            .decimals = decimals,
            .scope = decodeEnum(record.number(10), Metric::Scope::Probe, Metric::Scope::Machine),
            .aggregation = decodeEnum(record.number(11), Metric::Aggregation::None, Metric::Aggregation::Max),
            .track = record.bytes(7),
            .role = decodeEnum(record.number(9), Metric::Role::Band, Metric::Role::Detail),
            .meaning = record.bytes(8),
            .maximum = maximum > 0 ? std::optional(maximum) : std::nullopt};
}

RecordWriter encode(const SourceStatus& source)
{
    RecordWriter record;
    record.text(1, source.id).number(2, encodeReason(source.problem)).text(3, source.detail).text(4, source.remedy);
    record.number(5, source.enabled ? 0 : 1);
    return record;
}

SourceStatus decodeSource(const Record& record)
{
    return {record.text(1), decodeReason(record.number(2)), record.text(3), record.text(4), record.number(5) == 0};
}

RecordWriter encode(const DeviceInfo& device)
{
    RecordWriter record;
    record.text(1, device.id).text(2, device.name).text(3, device.driver).text(4, device.pciAddress);
    record.number(5, device.index).number(6, device.chosen ? 0 : 1);
    record.text(7, device.parent).number(8, device.sharedMemory ? 1 : 0);
    return record;
}

DeviceInfo decodeDevice(const Record& record)
{
    return {.id = record.text(1),
            .name = record.text(2),
            .driver = record.text(3),
            .pciAddress = record.text(4),
            .index = narrow<int>(record.number(5)),
            .chosen = record.number(6) == 0,
            .parent = record.text(7),
            .sharedMemory = record.number(8) != 0};
}

RecordWriter encode(const ProcessInfo& process)
{
    RecordWriter record;
    putTask(record, 1, process.id);
    putTask(record, 3, process.parent);
    record.text(5, process.name).text(6, process.commandLine).number(7, process.watched ? 1 : 0);
    return record;
}

ProcessInfo decodeProcess(const Record& record)
{
    // Captures and agents of version 0.1 have command lines as they were typed.
    return {taskAt(record, 1), taskAt(record, 3), record.text(5), maskSecrets(record.text(6)), record.number(7) != 0};
}

RecordWriter encode(const ThreadInfo& thread)
{
    RecordWriter record;
    putTask(record, 1, thread.id);
    putTask(record, 3, thread.process);
    record.text(5, thread.name);
    return record;
}

ThreadInfo decodeThread(const Record& record)
{
    return {taskAt(record, 1), taskAt(record, 3), record.text(5)};
}

RecordWriter encode(const Event& event)
{
    // A checkpoint has been through a CheckpointEncoder. Any other attribute takes the next free tag.
    const auto& [kind, time, process, thread, text, device, checkpoint] = event;
    RecordWriter record;
    record.number(1, static_cast<std::int64_t>(kind)).number(2, toMicroseconds(time));
    putTask(record, 3, process);
    putTask(record, 5, thread);
    record.text(7, text).text(8, device);
    return record;
}

void decodeEvent(const Record& record, Frame& frame)
{
    const std::int64_t kind = record.number(1);
    if (0 <= kind && kind <= static_cast<std::int64_t>(Event::Kind::Alert)) {
        frame.events.push_back({static_cast<Event::Kind>(kind), fromMicroseconds(record.number(2)), taskAt(record, 3),
                                taskAt(record, 5), record.text(7), record.text(8)});
    }
}

RecordWriter encode(const SeriesInfo& series)
{
    RecordWriter record;
    record.number(1, series.id).text(2, series.metric->id.text()).text(3, series.subject.device);
    putTask(record, 4, series.subject.process);
    putTask(record, 6, series.subject.thread);
    record.text(8, series.subject.part).text(9, series.method);
    return record;
}

template <typename Item>
void encodeAll(RecordWriter& record, ChangeTag tag, const std::vector<Item>& items)
{
    for (const Item& item : items) {
        record.record(tag, encode(item));
    }
}

} // namespace

void putTask(RecordWriter& record, int tag, TaskId task)
{
    record.number(tag, task.id).number(tag + 1, plus(task.started.count(), 1));
}

TaskId taskAt(const Record& record, int tag)
{
    return {narrow<Pid>(record.number(tag)), std::chrono::milliseconds(minus(record.number(tag + 1), 1))};
}

void ChangeDecoder::decodeSeries(const Record& record, Frame& frame)
{
    if (const Metric* known = metrics_.find(record.bytes(2))) {
        frame.series.push_back({narrow<SeriesId>(record.number(1)),
                                known,
                                {record.text(3), taskAt(record, 4), taskAt(record, 6), record.text(8)},
                                record.text(9)});
    }
}

RecordWriter encodeRecording(const Recording& recording)
{
    RecordWriter record;
    record.text(1, recording.host).number(2, recording.start.time_since_epoch().count());
    record.number(3, recording.logicalCpus).text(4, recording.kernel).text(5, recording.recorder);
    const Topology& topology = recording.topology;
    record.number(6, topology.cores).number(7, topology.packages).number(8, topology.numaNodes);
    record.number(9, recording.taskScope);
    return record;
}

Recording decodeRecording(std::string_view bytes)
{
    const Record record(bytes);
    // Any time of the recording can then be added to its start.
    require(record.number(2) <= (Nanoseconds::max() - fromMicroseconds(longestTime)).count());
    return {.host = record.text(1),
            .start = WallTime(Nanoseconds(record.number(2))),
            .logicalCpus = narrow<int>(record.number(3)),
            .kernel = record.text(4),
            .recorder = record.text(5),
            .topology = {narrow<int>(record.number(6)), narrow<int>(record.number(7)), narrow<int>(record.number(8))},
            .taskScope = record.number(9)};
}

RecordWriter encodeNote(const Reading& reading)
{
    RecordWriter record;
    if (const Gap* gap = reading.gap()) {
        record.number(1, encodeReason(gap->reason)).text(2, gap->detail).text(3, gap->remedy);
    }
    record.number(4, static_cast<std::int64_t>(reading.qualifier()));
    return record;
}

Reading decodeNote(std::string_view bytes)
{
    const Record record(bytes);
    if (const auto reason = decodeReason(record.number(1))) {
        return Gap::decode(*reason, record.text(2), record.text(3));
    }
    return {0, decodeQualifier(record.number(4))};
}

Qualifier decodeQualifier(std::int64_t number)
{
    return decodeEnum(number, Qualifier::Approximate, Qualifier::Unreliable);
}

RecordWriter encodeChanges(const Frame& frame, std::set<const Metric*>& described)
{
    const auto& [time, sources, devices, processes, threads, series, samples, events] = frame;
    RecordWriter record;
    for (const SeriesInfo& info : series) {
        if (described.insert(info.metric).second) {
            record.record(MetricTag, encode(*info.metric));
        }
    }
    encodeAll(record, SourceTag, sources);
    encodeAll(record, DeviceTag, devices);
    encodeAll(record, ProcessTag, processes);
    encodeAll(record, ThreadTag, threads);
    encodeAll(record, SeriesTag, series);
    encodeAll(record, EventTag, events);
    return record;
}

void ChangeDecoder::decode(std::string_view bytes, Frame& frame)
{
    bytes_ += bytes.size();
    while (!bytes.empty()) {
        requireAtMost(++records_, maxRecords, "declarations and events in a block");
        const Field field = takeField(bytes);
        switch (field.tag) {
        case MetricTag:
            metrics_.describe(decodeMetric(Record(field.bytes)));
            break;
        case SourceTag:
            frame.sources.push_back(decodeSource(Record(field.bytes)));
            sources_.insert(frame.sources.back().id);
            requireAtMost(sources_.size(), maxSources, "sources");
            break;
        case DeviceTag:
            frame.devices.push_back(decodeDevice(Record(field.bytes)));
            break;
        case ProcessTag:
            frame.processes.push_back(decodeProcess(Record(field.bytes)));
            break;
        case ThreadTag:
            frame.threads.push_back(decodeThread(Record(field.bytes)));
            break;
        case SeriesTag:
            decodeSeries(Record(field.bytes), frame);
            break;
        case EventTag:
            decodeEvent(Record(field.bytes), frame);
            break;
        default:
            break;
        }
    }
}

std::string encodeDirectory(const Recording& recording, const Directory& directory, std::set<const Metric*>& described)
{
    described.clear();
    RecordWriter record;
    record.record(TheRecording, encodeRecording(recording));
    record.record(Declarations, encodeChanges(directory.declarations(), described));
    return record.bytes();
}

DirectoryBlock decodeDirectory(std::string_view contents, ChangeDecoder& changes)
{
    const Record record(contents);
    Frame declarations;
    changes.decode(record.bytes(Declarations), declarations);
    DirectoryBlock block{decodeRecording(record.bytes(TheRecording)), {}};
    block.directory.update(declarations);
    return block;
}

} // namespace loadline::capture
