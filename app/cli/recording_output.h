#pragma once

#include "app/cli/record_options.h"
#include "core/formats/kept/kept_recordings.h"
#include "core/formats/live_writer.h"

#include <atomic>
#include <thread>

namespace loadline {

/// The file that `record` writes. If that cannot have the whole recording in the end, the kept recordings get it.
class RecordingOutput {
public:
    struct Result {
        std::string path;                 ///< Where the recording is, or "standard output". Empty if it is nowhere.
        std::vector<std::string> remarks; ///< Why it is elsewhere, and what is missing.
        bool lost = false;                ///< Some of it is missing, with no gap to say so.
    };

    /// Opens the output, which it leaves as it was until the first frame. Throws Failure.
    explicit RecordingOutput(const RecordOptions& options);
    ~RecordingOutput();

    void begin(const Recording& recording, RecordingNote note);
    /// Never waits for the disk. Throws Failure if the output will take no more, as a pipe without a reader.
    void write(const Frame& frame);
    /// From now on, SIGKILL costs one frame at most, or a few seconds if the disk has just stalled. Safe from any
    /// thread.
    void prepareForKill() { killExpected_ = true; }
    /// Waits for the disk, and closes the file. Throws Failure if a pipe or a device could not take it all.
    Result finish(std::optional<int> exitStatus);
    /// True while finish() has been held up for a while. Safe from any thread.
    bool isStuck() const { return stuck_; }

private:
    class Destination;
    struct Rescue {
        KeptRecording kept;    ///< Its size is that of what has been copied.
        std::uint64_t end = 0; ///< How far that reaches into the recording's bytes.
        bool whole = true;
    };

    bool drain();
    bool isUnchanged() const;
    void saveElsewhere(const std::string& problem, Result& result);
    Rescue rescue(KeptRecording description) const;
    /// None if the disk refuses, or does not answer.
    std::optional<std::string> readBack(std::uint64_t offset, std::size_t size) const;
    bool isFailing() const;
    void copyOn(Rescue& rescued, ByteSink& output) const;
    void mirror(const std::stop_token& stop, const KeptRecording& description);
    void discardMirror();

    ExportFormat format_;
    std::string name_;
    std::shared_ptr<Destination> destination_;
    std::optional<LiveWriter> writer_;
    KeptRecording description_;
    std::atomic<bool> killExpected_ = false;
    std::atomic<bool> stuck_ = false;
    std::atomic<Nanoseconds> length_{};
    std::optional<Rescue> mirrored_; ///< Only for the thread, while that runs.
    std::jthread mirror_;            ///< Last, since it uses the rest.
};

} // namespace loadline
