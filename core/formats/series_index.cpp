#include "core/formats/series_index.h"

namespace loadline {

std::optional<std::size_t> SeriesIndex::numberOf(SeriesId id)
{
    if (const auto known = byId_.find(id); known != byId_.end()) {
        return known->second;
    }
    const SeriesInfo* info = directory_.series(id);
    if (info == nullptr) {
        return std::nullopt;
    }
    const auto [entry, isNew] = byMeaning_.try_emplace({info->metric->id.index(), info->subject}, firstIds_.size());
    if (isNew) {
        firstIds_.push_back(id);
    }
    byId_[id] = entry->second;
    return entry->second;
}

std::vector<NamedSeries> SeriesIndex::series() const
{
    const auto name = [](const auto* info) { return info ? info->name : std::string(); };
    std::vector<NamedSeries> all;
    all.reserve(firstIds_.size());
    for (const SeriesId id : firstIds_) {
        const SeriesInfo& info = directory_.series().at(id);
        const Subject& subject = info.subject;
        all.push_back({info.metric, subject, name(directory_.process(subject.process)),
                       name(directory_.thread(subject.thread)), name(directory_.device(subject.device))});
    }
    return all;
}

} // namespace loadline
