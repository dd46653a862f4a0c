#include "core/formats/prometheus/host_reader.h"

#include "core/formats/prometheus/scrape_frames.h"
#include "core/model/text.h"

#include <fmt/format.h>

namespace loadline::prometheus {
namespace {

/// With a thousand series, this many make an answer of about 12 MB.
constexpr std::size_t scrapesInPiece = 500;

/// The last sample of each series in each window; but for a rate that has no counter to give its mean, the average.
std::string queryFor(const Target& target, Milliseconds step)
{
    std::string others = fmt::format("{}|{}|{}", hostInfo, sourceUp, interval);
    std::string averages;
    for (const Family& family : allFamilies()) {
        if (family.metric->kind == Metric::Kind::Rate && family.integralName.empty()) {
            const std::string selector = target.selector(fmt::format(R"(__name__="{}")", family.name));
            averages += " or " + tagged(overWindow("avg_over_time", selector, step), family.name);
            others += "|" + family.name;
        }
    }
    const std::string rest = target.selector(fmt::format(R"(__name__=~"loadline_.+",__name__!~"{}")", others));
    return overWindow("last_over_time", rest, step) + averages;
}

class HostReader final : public FrameSource {
public:
    HostReader(const Fetch& fetch, const Target& target, const Windows& windows)
        : querier_(fetch),
          recording_(target.recording),
          windows_(windows),
          query_(queryFor(target, windows.step)),
          scrapes_(findScrapes(querier_, target, windows)),
          frames_(target)
    {
    }

    const Recording& recording() const override { return recording_; }

    FramePtr next() override
    {
        if (next_ == scrapes_.size()) {
            return nullptr;
        }
        const Scrape& scrape = scrapes_[next_];
        std::span<const ScrapedSample> samples;
        if (scrape.outcome == Scrape::Outcome::Succeeded) {
            if (scrape.window >= firstWindow_ + std::ssize(samples_)) {
                fetchFrom(next_);
            }
            samples = samples_.at(static_cast<std::size_t>(scrape.window - firstWindow_));
        }
        ++next_;
        return frames_.add(scrape, samples);
    }

    double progress() const override
    {
        return scrapes_.empty() ? 1 : static_cast<double>(next_) / static_cast<double>(scrapes_.size());
    }

    std::vector<std::string> warnings() const override
    {
        std::vector<std::string> lines(querier_.warnings().begin(), querier_.warnings().end());
        const auto note = [&](bool applies, const std::string& text) {
            if (applies) {
                lines.push_back(fmt::format("{}: {}", printable(recording_.host), text));
            }
        };
        note(scrapes_.empty(), "Prometheus has no samples in this time range");
        note(!unknown_.empty(), "left out series that this version does not know, such as " + printable(unknown_));
        note(!malformed_.empty(), "left out series whose labels were not understood, such as " + printable(malformed_));
        note(frames_.omittedThreads(), "the exporter published only its busiest threads");
        return lines;
    }

private:
    void fetchFrom(std::size_t first)
    {
        firstWindow_ = scrapes_[first].window;
        std::int64_t lastWindow = firstWindow_;
        for (std::size_t index = first; index < std::min(scrapes_.size(), first + scrapesInPiece); ++index) {
            lastWindow = scrapes_[index].outcome == Scrape::Outcome::Succeeded ? scrapes_[index].window : lastWindow;
        }
        samples_.clear();
        series_.clear();
        const Querier::Piece piece = querier_.ask(query_, windows_.from(firstWindow_, lastWindow - firstWindow_ + 1));
        samples_.resize(static_cast<std::size_t>(piece.windows.count));
        series_.reserve(piece.series.size());
        for (const ReplySeries& series : piece.series) {
            const std::string_view name = series.label(series.labels.contains(tagLabel) ? tagLabel : "__name__");
            const ScrapedSeries& meaning = series_.emplace_back(recognise(name, series));
            if (std::holds_alternative<scraped::Unknown>(meaning)) {
                unknown_ = name;
            } else if (std::holds_alternative<scraped::Malformed>(meaning)) {
                malformed_ = name;
            }
            for (const ReplySeries::Point& point : series.points) {
                if (const auto window = piece.windows.endingAt(point.time)) {
                    samples_[static_cast<std::size_t>(*window)].push_back({&meaning, point.value});
                }
            }
        }
    }

    Querier querier_;
    Recording recording_;
    Windows windows_;
    std::string query_;
    std::vector<Scrape> scrapes_;
    ScrapeFrames frames_;
    std::size_t next_ = 0;
    std::int64_t firstWindow_ = 0;
    std::vector<ScrapedSeries> series_;
    std::vector<std::vector<ScrapedSample>> samples_; ///< By window, from `firstWindow_`. They point into `series_`.
    std::string unknown_;
    std::string malformed_;
};

} // namespace

std::unique_ptr<FrameSource> makeHostReader(const Fetch& fetch, const Target& target, const Windows& windows)
{
    return std::make_unique<HostReader>(fetch, target, windows);
}

} // namespace loadline::prometheus
