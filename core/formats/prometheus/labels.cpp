#include "core/formats/prometheus/names.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <cmath>

namespace loadline::prometheus {
namespace {

/// The labels of a task's id and of its start, which is in seconds since boot.
struct TaskKeys {
    const char* id;
    const char* started;
};

constexpr TaskKeys processKeys{"pid", "started"};
constexpr TaskKeys threadKeys{"tid", "thread_started"};
constexpr TaskKeys parentKeys{"parent_pid", "parent_started"};

void put(Labels& labels, const char* key, std::string_view text)
{
    if (!text.empty()) {
        labels[key] = validUtf8(text);
    }
}

/// Zero stands for a count that is unknown.
void putCount(Labels& labels, const char* key, int count)
{
    if (count > 0) {
        labels[key] = std::to_string(count);
    }
}

void putFlag(Labels& labels, const char* key, bool flag)
{
    labels[key] = flag ? "true" : "false";
}

void putTask(Labels& labels, TaskKeys keys, TaskId task)
{
    putCount(labels, keys.id, task.id);
    if (task && task.started.count() >= 0) {
        labels[keys.started] = fmt::format("{}", toSeconds(task.started));
    }
}

/// Reads labels, and remembers whether any was malformed.
class Reader {
public:
    explicit Reader(const Labels& labels) : labels_(labels) {}

    std::string text(const char* key) const
    {
        const auto found = labels_.find(key);
        return found == labels_.end() ? std::string() : found->second;
    }

    std::string required(const char* key)
    {
        std::string found = text(key);
        check(!found.empty());
        return found;
    }

    template <typename Number>
    Number number(const char* key, Number absent, Number most)
    {
        const std::string digits = text(key);
        const auto found = parseNumber<Number>(digits);
        const bool sound = found && *found >= 0 && *found <= most;
        check(sound || digits.empty());
        return sound ? *found : absent;
    }

    int count(const char* key) { return number(key, 0, 1 << 20); }

    bool flag(const char* key, bool absent)
    {
        const std::string word = text(key);
        check(word.empty() || word == "true" || word == "false");
        return word.empty() ? absent : word == "true";
    }

    TaskId task(TaskKeys keys)
    {
        constexpr double centuries = 5e9;
        TaskId found{number<Pid>(keys.id, 0, std::numeric_limits<Pid>::max())};
        if (const double seconds = number(keys.started, -1.0, centuries); found && seconds >= 0) {
            found.started = std::chrono::milliseconds(std::llround(seconds * 1000));
        }
        return found;
    }

    const Metric* metric()
    {
        const Metric* found = findMetric(text("metric"));
        check(found != nullptr);
        return found;
    }

    SeriesLabels series()
    {
        SeriesLabels found;
        found.subject.device = text("device");
        found.subject.process = task(processKeys);
        found.subject.thread = task(threadKeys);
        found.subject.part = text("part");
        found.process = text("process");
        found.thread = text("thread");
        const auto qualifier = qualifierNamed(text("qualifier"));
        check(qualifier && (found.subject.process || !found.subject.thread));
        found.qualifier = qualifier.value_or(Qualifier::None);
        return found;
    }

    void check(bool condition) { sound_ = sound_ && condition; }

