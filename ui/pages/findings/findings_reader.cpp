#include "ui/pages/findings/findings_reader.h"

namespace loadline::ui {

std::optional<Findings> FindingsReader::read(const Recording& recording, const Feed::Replay& replay, TimeRange range,
                                             const std::stop_token& stop)
{
    constexpr std::chrono::microseconds resolution{1}; // Of a frame's time.
    if (!analyzer_ || recording != recording_ || range.from != from_ || range.to + resolution < next_) {
        recording_ = recording;
        analyzer_ = std::make_unique<Analyzer>(recording, range.from);
        from_ = next_ = range.from;
    }
    if (next_ <= range.to) {
        const auto source = replay(next_);
        for (FramePtr frame = source->next(); frame && frame->time <= range.to; frame = source->next()) {
            if (stop.stop_requested()) {
                return std::nullopt;
            }
            analyzer_->append(*frame);
            next_ = std::max(next_, frame->time + resolution);
        }
    }
    return analyzer_->findings();
}

} // namespace loadline::ui
