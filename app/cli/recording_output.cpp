#include "app/cli/recording_output.h"

#include "app/cli/program.h"
#include "app/common/messages.h"
#include "core/model/units.h"
#include "core/platform/files/output_file.h"
#include "core/platform/system/log.h"
#include "core/platform/system/system.h"
#include "core/platform/system/worker.h"

#include <fmt/format.h>

#include <future>
#include <mutex>
#include <utility>

namespace loadline {
namespace {

constexpr std::chrono::seconds silentWait{2};
/// With the rescue after it, this fits into the 30 s that Slurm and Kubernetes leave between SIGTERM and SIGKILL.
constexpr std::chrono::seconds stallTimeout{15};
constexpr std::chrono::hours noTimeout{24 * 365};
constexpr std::size_t headSize = std::size_t{128} << 10;
constexpr std::chrono::milliseconds mirrorPeriod{250};

/// What `ask` gives, however slowly, or none if it is stuck while `writer` is too. It may then still be running, and so
/// has to own what it uses.
template <typename Ask>
std::optional<std::invoke_result_t<Ask>> unlessStalled(const LiveWriter& writer, Ask ask)
{
    Worker worker("output reader");
    auto answer = worker.run(std::move(ask));
    while (!isReady(answer, silentWait)) {
        if (writer.status().stalled) {
            return std::nullopt;
        }
    }
    return answer.get();
}

} // namespace

/// It tells the user of a full disk from the writer's threads, since standard error may be on a bad disk too.
class RecordingOutput::Destination final : public LiveWriter::Destination {
public:
    Destination(const OutputOptions& options, std::string name)
        : file_(options.path, OutputFile::Mode::InPlace, options.force), name_(std::move(name))
    {
    }

    void write(std::string_view chunk) override
    {
        const std::uint64_t end = accepted_ + chunk.size();
        if (const std::scoped_lock lock(mutex_); accepted_ == head_.size() && head_.size() < headSize) {
            head_ += chunk;
        }
        reporting(end, [&] { file_.write(chunk.substr(file_.position() - accepted_)); });
        accepted_ = end;
    }

    void sync() override
    {
        const std::uint64_t end = accepted_;
        reporting(end, [this] { file_.sync(); });
        if (std::uint64_t failedAt = failedAt_;
            failedAt > 0 && end >= failedAt && failedAt_.compare_exchange_strong(failedAt, 0)) {
            tellUser(cliName, "writing to " + name_ + " has resumed");
        }
    }

    bool rewind(std::uint64_t offset) override
    {
        if (file_.isOwn()) {
            file_.rewind(offset);
            accepted_ = offset;
        }
        return file_.isOwn();
    }

    const OutputFile& file() const { return file_; }
    std::uint64_t accepted() const { return accepted_; }
    /// The first chunks, with the header and the declarations that the rest needs.
    std::string head() const
    {
        const std::scoped_lock lock(mutex_);
        return head_;
    }

private:
    void reporting(std::uint64_t end, const std::function<void()>& action)
    {
        try {
            action();
        } catch (const Failure& failure) {
            if (!file_.isOnDisk()) {
                throw LiveWriter::Closed(failure.what());
            }
            if (std::uint64_t none = 0; failedAt_.compare_exchange_strong(none, end)) {
                tellUser(cliName, std::string(failure.what()) + "; the recording goes on in memory");
            }
            throw;
        }
    }

