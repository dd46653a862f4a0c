#include "core/collect/process/survey_rates.h"

#include "core/platform/system/system.h"

namespace loadline {

std::vector<SurveyRates::Rate> SurveyRates::update(const ProcessTable& table)
{
    const auto before = std::exchange(surveyedAt_, table.surveyedAt());
    const bool fresh = surveyedAt_ != before;
    if (fresh && before) {
        span_ = *surveyedAt_ - *before;
    }
    std::vector<Rate> rates;
    std::vector<Mark> marks;
    rates.reserve(table.entries().size());
    marks.reserve(table.entries().size());
    auto old = marks_.begin();
    for (const auto& [pid, entry] : table.entries()) {
        if (entry.stat.exited()) {
            continue;
        }
        while (old != marks_.end() && old->id.id < pid) {
            ++old;
        }
        const bool known = old != marks_.end() && old->id == entry.stat.id;
        std::optional<double> cpu = known && !fresh ? old->cpu : std::nullopt;
        // One that was found since the survey before is new, and has used all its time since.
        const Nanoseconds from = known ? old->total : Nanoseconds{0};
        const bool surveyed = surveyedAt_ && entry.foundAt <= *surveyedAt_;
        if (fresh && before && surveyed && (known || entry.foundAt > *before) && entry.cpu >= from) {
            cpu = 100 * toSeconds(entry.cpu - from) / toSeconds(span_);
        }
        if (surveyed) {
            marks.push_back({entry.stat.id, entry.cpu, cpu});
        }
        rates.push_back({&entry, cpu});
    }
    marks_ = std::move(marks);
    return rates;
}

std::optional<double> residentBytes(const ProcStat& stat)
{
    static const auto bytesInPage = static_cast<double>(pageSize());
    return stat.residentPages > 0 ? std::optional(static_cast<double>(stat.residentPages) * bytesInPage) : std::nullopt;
}

} // namespace loadline
