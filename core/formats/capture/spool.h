#pragma once

#include "core/formats/capture/spool_contents.h"
#include "core/formats/kept/kept_recordings.h"
#include "core/formats/live_writer.h"

namespace loadline {

/// The record of a live recording: a capture in pieces that only the user can read, and a kept recording once it is
/// closed. Every method is safe from any thread, and none waits for the disk but closeAll(). What a stalled or full
/// disk cannot take is held in memory.
class Spool {
public:
    static constexpr std::uint64_t defaultSizeCap = std::uint64_t{4} << 30;

    Spool(const Recording& recording, KeptRecordings store, std::uint64_t sizeCap = defaultSizeCap);
    /// Closes it.
    ~Spool();

    /// A frame is on its way to the disk within 2 s. Once it is closed, frames are ignored.
    void write(const Frame& frame);
    /// All that has been written so far, to read or to save, also once it is closed. Reading that throws Failure
    /// if the disk has not answered for 15 s.
    SpoolContents contents();
    /// Short for contents().read(from).
    std::unique_ptr<CaptureReader> read(Nanoseconds from = {});

    /// Its folder, which is its KeptRecording::path until it is closed.
    const std::string& path() const;
    LiveWriter::Status status() const;
    /// Of its files.
    std::uint64_t size() const;
    /// Zero until the size cap is reached; then the time up to which frames have been dropped.
    Nanoseconds droppedUntil() const;

    /// It takes effect when the next block is written.
    void setSizeCap(std::uint64_t sizeCap);
    /// With `removeCommandLines`, the kept capture has none, whatever frames had them. Both outlast a crash.
    void setNote(const RecordingNote& note, bool removeCommandLines = false);
    /// They are applied on closing. Until they are set, closing removes nothing.
    void setKeptLimits(const KeptLimits& limits);

    /// Makes those who read contents() give up on a stalled disk within 2 s, as close() does too.
    void shortenReadTimeout();
    /// Ends the recording, and has a thread of its own keep it.
    void close();
    /// For the end of the program: closes all its spools, and waits for them while the disk makes progress. Returns a
    /// message for each that the disk has not taken whole, and so is lost in part when the program exits.
    static std::vector<std::string> closeAll();

private:
    class State;
    std::shared_ptr<State> state_;
};

} // namespace loadline
