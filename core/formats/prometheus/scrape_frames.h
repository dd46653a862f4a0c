#pragma once

#include "core/formats/prometheus/scraped_series.h"
#include "core/formats/prometheus/scrapes.h"
#include "core/model/directory.h"

namespace loadline::prometheus {

/// Turns one exporter's scrapes, in order, into frames. Throws Failure past the limits on series and their names.
class ScrapeFrames {
public:
    explicit ScrapeFrames(const Target& target);

    /// `samples` is empty unless the scrape succeeded.
    FramePtr add(const Scrape& scrape, std::span<const ScrapedSample> samples);
    bool omittedThreads() const { return omittedThreads_; }

private:
    using Key = std::pair<const Metric*, Subject>;
    /// What one scrape says of one series.
    struct Found {
        const SeriesLabels* labels = nullptr;
        std::optional<double> value;
        std::optional<double> integral;
        const Gap* gap = nullptr;
    };
    /// A series that the scrape before had.
    struct Running {
        Nanoseconds sampled{};
        std::optional<double> integral;
    };

    void addOutage(const Scrape& scrape);
    void addScrape(const Scrape& scrape, std::span<const ScrapedSample> samples);
    void take(const ScrapedSample& sample, std::map<Key, Found>& found);
    static Found& entryFor(const Metric* metric, const SeriesLabels& labels, std::map<Key, Found>& found);
    void countEvents(const scraped::Events& events, double count);
    static Reading readingOf(const Metric& metric, const Found& found, const Running& before, double seconds);
    SeriesId declareSeries(const Key& key, const SeriesLabels& labels);
    void declareSource(const SourceStatus& source);
    template <typename Info>
    void declare(std::vector<Info>& list, const Info& info, const Info* known);
    void charge(std::size_t text);

    SourceStatus link_;
    Directory directory_;
    Frame frame_;
    std::set<std::pair<const void*, std::variant<TaskId, std::string>>> listed_; ///< In each list of `frame_`.
    std::map<Key, SeriesId> ids_;
    std::map<SeriesId, Running> running_;
    std::map<std::pair<const Metric*, std::string>, std::string> methods_;
    std::map<std::pair<Event::Kind, std::string>, double> eventCounts_;
    std::optional<double> tick_;
    bool omittedThreads_ = false;
    std::size_t names_ = 0;
    std::size_t text_ = 0;
};

} // namespace loadline::prometheus
