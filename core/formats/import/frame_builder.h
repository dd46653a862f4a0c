#pragma once

#include "core/formats/checkpoint_series.h"
#include "core/formats/import/series_plan.h"

namespace loadline::importing {

/// Gathers records into frames, and works out what text does not hold: spans, declarations and how long gaps last.
class FrameBuilder {
public:
    /// `plan` has seen the same records, and must outlive the builder. `shift` is added to their times.
    FrameBuilder(const SeriesPlan& plan, Format format, Nanoseconds shift);

    void add(const Record& record);
    /// After the last record.
    void finish();
    /// The next complete frame, or null.
    FramePtr take();

private:
    struct Series {
        bool declared = false;
        bool inFrame = false;
        std::optional<Nanoseconds> last; ///< The time of its last sample.
        Nanoseconds lastStep{};          ///< From the sample before that one.
    };
    struct LastingGap {
        Reading reading;
        Subject subject;
    };

    struct Task {
        std::string name;
        std::optional<Nanoseconds> exited; ///< For the first time.
    };
    using Tasks = std::unordered_map<TaskId, Task>;
    struct Declared {
        Subject subject;
        bool outlived = false; ///< The entry comes well after the exit of its task.
    };

    void addSample(const Entry& entry, SeriesId id, Nanoseconds time);
    void addEvent(const Entry& entry, Nanoseconds time);
    Declared declare(const Entry& entry);
    void declare(const DeviceInfo& device);
    void close();
    void forgetDropped();
    void endSilentGaps();
    void sendAhead(Frame early);
    void keepOldNames(const Entry& entry, const Subject& subject);
    void repeatGaps();
    Nanoseconds advance(SeriesId id);

    const SeriesPlan& plan_;
    Format format_;
    Nanoseconds shift_;
    Nanoseconds tick_;
    SeriesIds ids_;
    std::unordered_map<SeriesId, Series> series_;
    std::vector<SeriesIds::Dropped> dropped_; ///< To forget once the open frame is closed.
    std::map<SeriesId, LastingGap> gaps_;
    std::map<SeriesId, std::optional<LastingGap>> gapChanges_; ///< By the open frame.
    std::set<std::string> devices_;
    Tasks processes_;
    Tasks threads_;
    Frame frame_;
    std::size_t eventText_ = 0;
    std::optional<Nanoseconds> previous_; ///< The time of the last frame that was closed.
    Nanoseconds sentAhead_ = Nanoseconds::min();
    CheckpointDecoder ready_;
    bool finished_ = false;
};

} // namespace loadline::importing
