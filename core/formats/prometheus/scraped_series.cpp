#include "core/formats/prometheus/scraped_series.h"

#include <algorithm>

namespace loadline::prometheus {
namespace {

template <typename Meaning>
ScrapedSeries sound(std::optional<Meaning> meaning)
{
    return meaning ? ScrapedSeries(std::move(*meaning)) : scraped::Malformed{};
}

template <typename Meaning>
ScrapedSeries ofFamily(const Family& family, const Labels& labels)
{
    auto series = seriesFrom(labels);
    if (!series) {
        return scraped::Malformed{};
    }
    Meaning meaning;
    meaning.family = &family;
    meaning.series = std::move(*series);
    return meaning;
}

} // namespace

ScrapedSeries recognise(std::string_view name, const ReplySeries& series)
{
    const Labels& labels = series.labels;
    if (const Family* family = familyNamed(name)) {
        return ofFamily<scraped::Value>(*family, labels);
    }
    const auto families = allFamilies();
    if (const auto family = std::ranges::find(families, name, &Family::integralName);
        family != families.end() && !name.empty()) {
        return ofFamily<scraped::Integral>(*family, labels);
    }
    if (name == gapInfo) {
        return sound(gapFrom(labels));
    }
    if (name == sourceInfo) {
        return sound(sourceFrom(labels));
    }
    if (name == deviceInfo) {
        return sound(deviceFrom(labels));
    }
    if (name == processInfo) {
        return sound(processFrom(labels));
    }
    if (name == methodInfo) {
        return sound(methodFrom(labels));
    }
    if (name == oomKills || name == deviceEvents) {
        return scraped::Events{name == oomKills ? Event::Kind::OutOfMemory : Event::Kind::Device,
                               std::string(series.label("device"))};
    }
    if (name == lastTick) {
        return scraped::Tick{};
    }
    return name == threadsOmitted ? ScrapedSeries(scraped::OmittedThreads{}) : scraped::Unknown{};
}

} // namespace loadline::prometheus
