#pragma once

#include "core/formats/prometheus/reply.h"
#include "core/model/error.h"

#include <functional>
#include <set>

namespace loadline::prometheus {

/// `count` windows that touch, each `step` long. A query is evaluated at the end of each.
struct Windows {
    Instant start; ///< Of the first.
    Milliseconds step{1000};
    std::int64_t count = 0;

    /// The windows that cover a range, with their edges at multiples of the step. With no `step`, it is the whole
    /// seconds that fit 10,000 times at most. Throws UsageError.
    static Windows covering(Instant from, Instant to, std::optional<Milliseconds> step);

    Instant endOf(std::int64_t index) const { return start + step * (index + 1); }
    Instant end() const { return endOf(count - 1); }
    /// The window that ends at `time`.
    std::optional<std::int64_t> endingAt(Instant time) const;
    /// Up to `most` of them.
    Windows from(std::int64_t first, std::int64_t most) const;
};

/// The parameters of /api/v1/query_range, as text.
struct RangeQuery {
    std::string query;
    std::string start;
    std::string end;
    std::string step;
};

struct HttpReply {
    int status = 0;
    std::string body;
};

/// The server, or the limit on a reply's size, wants fewer windows at a time.
class TooMuch : public Failure {
public:
    using Failure::Failure;
};

/// Throws TooMuch past `largestReply`, and Failure if there is no answer.
using Fetch = std::function<HttpReply(const RangeQuery&)>;
constexpr std::size_t largestReply = std::size_t{64} << 20;

/// Asks one server, in pieces of a size that it accepts.
class Querier {
public:
    struct Piece {
        Windows windows;
        std::vector<ReplySeries> series;
    };

    explicit Querier(Fetch fetch) : fetch_(std::move(fetch)) {}

    /// The result for as many of `windows` as can be had at once, from the first. Throws Failure.
    Piece ask(const std::string& query, const Windows& windows);
    /// The server's own, such as that a part of its storage did not answer.
    const std::set<std::string>& warnings() const { return warnings_; }

private:
    std::vector<ReplySeries> askOnce(const std::string& query, const Windows& windows);

    Fetch fetch_;
    std::int64_t most_ = 11'000; ///< Prometheus's limit on the points of a series, until the server wants less.
    std::set<std::string> warnings_;
};

/// `text` as a PromQL string.
std::string quotedString(std::string_view text);
/// `function(selector[window])`, which unlike a bare selector never reaches back to a sample before the window.
std::string overWindow(std::string_view function, std::string_view selector, Milliseconds window);
/// `query` with `name` in the label `tagLabel`. Functions drop a series' name and `or` ignores it, but not this.
std::string tagged(std::string_view query, std::string_view name);
constexpr std::string_view tagLabel = "loadline_query";

} // namespace loadline::prometheus
