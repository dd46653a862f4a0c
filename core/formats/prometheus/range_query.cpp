#include "core/formats/prometheus/range_query.h"

#include "core/model/text.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace loadline::prometheus {
namespace {

constexpr std::int64_t usualWindows = 10'000;
constexpr std::int64_t maxWindows = 1'000'000;
constexpr std::size_t longestMessage = 300;

std::string secondsText(Milliseconds time)
{
    return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

std::string excerpt(std::string_view text)
{
    text = trimmed(text);
    return printable(text.substr(0, longestMessage)) + (text.size() > longestMessage ? "…" : "");
}

/// Prometheus's words for its limits on points, on samples in memory (--query.max-samples) and on time.
bool asksForLess(std::string_view error)
{
    constexpr auto phrases =
        std::to_array<std::string_view>({"exceeded maximum resolution", "too many samples", "query timed out"});
    return std::ranges::any_of(phrases, [&](auto phrase) { return error.find(phrase) != std::string_view::npos; });
}

std::string explain(const HttpReply& http)
{
    switch (http.status) {
    case 200:
        return "the answer is not that of Prometheus's query API. Give the address of the Prometheus server itself";
    case 401:
        return "the server wants a valid bearer token (HTTP 401)";
    case 403:
        return "the server denies access (HTTP 403). Check the bearer token";
    case 404:
    case 405:
        return fmt::format("there is no query API at this address (HTTP {}). Give the address of the Prometheus "
                           "server, with its path prefix if it has one, and not that of an exporter",
                           http.status);
    default:
        const bool plain = !trimmed(http.body).empty() && !trimmed(http.body).starts_with('<');
        return fmt::format("the server answered HTTP {}{}", http.status, plain ? ": " + excerpt(http.body) : "");
    }
}

} // namespace

Windows Windows::covering(Instant from, Instant to, std::optional<Milliseconds> step)
{
    if (to <= from) {
        throw UsageError("the time range ends before it starts");
    }
    const auto divided = [length = to - from](auto by) { return (length - Milliseconds(1)) / by; };
    const Milliseconds width = step ? std::min(*step, to - from)
                                    : std::chrono::ceil<std::chrono::seconds>(divided(usualWindows) + Milliseconds(1));
    if (width <= Milliseconds(0) || divided(width) >= maxWindows) {
        throw UsageError(fmt::format("a step of {} gives more than the limit of 1,000,000 points in {}",
                                     formatDuration(width), formatDuration(to - from)));
    }
    // The query front ends of Thanos and Mimir move a query to multiples of its step, so it is put there to begin with.
    const Instant start = from - from.time_since_epoch() % width;
    return {start, width, (to - start - Milliseconds(1)) / width + 1};
}

std::optional<std::int64_t> Windows::endingAt(Instant time) const
{
    if (time <= start || time > end() || (time - start) % step != Milliseconds(0)) {
        return std::nullopt;
    }
    return (time - start) / step - 1;
}

Windows Windows::from(std::int64_t first, std::int64_t most) const
{
    return {start + step * first, step, std::min(most, count - first)};
}

Querier::Piece Querier::ask(const std::string& query, const Windows& windows)
{
    while (true) {
        const Windows part = windows.from(0, most_);
        try {
            auto series = askOnce(query, part);
            return {part, std::move(series)};
        } catch (const TooMuch&) {
            if (part.count <= 1) {
                throw;
            }
            most_ = (part.count + 3) / 4;
        }
    }
}

std::vector<ReplySeries> Querier::askOnce(const std::string& query, const Windows& windows)
{
    RangeQuery request;
    request.query = query;
    request.start = secondsText(windows.endOf(0).time_since_epoch());
    request.end = secondsText(windows.end().time_since_epoch());
    request.step = fmt::format("{}ms", windows.step.count()); // As a decimal number, it can lose a millisecond.
    const HttpReply http = fetch_(request);
    auto reply = parseReply(http.body);
    if (reply && !reply->succeeded) {
        const std::string message = fmt::format("the query failed (HTTP {}): {}", http.status, excerpt(reply->error));
        if (asksForLess(reply->error)) {
            throw TooMuch(message);
        }
        throw Failure(message);
    }
    if (!reply || http.status != 200) {
        throw Failure(explain(http));
    }
    for (const std::string& warning : reply->warnings) {
        if (warnings_.size() < maxWarnings) {
            warnings_.insert("Prometheus warns: " + excerpt(warning));
        }
    }
    return std::move(reply->series);
}

std::string quotedString(std::string_view text)
{
    std::string quoted = "\"";
    for (const char letter : text) {
        const bool special = letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
        quoted += special ? fmt::format("\\x{:02x}", static_cast<int>(letter)) : std::string(1, letter);
    }
    return quoted + '"';
}

std::string overWindow(std::string_view function, std::string_view selector, Milliseconds window)
{
    return fmt::format("{}({}[{}ms])", function, selector, window.count());
}

std::string tagged(std::string_view query, std::string_view name)
{
    return fmt::format(R"(label_replace({},"{}","{}","",""))", query, tagLabel, name);
}

} // namespace loadline::prometheus
