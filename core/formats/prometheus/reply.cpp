#include "core/formats/prometheus/reply.h"

#include "core/model/text.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace loadline::prometheus {
namespace {

constexpr std::size_t deepest = 16;
constexpr std::size_t longestLabel = 4096;
constexpr std::size_t maxSeries = 200'000;
constexpr std::size_t maxLabels = 2'000'000; ///< Of all series together.

/// Follows the parser through the document, so that no tree is built. Each handler returns false for bad input.
class ReplyHandler final : public nlohmann::json::json_sax_t {
public:
    std::optional<Reply> take(bool parsed)
    {
        if (reply_.series.size() > maxSeries || labels_ > maxLabels) {
            return Reply{.error = "too many samples: the answer has over 200,000 series or 2,000,000 labels"};
        }
        if (!parsed) {
            return std::nullopt;
        }
        reply_.succeeded = status_ == "success" && resultType_ == "matrix";
        return reply_.succeeded || status_ == "error" ? std::optional(std::move(reply_)) : std::nullopt;
    }

    bool null() override { return skip(); }
    bool boolean(bool /*value*/) override { return skip(); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return number(value); }

    bool string(string_t& text) override
    {
        if (in(Place::Point)) {
            const auto value = parseNumber<double>(std::string_view(text).substr(text.starts_with('+') ? 1 : 0));
            if (!value || pointFields_++ != 1) {
                return false;
            }
            reply_.series.back().points.back().value = *value;
        } else if (in(Place::Labels)) {
            reply_.series.back().labels[key_] = text.substr(0, longestLabel);
            return ++labels_ <= maxLabels;
        } else if (in(Place::Warnings) && reply_.warnings.size() < maxWarnings) {
            reply_.warnings.push_back(text.substr(0, longestLabel));
        } else if (in(Place::Document) && key_ == "status") {
            status_ = text;
        } else if (in(Place::Document) && key_ == "error") {
            reply_.error = text.substr(0, longestLabel);
        } else if (in(Place::Data) && key_ == "resultType") {
            resultType_ = text;
        } else {
            return skip();
        }
        return true;
    }

    bool key(string_t& name) override
    {
        key_ = name.substr(0, longestLabel);
        return true;
    }

    bool start_object(std::size_t /*size*/) override
    {
        if (places_.empty()) {
            return enter(Place::Document);
        }
        if (in(Place::Result)) {
            reply_.series.emplace_back();
            return reply_.series.size() <= maxSeries && enter(Place::Series);
        }
        if (in(Place::Document) && key_ == "data") {
            return enter(Place::Data);
        }
        return in(Place::Series) && key_ == "metric" ? enter(Place::Labels) : skip() && enter(Place::Elsewhere);
    }

    bool start_array(std::size_t /*size*/) override
    {
        if (in(Place::Points)) {
            reply_.series.back().points.emplace_back();
            pointFields_ = 0;
            return enter(Place::Point);
        }
        if (in(Place::Document) && key_ == "warnings") {
            return enter(Place::Warnings);
        }
        if (in(Place::Data) && key_ == "result") {
            return enter(Place::Result);
        }
        return in(Place::Series) && key_ == "values" ? enter(Place::Points) : skip() && enter(Place::Elsewhere);
    }

    bool end_object() override
    {
        if (in(Place::Series) && reply_.series.back().points.empty()) {
            reply_.series.pop_back();
        }
        places_.pop_back();
        return true;
    }

    bool end_array() override
    {
        const bool whole = !in(Place::Point) || pointFields_ == 2;
        places_.pop_back();
        return whole;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override
    {
        return false;
    }

private:
    enum class Place : std::uint8_t { Document, Warnings, Data, Result, Series, Labels, Points, Point, Elsewhere };

    bool in(Place place) const { return !places_.empty() && places_.back() == place; }
    /// Servers may add keys, but not change the shape of a series.
    bool skip() const { return !in(Place::Result) && !in(Place::Labels) && !in(Place::Points) && !in(Place::Point); }

    bool enter(Place place)
    {
        places_.push_back(place);
        return places_.size() <= deepest;
    }

    bool number(double value)
    {
        if (!in(Place::Point)) {
            return skip();
        }
        const auto time = instantAt(value);
        if (!time || pointFields_++ != 0) {
            return false;
        }
        reply_.series.back().points.back().time = *time;
        return true;
    }

    Reply reply_;
    std::vector<Place> places_;
    std::string key_;
    std::string status_;
    std::string resultType_;
    std::size_t labels_ = 0;
    int pointFields_ = 0;
};

} // namespace

std::optional<Instant> instantAt(double unixSeconds)
{
    constexpr double year2200 = 7'258'118'400;
    if (unixSeconds >= 0 && unixSeconds < year2200) {
        return Instant(Milliseconds(std::llround(unixSeconds * 1000)));
    }
    return std::nullopt;
}

std::string_view ReplySeries::label(std::string_view name) const
{
    const auto found = labels.find(name);
    return found == labels.end() ? std::string_view() : std::string_view(found->second);
}

std::optional<Reply> parseReply(std::string_view body)
{
    ReplyHandler handler;
    const bool parsed = nlohmann::json::sax_parse(body, &handler);
    return handler.take(parsed);
}

} // namespace loadline::prometheus
