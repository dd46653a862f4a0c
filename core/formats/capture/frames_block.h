#pragma once

#include "core/formats/capture/block.h"
#include "core/formats/capture/records.h"
#include "core/model/directory.h"

#include <unordered_map>

namespace loadline::capture {

inline constexpr std::size_t maxChangeBytes = 2 * largestBlock;
/// Beyond the first maxChangeBytes. Samples are exempt, since those of an idle machine pack to almost nothing.
inline constexpr std::uint64_t maxTextPerByte = 250;

/// Gathers the frames of one block, series by series.
class FramesEncoder {
public:
    /// `after` is the time of the frame before, and `recap` the changes() of the block before.
    FramesEncoder(Nanoseconds after, std::string recap);

    /// False if a value is too far in size from its series' others for one number of decimals to serve them all.
    bool canHold(const Frame& frame) const;
    /// `changes` are those of `frame`, encoded. Samples of a series that `directory` lacks are left out.
    void add(const Frame& frame, std::string_view changes, const Directory& directory);
    /// In parts that compress best apart.
    std::array<std::string, 3> contents() const;
    /// Goes on to the block that follows this one. Call forgetSeries() if the directory forgets any.
    void startNext();
    void forgetSeries() { columns_.clear(); }

    Nanoseconds after() const { return after_; }
    std::size_t frames() const { return frames_; }
    std::size_t samples() const { return samples_; }

private:
    struct Column {
        const Metric* metric = nullptr;
        std::int64_t lastTime = 0;
        std::size_t rows = 0; ///< Those that the runs cover, the open one included.
        std::uint64_t openState = 0;
        std::size_t openLength = 0;
        std::string runs;
        std::string spans;
        std::vector<double> values;
        int decimals = 0;   ///< For a foreign metric: enough for all of them.
        double largest = 0; ///< For a foreign metric, without its sign.

        void extend(std::uint64_t state, std::size_t length);
    };

    void addSample(Column& column, const Sample& sample);
    std::uint64_t stateOf(const Reading& reading, std::uint64_t likely);

    Nanoseconds after_;
    std::string recap_;
    std::size_t frames_ = 0;
    std::size_t samples_ = 0;
    bool hasForeignValues_ = false;
    std::int64_t lastTime_;
    std::int64_t lastInterval_ = 0;
    std::string times_;
    std::string changes_;
    RecordWriter repeated_;              ///< The fields for the frames' changes and for the notes.
    std::map<SeriesId, Column> columns_; ///< Also, with no rows, those of the block before, which mostly come again.
    std::vector<Reading> notes_;
    std::unordered_map<std::string, std::uint64_t> noteStates_;
};

/// The frames of a block, with their changes and no samples. `withRecap` gives the first those of the block before too.
std::vector<Frame> decodeFrames(const BlockHeader& header, std::string_view contents, bool withRecap,
                                ChangeDecoder& changes);
/// How much of `contents` is the streams of times and samples, as against text.
std::size_t streamBytes(std::string_view contents);
/// Adds the samples of the series that `directory` or `frames` declare.
void decodeSamples(const BlockHeader& header, std::string_view contents, const Directory& directory,
                   std::vector<Frame>& frames);

} // namespace loadline::capture