    OutputFile file_;
    std::string name_;
    std::atomic<std::uint64_t> accepted_ = 0;
    std::atomic<std::uint64_t> failedAt_ = 0; ///< The size that the file failed to reach; 0 while all is well.
    mutable std::mutex mutex_;
    std::string head_;
};

RecordingOutput::RecordingOutput(const RecordOptions& options)
    : format_(options.format), name_(options.output.path == "-" ? "standard output" : options.output.path)
{
    auto opening = std::async(std::launch::async, [&] { return std::make_shared<Destination>(options.output, name_); });
    if (opening.wait_for(silentWait) == std::future_status::timeout) {
        tellUser(cliName, "waiting to open " + name_);
    }
    destination_ = opening.get();
}

RecordingOutput::~RecordingOutput() = default;

void RecordingOutput::begin(const Recording& recording, RecordingNote note)
{
    // Pinned, since the user asked for a file that stays.
    description_ = {.host = recording.host,
                    .note = std::move(note),
                    .start = recording.start,
                    .state = KeptRecording::State::Rescued,
                    .pinned = true};
    writer_.emplace([&](ByteSink& output) { return makeWriter(recording, output, {.format = format_}); }, destination_);
}

void RecordingOutput::write(const Frame& frame)
{
    writer_->write(frame);
    length_ = frame.time;
    // Text is for whoever follows the file. A capture flushes itself, in blocks that pack well.
    if (format_ != ExportFormat::Capture || killExpected_) {
        writer_->flush();
    }
    if (killExpected_ && !mirror_.joinable() && destination_->file().isOwn()) {
        mirror_ = std::jthread([this, description = description_](const auto& stop) { mirror(stop, description); });
    }
}

RecordingOutput::Result RecordingOutput::finish(std::optional<int> exitStatus)
{
    description_.note.exitStatus = exitStatus;
    writer_->finish();
    const bool written = drain();
    const LiveWriter::Status status = writer_->status();
    Result result{.path = name_};
    if (status.lost > Nanoseconds{0}) {
        result.remarks.push_back(fmt::format("{} of readings did not fit in memory while {} could not be written, and "
                                             "are marked as a gap",
                                             formatDuration(status.lost), name_));
    }
    const OutputFile& file = destination_->file();
    if (!written && !file.isOnDisk()) {
        throw Failure(status.problem);
    }
    if (!written) {
        saveElsewhere(status.stalled ? "the disk of " + name_ + " does not respond" : status.problem, result);
    } else if (const auto path = file.isOwn() ? file.currentPath() : name_) {
        result.path = *path;
        discardMirror();
    } else {
        saveElsewhere(name_ + " was removed or replaced", result);
    }
    if (written && file.isOwn() && !isUnchanged()) {
        result.lost = true;
        result.remarks.push_back("another program has written to " + name_ + ", so the recording is damaged");
    }
    stuck_ = false;
    mirror_ = {};
    writer_.reset(); // The reader of a FIFO waits for it to be closed, and the command may run on for days.
    destination_.reset();
    return result;
}

void RecordingOutput::saveElsewhere(const std::string& problem, Result& result)
{
    const bool stalled = writer_->status().stalled;
    const auto recovers = [&](Nanoseconds timeout) {
        return stalled && writer_->drain(timeout) && destination_->file().currentPath() == name_;
    };
    try {
        Rescue rescued = rescue(description_);
        if (stalled && !rescued.whole) {
            tellUser(cliName, fmt::format("{}, so the start and the end of the recording are saved as {}. Still "
                                          "waiting for the rest; Ctrl-C gives up",
                                          problem, rescued.kept.path));
            if (!recovers(noTimeout)) { // The file is no use, but its middle can be read now.
                KeptRecordings::ofUser().remove(std::exchange(rescued, rescue(description_)).kept);
            }
        }
        const bool recovered = recovers(silentWait);
        if (rescued.whole || recovered) {
            discardMirror();
        }
        if (recovered) {
            KeptRecordings::ofUser().remove(rescued.kept);
            return;
        }
        result.path = rescued.kept.path;
        result.lost = !rescued.whole;
        result.remarks.push_back(fmt::format("{}, so the recording is saved as {}{}", problem, result.path,
                                             rescued.whole ? "" : ", without a part that could not be read back"));
    } catch (const Failure& second) {
        if (!recovers(noTimeout)) {
            const bool gone = destination_->file().isOwn() && !destination_->file().currentPath();
            result.path = gone ? "" : name_;
            result.lost = true;
            result.remarks.push_back(fmt::format(
                "{} lost: {}; {}", gone ? "the recording is" : "the end of the recording is", problem, second.what()));
        }
    }
}

bool RecordingOutput::drain()
{
    // A sync can report an error of long ago, which writing once more puts right.
    if (writer_->drain(silentWait) || (!writer_->status().stalled && writer_->drain(silentWait))) {
        return true;
    }
    if (!writer_->status().stalled) {
        return false;
    }
    stuck_ = true;
    const OutputFile& file = destination_->file();
    if (file.isOnDisk()) {
        tellUser(cliName, "waiting for the disk of " + name_);
    }
    const bool written = writer_->drain(file.isOwn() ? Nanoseconds(stallTimeout - silentWait) : noTimeout);
    stuck_ = !written;
    return written;
}

bool RecordingOutput::isUnchanged() const
{
    const std::string head = destination_->head();
    std::string stored(head.size(), '\0');
    try {
        destination_->file().read(0, stored);
        return stored == head && destination_->file().size() == destination_->accepted();
    } catch (const Failure&) {
        return false;
    }
}

RecordingOutput::Rescue RecordingOutput::rescue(KeptRecording description) const
{
    description.length = length_;
    Rescue rescued{.kept = std::move(description)};
    rescued.kept.path = KeptRecordings::ofUser().add(rescued.kept, endingOf(format_),
                                                     [&](ByteSink& output) { copyOn(rescued, output); });
    return rescued;
}

std::optional<std::string> RecordingOutput::readBack(std::uint64_t offset, std::size_t size) const
{
    try {
        return unlessStalled(*writer_, [destination = destination_, offset, size] {
            std::string bytes(size, '\0');
            destination->file().read(offset, bytes);
            return bytes;
        });
    } catch (const Failure& failure) { // NFS cannot read a file that another node has removed.
        log::fault(failure.what());
        return std::nullopt;
    }
}

bool RecordingOutput::isFailing() const
{
    const auto hasName = [destination = destination_] { return destination->file().currentPath().has_value(); };
    return !writer_->status().problem.empty() || !unlessStalled(*writer_, hasName).value_or(false);
}

/// Writes what `rescued` lacks: the start and the end from memory, and the middle from the file.
void RecordingOutput::copyOn(Rescue& rescued, ByteSink& output) const
{
    const auto append = [&](std::uint64_t offset, std::string_view bytes) {
        if (offset >= rescued.end) {
            output.write(bytes);
            rescued.whole = rescued.whole && offset == rescued.end;
            rescued.kept.size += bytes.size();
            rescued.end = offset + bytes.size();
        }
    };
    const std::vector<LiveWriter::Chunk> held = writer_->unsynced();
    const std::uint64_t heldFrom = held.empty() ? destination_->accepted() : held.front().offset;
    append(0, destination_->head().substr(0, heldFrom));
    while (rescued.end < heldFrom && destination_->file().isOwn()) {
        const auto bytes = readBack(rescued.end, std::min<std::uint64_t>(heldFrom - rescued.end, 1U << 20U));
        if (!bytes) {
            break;
        }
        append(rescued.end, *bytes);
    }
    append(heldFrom, {});
    for (const LiveWriter::Chunk& chunk : held) {
        append(chunk.offset, *chunk.bytes);
    }
}

/// Once the file is failing, keeps a copy among the kept recordings up to date.
void RecordingOutput::mirror(const std::stop_token& stop, const KeptRecording& description)
{
    becomeBackgroundThread("mirror");
    for (; !stop.stop_requested(); std::this_thread::sleep_for(mirrorPeriod)) {
        try {
            if (mirrored_) {
                Rescue longer = *mirrored_;
                longer.kept.length = length_;
                const bool extended = KeptRecordings::ofUser().extend(
                    KeptRecording(longer.kept), [&](ByteSink& output) { copyOn(longer, output); });
                mirrored_ = extended ? std::optional(std::move(longer)) : std::nullopt;
            } else if (isFailing()) {
                mirrored_ = rescue(description);
                tellUser(cliName, "the recording is also being written to " + mirrored_->kept.path);
            }
        } catch (const Failure& failure) {
            log::fault(failure.what());
        }
    }
}

void RecordingOutput::discardMirror()
{
    mirror_ = {};
    try {
        if (const auto copy = std::exchange(mirrored_, std::nullopt)) {
            KeptRecordings::ofUser().remove(copy->kept);
        }
    } catch (const Failure& failure) {
        log::fault(failure.what());
    }
}

} // namespace loadline