    template <typename Value>
    std::optional<Value> result(Value value) const
    {
        return sound_ ? std::optional(std::move(value)) : std::nullopt;
    }

private:
    const Labels& labels_;
    bool sound_ = true;
};

} // namespace

Labels labelsOf(const SeriesLabels& series)
{
    Labels labels;
    put(labels, "device", series.subject.device);
    putTask(labels, processKeys, series.subject.process);
    putTask(labels, threadKeys, series.subject.thread);
    put(labels, "part", series.subject.part);
    put(labels, "process", series.process);
    put(labels, "thread", series.thread);
    put(labels, "qualifier", nameOf(series.qualifier));
    return labels;
}

std::optional<SeriesLabels> seriesFrom(const Labels& labels)
{
    Reader read(labels);
    return read.result(read.series());
}

Labels labelsOf(const Recording& host)
{
    Labels labels;
    put(labels, "nodename", host.host); // As node_exporter calls it; many sites set a `host` of their own.
    put(labels, "kernel", host.kernel);
    put(labels, "recorder", host.recorder);
    putCount(labels, "cpus", host.logicalCpus);
    putCount(labels, "cores", host.topology.cores);
    putCount(labels, "packages", host.topology.packages);
    putCount(labels, "numa_nodes", host.topology.numaNodes);
    return labels;
}

std::optional<Recording> hostFrom(const Labels& labels)
{
    Reader read(labels);
    Recording host;
    host.host = read.required("nodename");
    host.kernel = read.text("kernel");
    host.recorder = read.text("recorder");
    host.logicalCpus = read.count("cpus");
    host.topology = {read.count("cores"), read.count("packages"), read.count("numa_nodes")};
    return read.result(std::move(host));
}

Labels labelsOf(const SourceStatus& source)
{
    Labels labels;
    put(labels, "source", source.id);
    put(labels, "status", source.problem ? nameOf(*source.problem) : "ok");
    put(labels, "detail", source.detail);
    put(labels, "remedy", source.remedy);
    putFlag(labels, "enabled", source.enabled);
    return labels;
}

std::optional<SourceStatus> sourceFrom(const Labels& labels)
{
    Reader read(labels);
    SourceStatus source;
    source.id = read.required("source");
    source.problem = gapReasonNamed(read.text("status"));
    read.check(source.problem || read.text("status") == "ok");
    source.detail = read.text("detail");
    source.remedy = read.text("remedy");
    source.enabled = read.flag("enabled", true);
    return read.result(std::move(source));
}

Labels labelsOf(const DeviceInfo& device)
{
    Labels labels;
    put(labels, "device", device.id);
    put(labels, "name", device.name);
    put(labels, "driver", device.driver);
    put(labels, "pci", device.pciAddress);
    put(labels, "index", std::to_string(device.index));
    put(labels, "parent", device.parent);
    putFlag(labels, "chosen", device.chosen);
    putFlag(labels, "shared_memory", device.sharedMemory);
    return labels;
}

std::optional<DeviceInfo> deviceFrom(const Labels& labels)
{
    Reader read(labels);
    DeviceInfo device;
    device.id = read.required("device");
    device.name = read.text("name");
    device.driver = read.text("driver");
    device.pciAddress = read.text("pci");
    device.index = read.count("index");
    device.parent = read.text("parent");
    device.chosen = read.flag("chosen", true);
    device.sharedMemory = read.flag("shared_memory", false);
    return read.result(std::move(device));
}

Labels labelsOf(const ProcessInfo& process)
{
    Labels labels;
    putTask(labels, processKeys, process.id);
    putTask(labels, parentKeys, process.parent);
    put(labels, "process", process.name);
    putFlag(labels, "watched", process.watched);
    return labels;
}

std::optional<ProcessInfo> processFrom(const Labels& labels)
{
    Reader read(labels);
    ProcessInfo process;
    process.id = read.task(processKeys);
    read.check(static_cast<bool>(process.id));
    process.parent = read.task(parentKeys);
    process.name = read.text("process");
    process.watched = read.flag("watched", false);
    return read.result(std::move(process));
}

Labels labelsOf(const MethodLabels& method)
{
    Labels labels;
    put(labels, "metric", method.metric->id.text());
    put(labels, "device", method.device);
    put(labels, "method", method.method);
    return labels;
}

std::optional<MethodLabels> methodFrom(const Labels& labels)
{
    Reader read(labels);
    MethodLabels method;
    method.metric = read.metric();
    method.device = read.text("device");
    method.method = read.text("method");
    return read.result(std::move(method));
}

Labels labelsOf(const GapLabels& gap)
{
    Labels labels = labelsOf(gap.series);
    put(labels, "metric", gap.metric->id.text());
    put(labels, "reason", nameOf(gap.gap.reason));
    put(labels, "detail", gap.gap.detail);
    return labels;
}

std::optional<GapLabels> gapFrom(const Labels& labels)
{
    Reader read(labels);
    GapLabels gap;
    gap.metric = read.metric();
    gap.series = read.series();
    const auto reason = gapReasonNamed(read.text("reason"));
    read.check(reason.has_value());
    gap.gap = Gap::decode(reason.value_or(GapReason::Failed), std::string(read.text("detail")));
    return read.result(std::move(gap));
}

} // namespace loadline::prometheus
