#include "core/formats/combine.h"

#include "core/formats/merge/merged_source.h"
#include "core/model/directory.h"
#include "core/model/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace loadline {
namespace {

/// As for the rows of one CSV file.
constexpr std::chrono::years longest{10};

/// An input, with what is to be said about its place in the whole.
struct Part {
    HostRecording input;
    Nanoseconds offset{};
    std::vector<std::string> notes;
};

/// `source` as a part of `recording`, which starts `offset` earlier, in whole microseconds. `notes` join its warnings.
class ShiftedSource final : public FrameSource {
public:
    ShiftedSource(std::unique_ptr<FrameSource> source, Recording recording, Nanoseconds offset,
                  std::vector<std::string> notes)
        : source_(std::move(source)), recording_(std::move(recording)), offset_(offset), notes_(std::move(notes))
    {
    }

    const Recording& recording() const override { return recording_; }
    double progress() const override { return source_->progress(); }

    std::vector<std::string> warnings() const override
    {
        std::vector<std::string> all = source_->warnings();
        all.insert(all.begin(), notes_.begin(), notes_.end());
        return all;
    }

    FramePtr next() override
    {
        FramePtr original = source_->next();
        if (!original || offset_ == Nanoseconds{0}) {
            return original;
        }
        auto frame = std::make_shared<Frame>(*original);
        directory_.advance(*original);
        frame->shift(offset_, directory_);
        return frame;
    }

private:
    std::unique_ptr<FrameSource> source_;
    Recording recording_;
    Nanoseconds offset_;
    std::vector<std::string> notes_;
    Directory directory_;
};

/// Sorts node2 before node10.
std::string sortKey(const std::string& host)
{
    constexpr std::string_view digits = "0123456789";
    std::string key;
    for (std::size_t at = 0; at < host.size();) {
        const std::size_t length = std::min(host.find_first_not_of(digits, at), host.size()) - at;
        key += length == 0 ? host.substr(at, 1) : fmt::format("{:0>20}", host.substr(at, length));
        at += std::max<std::size_t>(length, 1);
    }
    return key;
}

Nanoseconds offsetOf(const HostRecording& input, const HostRecording& earliest)
{
    if (toSeconds(input.recording.start.time_since_epoch()) - toSeconds(earliest.recording.start.time_since_epoch()) >
        toSeconds(longest)) {
        throw Failure(fmt::format("{} starts more than 10 years after {}, so they cannot share a timeline",
                                  input.files.front(), earliest.files.front()));
    }
    return std::chrono::round<std::chrono::microseconds>(input.recording.start - earliest.recording.start);
}

bool mayBeOneMachine(const Recording& one, const Recording& other)
{
    return one.logicalCpus == other.logicalCpus && one.kernel == other.kernel &&
           (one.taskScope == other.taskScope || one.taskScope == 0 || other.taskScope == 0);
}

/// The parts of each machine or PID namespace that goes by one name, the earliest first. A CSV gives nothing but the
/// name, and goes with that one.
std::vector<std::vector<Part>> splitByMachine(std::vector<Part> parts)
{
    // So that the order in which the files were named changes nothing.
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return std::tie(part.offset, part.input.files); });
    std::vector<Recording> described;
    std::vector<std::vector<Part>> machines(1);
    for (Part& part : parts) {
        std::size_t number = 0;
        if (const Recording& recording = part.input.recording; recording.logicalCpus > 0) {
            const auto matches = [&](const Recording& other) { return mayBeOneMachine(recording, other); };
            number = static_cast<std::size_t>(std::ranges::find_if(described, matches) - described.begin());
            if (number == described.size()) {
                described.push_back(recording);
                machines.resize(described.size());
            } else if (recording.taskScope != 0) {
                described[number] = recording;
            }
        }
        machines[number].push_back(std::move(part));
    }
    return machines;
}

std::unique_ptr<FrameSource> openParts(const std::vector<Part>& parts, const Recording& recording, Nanoseconds from)
{
    std::vector<std::unique_ptr<FrameSource>> sources;
    sources.reserve(parts.size());
    for (const Part& part : parts) {
        sources.push_back(std::make_unique<ShiftedSource>(part.input.open(std::max(from, part.offset) - part.offset),
                                                          recording, part.offset, part.notes));
    }
    return sources.size() == 1 ? std::move(sources.front()) : merging::merged(std::move(sources), recording);
}

HostRecording join(const std::string& name, std::vector<Part> parts, WallTime origin)
{
    HostRecording host;
    // The description that says most, since a CSV has only the name.
    const auto cpusOf = [](const Part& part) { return part.input.recording.logicalCpus; };
    host.recording = std::ranges::max_element(parts, {}, cpusOf)->input.recording;
    host.recording.host = name;
    host.recording.start = origin;
    if (parts.size() == 1 && parts.front().input.recording == host.recording) {
        return std::move(parts.front().input);
    }
    for (const Part& part : parts) {
        std::ranges::copy(part.input.files, std::back_inserter(host.files));
    }
    host.open = [all = std::make_shared<const std::vector<Part>>(std::move(parts)),
                 recording = host.recording](Nanoseconds from) { return openParts(*all, recording, from); };
    return host;
}

} // namespace

std::vector<HostRecording> combine(std::vector<HostRecording> inputs)
{
    if (inputs.size() < 2) {
        return inputs;
    }
    const HostRecording earliest =
        *std::ranges::min_element(inputs, {}, [](const HostRecording& input) { return input.recording.start; });
    std::map<std::pair<std::string, std::string>, std::vector<Part>> byHost;
    for (HostRecording& input : inputs) {
        Part part;
        part.offset = offsetOf(input, earliest);
        std::string name = input.recording.host;
        if (name.empty()) {
            name = input.files.front();
            part.notes.push_back(name + " names no host, so it counts as a host of its own, called after the file");
        }
        part.input = std::move(input);
        byHost[{sortKey(name), name}].push_back(std::move(part));
    }
    std::vector<HostRecording> hosts;
    hosts.reserve(byHost.size());
    std::set<std::string> names;
    for (auto& [key, parts] : byHost) {
        for (std::vector<Part>& machine : splitByMachine(std::move(parts))) {
            hosts.push_back(join(uniqueHostName(key.second, names), std::move(machine), earliest.recording.start));
        }
    }
    return hosts;
}

std::string uniqueHostName(const std::string& name, std::set<std::string>& taken)
{
    std::string unique = name;
    for (int number = 2; !taken.insert(unique).second; ++number) {
        unique = fmt::format("{} ({})", name, number);
    }
    return unique;
}

} // namespace loadline
