#include "core/model/digest.h"

#include <algorithm>
#include <utility>

namespace loadline {

void Digester::add(const Frame& frame)
{
    if (frames_++ == 0) {
        digest_.times.from = frame.time;
    }
    digest_.times.to = frame.time;
    digest_.changes.mergeChanges(frame);
    for (const Sample& sample : frame.samples) {
        const Summary summary = Summary::of(frame.time, sample.span, sample.reading);
        const Point point{frame.time, sample.span, sample.reading};
        auto entry = series_.find(sample.series);
        if (entry == series_.end()) {
            entry = series_.emplace(sample.series, SeriesDigest{sample.series, summary, point, {}}).first;
        } else {
            entry->second.summary.extend(summary);
            entry->second.last = point;
        }
        if (summary.hasGap) {
            entry->second.gap = sample.reading;
        }
    }
}

Digest Digester::take()
{
    digest_.changes.time = digest_.times.to;
    digest_.series.reserve(series_.size());
    for (const auto& [id, series] : series_) {
        digest_.series.push_back(series);
    }
    std::ranges::sort(digest_.series, {}, &SeriesDigest::series);
    series_.clear();
    frames_ = 0;
    return std::exchange(digest_, {});
}

} // namespace loadline
