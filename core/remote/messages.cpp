#include "core/remote/messages.h"

#include "core/formats/capture/records.h"

#include <algorithm>
#include <cmath>

// Each record's encoder and decoder stand side by side, and their numbers are the tags of docs/remote.md.
namespace loadline::remote {
namespace {

using namespace capture;

/// Into the year 2112, and far enough from overflow that two can be subtracted.
constexpr std::int64_t latestWallTime = std::int64_t{1} << 52;

template <typename Item, typename Encode>
void putAll(RecordWriter& record, int tag, const std::vector<Item>& items, Encode encodeItem)
{
    for (const Item& item : items) {
        record.record(tag, encodeItem(item));
    }
}

template <typename Decode>
auto allAt(std::string_view record, std::uint64_t tag, Decode decodeItem)
{
    std::vector<std::invoke_result_t<Decode, const Record&>> items;
    forEachField(record, tag, [&](std::string_view bytes) {
        items.push_back(decodeItem(Record(bytes)));
        requireAtMost(items.size(), maxRecords, "entries in a list");
    });
    return items;
}

RecordWriter encodeText(const std::string& text)
{
    return RecordWriter().text(1, text);
}

std::string decodeText(const Record& record)
{
    return record.text(1);
}

RecordWriter encodeId(TaskId id)
{
    RecordWriter record;
    putTask(record, 1, id);
    return record;
}

TaskId decodeId(const Record& record)
{
    return taskAt(record, 1);
}

RecordWriter encodeTask(const Task& task)
{
    RecordWriter record = encodeId(task.process);
    putTask(record, 3, task.thread);
    return record;
}

Task decodeTask(const Record& record)
{
    return {taskAt(record, 1), taskAt(record, 3)};
}

/// Hundredths plus one, so that 0 stands for none.
std::int64_t encodeFigure(std::optional<double> figure)
{
    return figure ? std::llround(std::clamp(*figure, 0.0, 1e16) * 100) + 1 : 0;
}

std::optional<double> decodeFigure(std::int64_t number)
{
    return number > 0 ? std::optional(static_cast<double>(number - 1) / 100) : std::nullopt;
}

/// Takes this tag and the next.
void putReading(RecordWriter& record, int tag, const std::optional<Reading>& reading)
{
    if (reading) {
        record.number(tag, encodeFigure(reading->value())).text(tag + 1, encodeNote(*reading).bytes());
    }
}

std::optional<Reading> readingAt(const Record& record, int tag)
{
    Reading note = decodeNote(record.bytes(tag + 1));
    if (note.gap() != nullptr) {
        return note;
    }
    const auto value = decodeFigure(record.number(tag));
    return value ? std::optional(Reading(*value, note.qualifier())) : std::nullopt;
}

RecordWriter encodeRow(const ProcessRow& row)
{
    RecordWriter about;
    about.text(1, row.name).text(2, row.user).text(3, row.commandLine).text(4, row.cgroup).text(5, row.container);
    about.number(6, row.kernelThread ? 1 : 0).number(7, row.rank ? std::int64_t{*row.rank} + 1 : 0);
    RecordWriter record = encodeTask({row.id, row.parent});
    record.record(5, about).number(6, row.threads).number(7, static_cast<std::int64_t>(row.watch));
    record.number(8, encodeFigure(row.cpu)).number(9, encodeFigure(row.resident));
    putReading(record, 10, row.gpu);
    putReading(record, 12, row.gpuMemory);
    return record;
}

ProcessRow decodeRow(const Record& record)
{
    const Record about(record.bytes(5));
    ProcessRow row;
    row.id = taskAt(record, 1);
    row.parent = taskAt(record, 3);
    row.name = about.text(1);
    row.user = about.text(2);
    row.commandLine = about.text(3);
    row.cgroup = about.text(4);
    row.container = about.text(5);
    row.kernelThread = about.number(6) != 0;
    if (about.number(7) > 0) {
        row.rank = narrow<int>(about.number(7) - 1);
    }
    row.threads = narrow<int>(record.number(6));
    require(0 <= record.number(7) && record.number(7) <= static_cast<std::int64_t>(ProcessRow::Watch::Descendant));
    row.watch = static_cast<ProcessRow::Watch>(record.number(7));
    row.cpu = decodeFigure(record.number(8));
    row.resident = decodeFigure(record.number(9));
    row.gpu = readingAt(record, 10);
    row.gpuMemory = readingAt(record, 12);
    return row;
}

} // namespace

/// SourceOptions::dramAuthorisation has no field: no request may make the agent ask for privileges.
Message encode(const Settings& settings)
{
    const WatchList& watch = settings.watch;
    RecordWriter record;
    putAll(record, 1, watch.processes, encodeId);
    putAll(record, 2, watch.excluded, encodeId);
    putAll(record, 3, watch.names, encodeText);
    putAll(record, 4, watch.commandLines, encodeText);
    putAll(record, 5, watch.cgroups, encodeText);
    record.number(6, watch.gpuProcesses ? 1 : 0).number(7, watch.children ? 0 : 1);
    record.number(8, toMicroseconds(settings.interval));
    putAll(record, 9, settings.devices, encodeText);
    putAll(record, 10, settings.without, encodeText);
    record.number(11, settings.commandLines ? 0 : 1).number(12, settings.processList ? 1 : 0);
    record.number(13, settings.options.hardwareCounters ? 1 : 0).number(14, encodeFigure(settings.options.dramPeak));
    return {MessageKind::Settings, record.bytes()};
}

Settings decodeSettings(std::string_view contents)
{
    const Record record(contents);
    Settings settings;
    WatchList& watch = settings.watch;
    watch.processes = allAt(contents, 1, decodeId);
    watch.excluded = allAt(contents, 2, decodeId);
    watch.names = allAt(contents, 3, decodeText);
    watch.commandLines = allAt(contents, 4, decodeText);
    watch.cgroups = allAt(contents, 5, decodeText);
    watch.gpuProcesses = record.number(6) != 0;
    watch.children = record.number(7) == 0;
    settings.interval = fromMicroseconds(record.number(8));
    settings.devices = allAt(contents, 9, decodeText);
    settings.without = allAt(contents, 10, decodeText);
    settings.commandLines = record.number(11) == 0;
    settings.processList = record.number(12) != 0;
    settings.options.hardwareCounters = record.number(13) != 0;
    settings.options.dramPeak = decodeFigure(record.number(14));
    return settings;
}

Message encode(const Start& start)
{
    RecordWriter record;
    record.text(1, encode(start.settings).contents).number(2, toMicroseconds(start.timeout));
    record.number(3, start.resuming ? 1 : 0);
    putAll(record, 4, start.known, encodeTask);
    return {MessageKind::Start, record.bytes()};
}

Start decodeStart(std::string_view contents)
{
    const Record record(contents);
    Start start;
    start.settings = decodeSettings(record.bytes(1));
    start.timeout = fromMicroseconds(record.number(2));
    start.resuming = record.number(3) != 0;
    start.known = allAt(contents, 4, decodeTask);
    return start;
}

Message encode(const Started& started)
{
    RecordWriter record;
    record.record(1, encodeRecording(started.recording)).number(2, toMicroseconds(started.sinceBoot));
    putAll(record, 3, started.resolved, encodeId);
    putAll(record, 4, started.gone, encodeTask);
    return {MessageKind::Started, record.bytes()};
}

Started decodeStarted(std::string_view contents)
{
    const Record record(contents);
    Started started;
    started.recording = decodeRecording(record.bytes(1));
    started.sinceBoot = fromMicroseconds(record.number(2));
    started.resolved = allAt(contents, 3, decodeId);
    started.gone = allAt(contents, 4, decodeTask);
    return started;
}

Message encode(const Ping& ping)
{
    return {MessageKind::Ping, RecordWriter().number(1, toMicroseconds(ping.sent)).bytes()};
}

Ping decodePing(std::string_view contents)
{
    return {fromMicroseconds(Record(contents).number(1))};
}

Message encode(const Pong& pong)
{
    RecordWriter record;
    record.number(1, toMicroseconds(pong.sent)).number(2, toMicroseconds(pong.sinceBoot));
    record.number(3, toMicroseconds(pong.wall.time_since_epoch()));
    return {MessageKind::Pong, record.bytes()};
}

Pong decodePong(std::string_view contents)
{
    const Record record(contents);
    const std::chrono::microseconds wall(std::clamp<std::int64_t>(record.number(3), 0, latestWallTime));
    return {fromMicroseconds(record.number(1)), fromMicroseconds(record.number(2)), WallTime(wall)};
}

Message encode(const ProcessListChanges& changes)
{
    RecordWriter record;
    record.number(1, changes.complete ? 1 : 0).number(2, changes.unreadable);
    putAll(record, 3, changes.changed, encodeRow);
    putAll(record, 4, changes.removed, encodeId);
    return {MessageKind::ProcessList, record.bytes()};
}

ProcessListChanges decodeProcessList(std::string_view contents)
{
    const Record record(contents);
    ProcessListChanges changes;
    changes.complete = record.number(1) != 0;
    changes.unreadable = narrow<int>(record.number(2));
    changes.changed = allAt(contents, 3, decodeRow);
    changes.removed = allAt(contents, 4, decodeId);
    return changes;
}

} // namespace loadline::remote
