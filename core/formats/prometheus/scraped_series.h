#pragma once

#include "core/formats/prometheus/names.h"
#include "core/formats/prometheus/reply.h"

#include <variant>

namespace loadline::prometheus {

/// The kinds of series that an exporter publishes, each with what its labels say.
namespace scraped {

struct Value {
    const Family* family = nullptr;
    SeriesLabels series;
};
struct Integral : Value {};
struct Tick {};
struct OmittedThreads {};
struct Events {
    Event::Kind kind = Event::Kind::Device;
    std::string device;
};
/// Of another version of Loadline, or of a recording rule.
struct Unknown {};
struct Malformed {};

} // namespace scraped

using ScrapedSeries =
    std::variant<scraped::Unknown, scraped::Malformed, scraped::Value, scraped::Integral, GapLabels, scraped::Tick,
                 scraped::OmittedThreads, scraped::Events, SourceStatus, DeviceInfo, ProcessInfo, MethodLabels>;

ScrapedSeries recognise(std::string_view name, const ReplySeries& series);

/// One series' sample in one scrape.
struct ScrapedSample {
    const ScrapedSeries* series = nullptr;
    double value = 0;
};

} // namespace loadline::prometheus
