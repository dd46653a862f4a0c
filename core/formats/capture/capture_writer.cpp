#include "core/formats/capture/capture_writer.h"

#include "core/formats/capture/frames_block.h"
#include "core/formats/capture/summary_block.h"
#include "core/formats/checkpoint_series.h"
#include "core/model/error.h"
#include "core/model/foreign_metrics.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

using namespace capture;

// A crash loses the open block. Six ticks of 250 ms fit into it however they jitter.
constexpr Nanoseconds longestBlock = std::chrono::milliseconds(1600);
// A period needs both, so that its summary and its directory stay a small part of the file at any interval.
constexpr Nanoseconds shortestPeriod = std::chrono::minutes(1);
constexpr std::size_t fewestFramesInPeriod = 240;
// These end a block or a period early, well within what a reader accepts.
constexpr std::size_t enoughFrames = 4096;
constexpr std::size_t enoughSamples = 250'000;
constexpr std::size_t enoughChangeBytes = std::size_t{1} << 20;

class CaptureWriter final : public FrameSink {
public:
    CaptureWriter(Recording recording, ByteSink& output) : recording_(std::move(recording)), output_(output) {}

    void write(const Frame& original) override
    {
        const Frame& frame = checkpoints_.encode(original);
        if (toMicroseconds(frame.time) <= toMicroseconds(time_)) {
            throw std::logic_error("the frames of a capture must rise in time");
        }
        requireOneUnit(frame);
        start();
        if (!block_.canHold(frame)) {
            flush();
        }
        const bool first = time_ == beforeFirstFrame;
        // The longer of two intervals, since an extra frame between two ticks says nothing about the pace.
        const Nanoseconds pace = std::max(frame.time - time_, lastInterval_);
        lastInterval_ = frame.time - time_;
        time_ = frame.time;

        directory_.update(frame);
        const RecordWriter changes = encodeChanges(frame, described_);
        periodChangeBytes_ += changes.bytes().size();
        block_.add(frame, changes.bytes(), directory_);
        period_.add(frame);

        if ((period_.length() >= shortestPeriod && period_.frames() >= fewestFramesInPeriod) ||
            periodChangeBytes_ >= enoughChangeBytes) {
            endPeriod();
            directory_.forgetExited(); // The summary needed them; the directory block declares what is alive.
            block_.forgetSeries();
            writeDirectory();
        } else if (first || time_ + pace - block_.after() > longestBlock || block_.frames() >= enoughFrames ||
                   block_.samples() >= enoughSamples) {
            flush();
        }
    }

    void flush() override
    {
        start();
        if (block_.frames() > 0) {
            output_.write(compressor_.makeBlock(BlockKind::Frames, block_.after(), time_, block_.contents()));
            block_.startNext();
        }
    }

    void finish() override
    {
        endPeriod();
        writeBlock(BlockKind::End, time_, {});
    }

private:
    /// A capture names a series' metric by the id alone, and combined files can disagree about a foreign one.
    void requireOneUnit(const Frame& frame)
    {
        for (const SeriesInfo& series : frame.series) {
            const Metric& metric = *series.metric;
            const Unit first =
                isForeign(metric) ? units_.try_emplace(metric.id.text(), metric.unit).first->second : metric.unit;
            if (first != metric.unit) {
                throw Failure(fmt::format("{} is in {} in one file and in {} in another, and a capture has one unit "
                                          "for a metric. Export to CSV, or leave one file out",
                                          metric.id.text(), symbolOf(first), symbolOf(metric.unit)));
            }
        }
    }

    /// Nothing is written before it must be, so a recording that fails to start leaves its output alone.
    void start()
    {
        if (!started_) {
            started_ = true;
            writeDirectory();
            writeDirectory(); // A spare, since nothing can be read without one.
        }
    }

    void endPeriod()
    {
        flush();
        if (period_.frames() > 0) {
            writeBlock(BlockKind::Summary, periodAfter_, encodeSummary(period_.take(), directory_));
        }
        periodAfter_ = time_;
        periodChangeBytes_ = 0;
    }

    void writeDirectory()
    {
        writeBlock(BlockKind::Directory, time_, encodeDirectory(recording_, directory_, described_));
    }

    void writeBlock(BlockKind kind, Nanoseconds after, std::string_view contents)
    {
        output_.write(compressor_.makeBlock(kind, after, time_, contents));
    }

    Recording recording_;
    ByteSink& output_;
    Compressor compressor_;
    bool started_ = false;
    CheckpointEncoder checkpoints_;
    Directory directory_;
    std::set<const Metric*> described_;
    std::map<std::string_view, Unit> units_; ///< Of foreign metrics.
    Nanoseconds time_ = beforeFirstFrame;
    Nanoseconds lastInterval_{};
    FramesEncoder block_{beforeFirstFrame, {}};
    Digester period_;
    Nanoseconds periodAfter_ = beforeFirstFrame;
    std::size_t periodChangeBytes_ = 0;
};

} // namespace

std::unique_ptr<FrameSink> makeCaptureWriter(const Recording& recording, ByteSink& output)
{
    return std::make_unique<CaptureWriter>(recording, output);
}

} // namespace loadline
